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
  for (uint partner = 1u << (31 - clz(2 * count - 1)) >> 1; partner > 0; partner /= 2) {
    if (rank >= partner && rank < 2 * partner) {
      states[item] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (rank < partner && rank + partner < count) {
      own = merge(own, states[item + partner * step]);
    }
  }
#endif
  return own;
}

// Merges UNROLL states into `total`, each BUNCH of them first among themselves, in pairs.
INLINE state merge_in_bunches(state total, const body_values* values) {
  state states[UNROLL];
  UNROLLED for (uint n = 0; n < UNROLL; ++n) { states[n] = from(values[n]); }
  UNROLLED for (uint reach = 1; reach < BUNCH; reach *= 2) {
    UNROLLED for (uint n = 0; n < UNROLL; n += 2 * reach) {
      states[n] = MERGE_IN_ORDER(states[n], states[n + reach]);
    }
  }
  UNROLLED for (uint n = 0; n < UNROLL; n += BUNCH) { total = MERGE_IN_ORDER(total, states[n]); }
  return total;
}

#if KEEP == KEEP_COLUMNS
#define AT(position) position, line
#else
#define AT(position) line, position
#endif

// Counting down lets NVIDIA's compiler step its addresses, and not compute each anew. It then has
// fewer loads in flight, though, which costs sums down columns more than it saves.
#define COUNTS_DOWN (KEEP == KEEP_ROWS || HAS_COUNTER)
#define STEPS(n) (COUNTS_DOWN ? (n) * (ulong)step : (n) * step)

// Merges up to `count` elements, which are those within `rest` of `next`. Even these last few are
// loaded together, since a short line has no others.
INLINE state with_last(state total, const uint count, ulong line, ulong next, uint step,
                       uint rest BODY_PARAMETERS) {
  body_values values[UNROLL];
  UNROLLED for (uint n = 0; n < count; ++n) {
    values[n] = body_compute(AT(next + (n * step < rest ? n * step : 0)), 1 BODY_ARGUMENTS);
  }
  if (MERGED_QUICKLY(&total, values, count, step, rest)) {
    return total;
  }
  UNROLLED for (uint n = 0; n < count; ++n) {
    if (n * step < rest) {
      total = MERGE_IN_ORDER(total, from(values[n]));
    }
  }
  return total;
}

// Reduces the elements of a line from `next` on, `step` apart and short of `end`.
INLINE state reduce_line(ulong line, ulong next, uint step, ulong end BODY_PARAMETERS) {
  if (next >= end) {
    return nothing();
  }
  state total = NOTHING_BEFORE(read_state(AT(next), 1 BODY_ARGUMENTS));
  body_values values[UNROLL];
  int rest = end - next;
  ROLLED for (; COUNTS_DOWN ? rest > (int)((UNROLL - 1) * step) : next + (UNROLL - 1) * step < end;
              rest -= UNROLL * step) {
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      values[n] = body_compute(AT(next + STEPS(n)), 1 BODY_ARGUMENTS);
    }
    if (!MERGED_QUICKLY(&total, values, UNROLL, 1, UNROLL)) {
      total = merge_in_bunches(total, values);
    }
    next += STEPS(UNROLL);
  }
  if (UNROLL > 4 && rest > 0 && rest <= 3 * step) {
    return with_last(total, 3, line, next, step, rest BODY_ARGUMENTS);
  }
  return rest > 0 ? with_last(total, UNROLL - 1, line, next, step, rest BODY_ARGUMENTS) : total;
}

// Passes on what a tile has made of one output.
INLINE void hand_on(state total, ulong output, tile own, ulong outputs, global state* partials,
                    result_values* sums RESULT_PARAMETERS) {
  if (partials) {
    partials[own.split * outputs + output] = total;
  } else {
    emit(total, output, 1, sums RESULT_ARGUMENTS);
  }
}

#if SHORT_LINES

// The columns are so short that a work-item takes UNROLL whole ones, a group apart.
INLINE void reduce_tile(tile own, uint width, ulong outputs, global state* partials,
                        local state* states,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
#define OWN_COLUMN(n) (own.left + (get_local_id(0) + (n) * GROUP))
  state totals[UNROLL];
  UNROLLED for (uint n = 0; n < UNROLL; ++n) {
    totals[n] = read_state(0, min(OWN_COLUMN(n), outputs - 1), 1 BODY_ARGUMENTS);
  }
  ROLLED for (uint i = 1; i < (uint)own.bottom; ++i) {
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      const state next = read_state(i, min(OWN_COLUMN(n), outputs - 1), 1 BODY_ARGUMENTS);
      totals[n] = MERGE_IN_ORDER(totals[n], next);
    }
  }
  UNROLLED for (uint n = 0; n < UNROLL; ++n) {
    if (OWN_COLUMN(n) < outputs) {
      emit(totals[n], OWN_COLUMN(n), 1, sums RESULT_ARGUMENTS);
    }
  }
}

