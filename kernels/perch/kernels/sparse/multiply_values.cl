R"cl(
// The values of the product of two sparse matrices, whose pattern is known. A team of work-items
// takes a row, and goes through the entries of a one at a time. It shares each one's row of b,
// whose columns are distinct. So every sum is taken in the order of a's columns, on any device.

#define OPERANDS                                                                            \
  INDICES a_starts, INDICES a_columns, INDICES b_starts, INDICES b_columns, INDICES starts, \
      INDICES columns, global const number *a_values, global const number *b_values,        \
      global number *values

// An entry of a, and its row of b.
typedef struct {
  number factor;
  uint first, end;
} multiple;

INLINE multiple multiple_at(uint k, uint end, INDICES a_columns, global const number* a_values,
                            INDICES b_starts) {
  multiple made = {ZERO, 0, 0};
  const uint middle = k < end ? a_columns[k] : NONE;
  if (middle != NONE) {
    made.factor = a_values[k];
    made.first = b_starts[middle];
    made.end = b_starts[middle + 1];
  }
  return made;
}

#if ON_CPU

// A small table remembers where the row has each column, by its last bits. Only a column that has
// lost its slot to another is searched for.
#define SLOTS 4096

kernel void multiply_rows(ulong first, ulong end, ulong team_exponent, INDICES order, OPERANDS) {
  uint places[SLOTS];
  FOR_EACH(n, end - first) {
    const uint i = order[first + n];
    FOR_ROW(k, starts, i) {
      values[k] = ZERO;
      places[columns[k] % SLOTS] = k;
    }
    FOR_ROW(k, a_starts, i) {
      const multiple own = multiple_at(k, k_end, a_columns, a_values, b_starts);
      for (uint m = own.first; m < own.end; ++m) {
        const uint column = b_columns[m];
        if (column != NONE) {
          uint at = places[column % SLOTS];
          if (columns[at] != column) {
            at = first_not_below(columns, starts[i], at, column);
          }
          values[at] += TIMES(own.factor, b_values[m]);
        }
      }
    }
  }
}

#else

// The rows of a group build up in local memory, if they have no more entries than it has SLOTS.
#define SLOTS 256
#define MOST_TEAMS 64

kernel void multiply_rows(ulong first, ulong end, ulong team_exponent, INDICES order, OPERANDS) {
  local uint steps, taken, own_start[MOST_TEAMS], near_columns[SLOTS];
  local number near_sums[SLOTS];
  const uint team = 1u << team_exponent, lane = get_local_id(0) & (team - 1);
  const ulong n = first + (get_global_id(0) >> team_exponent);
  const uint i = order[min(n, end - 1)];
  const uint a_first = a_starts[i], a_end = n < end ? a_starts[i + 1] : a_first;
  const uint row_first = starts[i], row_end = n < end ? starts[i + 1] : row_first;
  const uint size = row_end - row_first;

  multiple next = multiple_at(a_first, a_end, a_columns, a_values, b_starts);
  if (get_local_id(0) == 0) {
    steps = taken = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) {
    atomic_max(&steps, a_end - a_first);
    own_start[get_local_id(0) >> team_exponent] = atomic_add(&taken, min(size, SLOTS + 1u));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint near = own_start[get_local_id(0) >> team_exponent];
  const bool is_near = taken <= SLOTS;
  for (uint k = lane; k < size; k += team) {
    if (is_near) {
      near_columns[near + k] = columns[row_first + k];
      near_sums[near + k] = ZERO;
    } else {
      values[row_first + k] = ZERO;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (uint step = 0; step < steps; ++step) {
    const multiple own = next;
    next = multiple_at(a_first + step + 1, a_end, a_columns, a_values, b_starts);
    ROLLED for (uint m = own.first + lane; m < own.end; m += team) {
      const uint column = b_columns[m];
      const number term = TIMES(own.factor, b_values[m]);
      if (column != NONE && is_near) {
        uint at = near;
        for (uint left = size; left > 1; left -= left / 2) {
          at += near_columns[at + left / 2] <= column ? left / 2 : 0;
        }
        near_sums[at] += term;
      } else if (column != NONE) {
        values[first_not_below(columns, row_first, row_end, column)] += term;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  for (uint k = lane; k < size && is_near; k += team) {
    values[row_first + k] = near_sums[near + k];
  }
}

#endif

// The entries of the wide rows are summed beforehand.
kernel void place_values(ulong count, INDICES places, global const number* sums,
                         global number* values) {
  FOR_EACH(k, count) { values[places[k]] = sums[k]; }
}
)cl"
