R"cl(
// The pattern of the product of two sparse matrices, a and b. Entries whose column is NONE are left
// out. A term is the product of an entry of a and one of b.
//
// The columns of a row are collected in a hash table: once to count them, and again to sort and
// store them. Rows with about as many terms form a class, which has a launch of its own. There each
// row gets a team of work-items, as large as suits the class.

#define PATTERNS INDICES a_starts, INDICES a_columns, INDICES b_starts, INDICES b_columns

// The running sums of these are `terms_before`. They may wrap around, but not within one row.
kernel void count_terms(ulong count, INDICES a_columns, INDICES b_starts, global uint* terms) {
  FOR_EACH(k, count) {
    const uint middle = a_columns[k];
    terms[k] = middle == NONE ? 0 : b_starts[middle + 1] - b_starts[middle];
  }
}

INLINE uint bits_to_count(uint count) { return 32 - clz(max(count, 1u) - 1); }

// A row of class c has at most 2^c terms.
kernel void classify_rows(ulong rows, ulong lowest, INDICES a_starts, INDICES terms_before,
                          global uint* terms, global uint* classes) {
  FOR_EACH(i, rows) {
    terms[i] = terms_before[a_starts[i + 1]] - terms_before[a_starts[i]];
    classes[i] = max(bits_to_count(terms[i]), (uint)lowest);
  }
}

#if LOCAL_TABLES
#define TABLE local uint*
#else
#define TABLE global uint*
#endif

#if ON_CPU
#define MEET
#else
#define MEET barrier(CLK_LOCAL_MEM_FENCE | (LOCAL_TABLES ? 0 : CLK_GLOBAL_MEM_FENCE))
#endif

// Whether the table lacked `column`. It is never more than half full.
INLINE bool insert(TABLE keys, uint slot_bits, uint column) {
  for (uint slot = column * 0x9e3779b1u >> (32 - slot_bits);;
       slot = (slot + 1) & ((1u << slot_bits) - 1)) {
#if ON_CPU
    const uint held = keys[slot];
    keys[slot] = held == NONE ? column : held;
#else
    const uint held = atomic_cmpxchg(keys + slot, NONE, column);
#endif
    if (held == NONE || held == column) {
      return held == NONE;
    }
  }
}

// A bitonic network, in the form whose comparisons all point one way, so any size will do. All the
// teams of a group take as many steps as the `longest` list among them needs.
INLINE void sort(TABLE list, uint size, uint longest, uint lane, uint team) {
#if ON_CPU
  if (size <= 128) {
    for (uint next = 1; next < size; ++next) {
      const uint key = list[next];
      uint to = next;
      for (; to > 0 && list[to - 1] > key; --to) {
        list[to] = list[to - 1];
      }
      list[to] = key;
    }
    return;
  }
#endif
  for (uint run = 1; run < longest; run *= 2) {
    for (uint step = run; step > 0; step /= 2) {
      ROLLED for (uint pair = lane; pair + (pair & -step) < size; pair += team) {
        const uint low = pair + (pair & -step), high = low ^ (step == run ? 2 * run - 1 : step);
        if (high < size) {
          const uint a = list[low], b = list[high];
          list[low] = min(a, b);
          list[high] = max(a, b);
        }
      }
      MEET;
    }
  }
}

// In a short list each column finds its place by counting, which needs no barriers.
#define MOST_RANKED 48

INLINE uint rank_in(TABLE list, uint size, uint column) {
  uint below = 0;
  for (uint k = 0; k < size; ++k) {
    below += list[k] < column;
  }
  return below;
}

#define MOST_TEAMS 128
#define LOCAL_SLOTS 4096

// Takes the rows from `order[first]` up to `order[end]`. Without `columns`, it gives their `sizes`.
kernel void collect_rows(ulong first, ulong end, ulong class_exponent, ulong team_exponent,
                         ulong slot_exponent, INDICES order, PATTERNS, global uint* tables,
                         global uint* sizes, INDICES starts, global uint* columns) {
  local uint found[MOST_TEAMS], longest;
  const uint team_bits = team_exponent, team = 1u << team_bits, slot_bits = slot_exponent;
  const uint lane = get_local_id(0) & (team - 1), own = get_local_id(0) >> team_bits;
  const uint teams = get_local_size(0) >> team_bits;
#if LOCAL_TABLES
  local uint all_keys[LOCAL_SLOTS], all_lists[LOCAL_SLOTS / 2 + MOST_TEAMS];
  TABLE const keys = all_keys + (own << slot_bits);
#else
  TABLE const keys = tables + ((ulong)get_group_id(0) << slot_bits);
#endif

  // Each group takes a run of rows, so that those of b which neighbours share stay in its cache.
  const ulong rounds = (end - first + teams * get_num_groups(0) - 1) / (teams * get_num_groups(0));
  for (ulong round = 0; round < rounds; ++round) {
    const ulong n = first + (get_group_id(0) * rounds + round) * teams + own;
    const uint i = order[min(n, end - 1)];
    const uint a_first = a_starts[i], a_end = n < end ? a_starts[i + 1] : a_first;
#if LOCAL_TABLES
    // The padding keeps the teams off each other's memory banks.
    TABLE const list = all_lists + (own << (slot_bits - 1)) + own;
#else
    TABLE const list = columns ? columns + starts[i] : 0;
#endif
    for (uint slot = lane; slot < 1u << slot_bits; slot += team) {
      keys[slot] = NONE;
    }
    if (lane == 0) {
      found[own] = 0;
    }
    if (get_local_id(0) == 0) {
      longest = 0;
    }
    MEET;

    // About so many lanes share a row of b as its mean length.
    const uint usual_terms = 3u << (class_exponent - 2);
    const uint across_bits = min(bits_to_count(usual_terms / max(a_end - a_first, 1u)), team_bits);
    ROLLED for (uint k = a_first + (lane >> across_bits); k < a_end; k += team >> across_bits) {
      const uint middle = a_columns[k];
      const uint b_first = middle == NONE ? 0 : b_starts[middle];
      const uint b_end = middle == NONE ? 0 : b_starts[middle + 1];
      ROLLED for (uint m = b_first + (lane & ((1u << across_bits) - 1)); m < b_end;
                  m += 1u << across_bits) {
        const uint column = b_columns[m];
        if (column != NONE && insert(keys, slot_bits, column)) {
          const uint place = ON_CPU ? found[own]++ : atomic_inc(found + own);
          if (columns) {
            list[place] = column;
          }
        }
      }
    }
    MEET;

    const uint size = columns ? found[own] : 0;
    if (lane == 0 && n < end && !columns) {
      sizes[i] = found[own];
    }
    if (lane == 0) {
      atomic_max(&longest, size);
    }
    MEET;
    const bool is_ranked = LOCAL_TABLES && longest <= MOST_RANKED;
    sort(list, size, is_ranked ? 0 : longest, lane, team);
    for (uint k = lane; LOCAL_TABLES && k < size; k += team) {
      columns[starts[i] + (is_ranked ? rank_in(list, size, list[k]) : k)] = list[k];
    }
    MEET;
  }
}
)cl"