#elif COLUMNS_EACH > 1

#define EACH_COLUMN(c) UNROLLED for (uint c = 0; c < COLUMNS_EACH; ++c)

// A work-item's columns lie `width` apart, and share the loads of a product's vector. The last tile
// reaches back over the one before it, so that it has all of them.
INLINE void reduce_tile(tile own, uint width, ulong outputs, global state* partials,
                        local state* states,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  const uint height = GROUP / width, y = LOCAL_ID / width;
  const ulong first = own.right - COLUMNS_EACH * width + (LOCAL_ID - y * width);
  state totals[COLUMNS_EACH];
  EACH_COLUMN(c) { totals[c] = nothing(); }

  ulong i = own.top + y;
  ROLLED for (; i + (UNROLL - 1) * height < own.bottom; i += UNROLL * height) {
    body_values values[COLUMNS_EACH][UNROLL];
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      EACH_COLUMN(c) {
        values[c][n] = body_compute(i + n * height, first + c * width, 1 BODY_ARGUMENTS);
      }
    }
    EACH_COLUMN(c) { totals[c] = merge_in_bunches(totals[c], values[c]); }
  }
  ROLLED for (; i < own.bottom; i += height) {
    EACH_COLUMN(c) {
      totals[c] = merge(totals[c], read_state(i, first + c * width, 1 BODY_ARGUMENTS));
    }
  }

  EACH_COLUMN(c) { totals[c] = merge_in_group(states + c * GROUP, totals[c], y, height, width); }
  EACH_COLUMN(c) {
    if (y == 0 && first + c * width >= own.left) {
      hand_on(totals[c], first + c * width, own, outputs, partials, sums RESULT_ARGUMENTS);
    }
  }
}

#else

INLINE void reduce_tile(tile own, uint width, ulong outputs, global state* partials,
                        local state* states,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  // Only columns may have a width that is no power of two. It leaves a few work-items idle.
  const uint item = LOCAL_ID, shift = 31 - clz(width);
  const uint height = KEEP == KEEP_COLUMNS ? GROUP / width : GROUP >> shift;
  const uint y = KEEP == KEEP_COLUMNS ? item / width : item >> shift, x = item - y * width;
#if KEEP == KEEP_COLUMNS
  const ulong output = own.left + x;
  const uint rank = y, sharers = height, step = width;
  const ulong end = output < outputs && y < height ? own.bottom : 0;
  state total = reduce_line(output, own.top + y, height, end BODY_ARGUMENTS);
#elif KEEP == KEEP_ROWS
  const ulong output = own.top + y;
  const uint rank = x, sharers = width, step = 1;
  state total =
      reduce_line(output, own.left + x, width, output < outputs ? own.right : 0 BODY_ARGUMENTS);
#else
  const ulong output = 0;
  const uint rank = item, sharers = GROUP, step = 1;
  state total = nothing();
  ROLLED for (ulong i = own.top + y; i < own.bottom; i += height) {
    total = merge(total, reduce_line(i, own.left + x, width, own.right BODY_ARGUMENTS));
  }
#endif
  total = merge_in_group(states, total, rank, sharers, step);

  if (rank == 0 && output < outputs) {
    hand_on(total, output, own, outputs, partials, sums RESULT_ARGUMENTS);
  }
}

#endif

KERNEL reduce(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols, ulong tiles_across,
              ulong width, ulong outputs, global state* partials,
              global summand* partial_sums BODY_PARAMETERS RESULT_PARAMETERS) {
  local state states[COLUMNS_EACH * GROUP];
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  reduce_tile(own_tile(rows, cols, tile_rows, tile_cols, tiles_across),
              COLUMNS_EACH > 1 ? COLUMN_WIDTH : width, outputs, partials, states,
              &sums BODY_ARGUMENTS RESULT_ARGUMENTS);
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
    _Pragma("unroll 8") for (ulong split = y; split < splits; split += height) {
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
