R"cl(
// The product of two sparse matrices, a and b. A row of it is collected in a hash table: once to
// count its entries, and again for their values. Entries whose column is NONE are left out.
//
// A row goes to one work-item or, with BY_GROUPS, to a group. The group shares each row of b, whose
// columns are distinct, and so every sum is taken in the order of a's columns, on any device.

#if BY_GROUPS
#define FOR_OWN_ROWS(i) for (ulong i = get_group_id(0); i < rows; i += get_num_groups(0))
#define SHARED(k, first, end) \
  for (uint k = (first) + get_local_id(0), k##_end = end; k < k##_end; k += get_local_size(0))
#define WORKER get_group_id(0)
#define LEADS (get_local_id(0) == 0)
#define COUNTER local uint
#define NEXT(counter) atomic_inc(counter)
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define FOR_OWN_ROWS(i) FOR_EACH(i, rows)
#define SHARED(k, first, end) for (uint k = first, k##_end = end; k < k##_end; ++k)
#define WORKER get_global_id(0)
#define LEADS true
#define COUNTER uint
#define NEXT(counter) (*(counter))++
#define MEET
#endif

// A table has a power of two of slots, and is at most half full.
INLINE uint slots_for(uint size) { return 4u << (31 - clz(max(size, 2u) - 1)); }

// The slot of `column`, which takes one if it has none yet.
INLINE uint slot_of(global uint* keys, uint slots, uint column, bool* is_new) {
  for (uint slot = mul_hi(column * 0x9e3779b1u, slots);; slot = (slot + 1) & (slots - 1)) {
#if BY_GROUPS
    const uint held = atomic_cmpxchg(keys + slot, NONE, column);
#else
    const uint held = keys[slot];
#endif
    if (held == NONE || held == column) {
      *is_new = held == NONE;
      if (!BY_GROUPS) {
        keys[slot] = column;
      }
      return slot;
    }
  }
}

// A bitonic network, in the form whose comparisons all point one way, so any size will do.
INLINE void sort(global uint* keys, uint size) {
  for (uint run = 1; run < size; run *= 2) {
    for (uint step = run; step > 0; step /= 2) {
      SHARED(low, 0, size) {
        const uint high = low ^ (step == run ? 2 * run - 1 : step);
        if (low < high && high < size) {
          const uint a = keys[low], b = keys[high];
          keys[low] = min(a, b);
          keys[high] = max(a, b);
        }
      }
      MEET;
    }
  }
}

#define PATTERNS INDICES a_starts, INDICES a_columns, INDICES b_starts, INDICES b_columns

// The most entries that each row can have, and zero after the last. `counts` starts at zero.
kernel void bound_rows(ulong size, ulong cols, PATTERNS, global uint* bounds, global uint* counts) {
  FOR_EACH(i, size) {
    ulong bound = 0;
    if (i + 1 < size) {
      FOR_ROW(k, a_starts, i) {
        const uint middle = a_columns[k];
        bound += middle == NONE ? 0 : b_starts[middle + 1] - b_starts[middle];
      }
    }
    bounds[i] = min(bound, cols);
    counts[i] = 0;
  }
}

// This kernel and the next take the rows whose bound is above `least` and up to `most`.
// Their workers' tables are `pitch` apart.
kernel void count_rows(ulong rows, ulong least, ulong most, INDICES bounds, ulong pitch,
                       global uint* tables, PATTERNS, global uint* counts) {
  COUNTER found;
  global uint* const keys = tables + WORKER * pitch;
  FOR_OWN_ROWS(i) {
    const bool taken = bounds[i] > least && bounds[i] <= most;
    const uint slots = taken ? slots_for(bounds[i]) : 0;
    SHARED(slot, 0, slots) { keys[slot] = NONE; }
    if (LEADS) {
      found = 0;
    }
    MEET;
    for (uint k = taken ? a_starts[i] : 0, end = taken ? a_starts[i + 1] : 0; k < end; ++k) {
      const uint middle = a_columns[k];
      if (middle != NONE) {
        SHARED(n, b_starts[middle], b_starts[middle + 1]) {
          bool is_new = false;
          if (b_columns[n] != NONE) {
            slot_of(keys, slots, b_columns[n], &is_new);
          }
          if (is_new) {
            NEXT(&found);
          }
        }
      }
    }
    MEET;
    if (taken && LEADS) {
      counts[i] = found;
    }
  }
}

kernel void fill_rows(ulong rows, ulong least, ulong most, INDICES bounds, ulong pitch,
                      global uint* tables, PATTERNS, global const number* a_values,
                      global const number* b_values, global number* table_sums, INDICES starts,
                      global uint* columns, global number* values) {
  COUNTER found;
  global uint* const keys = tables + WORKER * pitch;
  global number* const sums = table_sums + WORKER * pitch;
  FOR_OWN_ROWS(i) {
    const bool taken = bounds[i] > least && bounds[i] <= most;
    const uint size = taken ? starts[i + 1] - starts[i] : 0, slots = taken ? slots_for(size) : 0;
    const uint first = taken ? starts[i] : 0;
    SHARED(slot, 0, slots) { keys[slot] = NONE; }
    if (LEADS) {
      found = 0;
    }
    MEET;
    for (uint k = taken ? a_starts[i] : 0, end = taken ? a_starts[i + 1] : 0; k < end; ++k) {
      const uint middle = a_columns[k];
      const number factor = a_values[k];
      if (middle != NONE) {
        SHARED(n, b_starts[middle], b_starts[middle + 1]) {
          const uint column = b_columns[n];
          if (column != NONE) {
            bool is_new;
            const uint slot = slot_of(keys, slots, column, &is_new);
            sums[slot] = (is_new ? (number)(0) : sums[slot]) + TIMES(factor, b_values[n]);
            if (is_new) {
              columns[first + NEXT(&found)] = column;
            }
          }
        }
      }
      MEET;
    }
    sort(columns + first, size);
    SHARED(k, first, first + size) {
      bool is_new;
      values[k] = sums[slot_of(keys, slots, columns[k], &is_new)];
    }
    MEET;
  }
}
)cl"
