R"cl(
// Reductions on a GPU. A group is `width` work-items wide. Each reduces its share of the tile in
// registers, and those that share a result then merge in local memory.
//
// A tally would take registers that cost occupancy, so the launcher keeps each share short instead.

// Merges the states of `count` work-items that lie `step` apart into the first of them.
INLINE state merge_in_group(local state* states, state own, uint rank, uint count, uint step) {
  const uint item = get_local_id(0);
#if defined(SUB_GROUPS) && KEEP == KEEP_NOTHING && ADDS && !HAS_COUNTER
  // The whole group shares one result.
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) {
    own.part[n] = sub_group_reduce_add(own.part[n]);
  }
  if (LEADS_SUB_GROUP) {
    states[get_sub_group_id()] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    own = states[0];
    FOR_LATER_SUB_GROUPS(other) { own = merge(own, states[other]); }
  }
#else
  for (uint partner = count / 2; partner > 0; partner /= 2) {
    if (rank >= partner && rank < 2 * partner) {
      states[item] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (rank < partner) {
      own = merge(own, states[item + partner * step]);
    }
  }
#endif
  return own;
}

// Merges UNROLL values into `total`, each BUNCH of them first among themselves, in pairs.
INLINE state merge_in_bunches(state total, const body_values* values) {
  state states[UNROLL];
  UNROLLED for (uint n = 0; n < UNROLL; ++n) { states[n] = from(values[n]); }
  UNROLLED for (uint reach = 1; reach < BUNCH; reach *= 2) {
    UNROLLED for (uint n = 0; n < UNROLL; n += 2 * reach) {
      states[n] = MERGE_IN_ORDER(states[n], states[n + reach]);
    }
  }
  UNROLLED for (uint n = 0; n < UNROLL; n += BUNCH) { total = merge(total, states[n]); }
  return total;
}

// Adds elements from (i, j) on, `step` apart along the reduced direction, and short of `end`.
INLINE state reduce_line(state total, ulong i, ulong j, uint step, ulong end BODY_PARAMETERS) {
#if KEEP == KEEP_COLUMNS
#define AT(position) position, j
  ulong next = i;
#else
#define AT(position) i, position
  ulong next = j;
#endif
  ROLLED for (; next + (UNROLL - 1) * step < end; next += UNROLL * step) {
    body_values values[UNROLL];
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      values[n] = body_compute(AT(next + n * step), 1 BODY_ARGUMENTS);
    }
    total = merge_in_bunches(total, values);
  }
  ROLLED for (; next < end; next += step) {
    total = merge(total, read_state(AT(next), 1 BODY_ARGUMENTS));
  }
  return total;
}

KERNEL reduce(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols, ulong tiles_across,
              ulong width_exponent, ulong outputs, global state* partials,
              global summand* partial_sums BODY_PARAMETERS RESULT_PARAMETERS) {
  local state states[GROUP];
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  const uint shift = width_exponent, width = 1u << shift, height = GROUP >> shift;
  const uint item = get_local_id(0), x = item & (width - 1), y = item >> shift;
  const tile own = own_tile(rows, cols, tile_rows, tile_cols, tiles_across);

  state total = nothing();
#if KEEP == KEEP_COLUMNS
  const ulong output = own.left + x;
  const uint rank = y, sharers = height, step = width;
  if (output < cols) {
    total = reduce_line(total, own.top + y, output, height, own.bottom BODY_ARGUMENTS);
  }
#else
  const ulong output = KEEP == KEEP_ROWS ? own.top + y : 0;
  const uint rank = KEEP == KEEP_ROWS ? x : item, sharers = KEEP == KEEP_ROWS ? width : GROUP,
             step = 1;
  for (ulong i = own.top + y; i < own.bottom; i += height) {
    total = reduce_line(total, i, own.left + x, width, own.right BODY_ARGUMENTS);
  }
#endif
  total = merge_in_group(states, total, rank, sharers, step);

  if (rank == 0 && output < outputs) {
    if (partials) {
      partials[own.split * outputs + output] = total;
    } else {
      emit(total, output, 1, &sums RESULT_ARGUMENTS);
    }
  }
#if SUMS_IN_FIRST_PASS  // PoCL would miscompile its barriers under an `if`.
  deliver_sums(sums, shared, partial_sums RESULT_ARGUMENTS);
#endif
}

KERNEL merge_partials(ulong outputs, ulong pitch, ulong splits, ulong width_exponent,
                      global const state* partials,
                      global summand* partial_sums BODY_PARAMETERS RESULT_PARAMETERS) {
  local state states[GROUP];
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  const uint shift = width_exponent, width = 1u << shift, height = GROUP >> shift;
  const uint y = get_local_id(0) >> shift;
  const ulong output = get_group_id(0) * width + (get_local_id(0) & (width - 1));

  tally share = empty_tally();
  if (output < outputs) {
    for (ulong split = y; split < splits; split += height) {
      share = added(share, partials[split * pitch + output]);
    }
  }
  const state total = merge_in_group(states, total_of(share), y, height, width);
  if (y == 0 && output < outputs) {
    emit(total, output, 1, &sums RESULT_ARGUMENTS);
  }
  deliver_sums(sums, shared, partial_sums RESULT_ARGUMENTS);
}
)cl"
