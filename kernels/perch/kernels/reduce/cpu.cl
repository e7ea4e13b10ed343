R"cl(
// Reductions on a CPU. A work-item takes a tile and reads it row by row, LANES elements at a time.

// Additions that are made plainly, one after another, before their sum enters a tally.
#define RUN 32

#if KEEP == KEEP_COLUMNS
#define OUTPUT_LANES LANES
#else
#define OUTPUT_LANES 1
#endif

// As `read_state`, and asks for a later element.
INLINE state read_leading(ulong i, ulong j, uint lanes, lead by BODY_PARAMETERS) {
  read_ahead(i, j, by BODY_ARGUMENTS);
  return read_state(i, j, lanes BODY_ARGUMENTS);
}

// Hands on the result for the `lanes` outputs from `output` on, which is the same in every split.
INLINE void deliver(state total, ulong output, uint lanes, global state* partials,
                    ulong first_of_split, result_values* sums RESULT_PARAMETERS) {
  if (partials) {
    partials[first_of_split + output / OUTPUT_LANES] = total;
  } else {
    emit(total, output, lanes, sums RESULT_ARGUMENTS);
  }
}

#if KEEP == KEEP_COLUMNS && SHORT_LINES

// The tile has whole columns, which are so short that their totals stay in registers.
INLINE void reduce_columns(ulong rows, ulong j, uint lanes, lead by,
                           result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  state total = read_leading(0, j, lanes, by BODY_ARGUMENTS);
  ROLLED for (ulong i = 1; i < rows; ++i) {
    total = MERGE_IN_ORDER(total, read_leading(i, j, lanes, by BODY_ARGUMENTS));
  }
  emit(total, j, lanes, sums RESULT_ARGUMENTS);
}

INLINE void reduce_tile(tile own, global state* partials, ulong first_of_split,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  const lead by = lead_for(own.bottom, own.right - own.left, max(own.bottom, 2UL));
  ulong j = own.left;
  for (; j + LANES <= own.right; j += LANES) {
    reduce_columns(own.bottom, j, LANES, by, sums BODY_ARGUMENTS RESULT_ARGUMENTS);
  }
  if (LANES > 1 && j < own.right) {
    reduce_columns(own.bottom, j, own.right - j, by, sums BODY_ARGUMENTS RESULT_ARGUMENTS);
  }
}

#elif KEEP == KEEP_COLUMNS

// Adds `count` rows at once, so that a strip's totals are loaded and stored less often.
INLINE void add_rows(state* totals, tile own, ulong i, const uint count, lead by BODY_PARAMETERS) {
  ulong j = own.left;
  for (; j + LANES <= own.right; j += LANES, ++totals) {
    state total = read_leading(i, j, LANES, by BODY_ARGUMENTS);
    UNROLLED for (uint n = 1; n < count; ++n) {
      total = MERGE_IN_ORDER(total, read_leading(i + n, j, LANES, by BODY_ARGUMENTS));
    }
    *totals = merge(*totals, total);
  }
  if (j < own.right) {
    state total = nothing();
    ROLLED for (uint n = 0; n < count; ++n) {
      total = merge(total, read_leading(i + n, j, own.right - j, by BODY_ARGUMENTS));
    }
    *totals = merge(*totals, total);
  }
}

INLINE void reduce_tile(tile own, global state* partials, ulong first_of_split,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  const lead by = lead_for(own.bottom - own.top, own.right - own.left, UNROLL);
  state runs[STRIP];
  tally totals[STRIP];
  const uint count = (own.right - own.left + LANES - 1) / LANES;
  for (uint n = 0; n < count; ++n) {
    runs[n] = nothing();
    totals[n] = empty_tally();
  }
  for (ulong i = own.top; i < own.bottom;) {
    const ulong end = min(i + RUN * UNROLL, own.bottom);
    for (; i + UNROLL <= end; i += UNROLL) {
      add_rows(runs, own, i, UNROLL, by BODY_ARGUMENTS);
    }
    for (; i < end; ++i) {
      add_rows(runs, own, i, 1, by BODY_ARGUMENTS);
    }
    for (uint n = 0; n < count; ++n) {
      totals[n] = added(totals[n], runs[n]);
      runs[n] = nothing();
    }
  }
  for (uint n = 0; n < count; ++n) {
    const ulong j = own.left + n * LANES;
    deliver(total_of(totals[n]), j, min(own.right - j, (ulong)LANES), partials, first_of_split,
            sums RESULT_ARGUMENTS);
  }
}

#else

// Empties the lanes past the end of a row.
INLINE state first_lanes(state s, uint lanes) {
  const WIDE(long) inside = LANE_NUMBERS(ulong) < (ulong)lanes;
  const state empty = nothing();
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) {
    s.part[n] = CHOOSE(BODY, inside, s.part[n], empty.part[n]);
  }
#if HAS_COUNTER
  s.counter = inside ? s.counter : empty.counter;
#endif
  return s;
}

// Merges each two neighbouring lanes. Those of `a` give the first half of the result.
INLINE state merge_pairs(state a, state b) {
#if LANES > 1
  state even, odd;
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) {
    even.part[n] = (BODY)(a.part[n].even, b.part[n].even);
    odd.part[n] = (BODY)(a.part[n].odd, b.part[n].odd);
  }
#if HAS_COUNTER
  even.counter = (u64)(a.counter.even, b.counter.even);
  odd.counter = (u64)(a.counter.odd, b.counter.odd);
#endif
  a = merge(even, odd);
#endif
  return a;
}

// Leaves the merge of all lanes in the first.
INLINE state merge_lanes(state s) {
  UNROLLED for (int halvings = 1; halvings < LANES; halvings *= 2) { s = merge_pairs(s, s); }
  return s;
}

// Keeps UNROLL totals, so that an addition never waits for the one before.
INLINE state reduce_run(ulong i, ulong j, ulong end, lead by BODY_PARAMETERS) {
  state totals[UNROLL];
  UNROLLED for (uint n = 0; n < UNROLL; ++n) { totals[n] = nothing(); }
  ROLLED for (; j + UNROLL * LANES <= end; j += UNROLL * LANES) {
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      totals[n] = merge(totals[n], read_leading(i, j + n * LANES, LANES, by BODY_ARGUMENTS));
    }
  }
  UNROLLED for (uint n = 1; n < UNROLL; ++n) { totals[0] = merge(totals[0], totals[n]); }
  ROLLED for (; j < end; j += LANES) {
    const uint lanes = min(end - j, (ulong)LANES);
    totals[0] = merge(totals[0], first_lanes(read_leading(i, j, lanes, by BODY_ARGUMENTS), lanes));
  }
  return totals[0];
}

#if SHORT_LINES

// The row has at least LANES elements.
INLINE state reduce_short_row(ulong i, ulong cols, lead by BODY_PARAMETERS) {
  state total = read_leading(i, 0, LANES, by BODY_ARGUMENTS);
  ulong j = LANES;
  ROLLED for (; j + LANES <= cols; j += LANES) {
    total = MERGE_IN_ORDER(total, read_leading(i, j, LANES, by BODY_ARGUMENTS));
  }
  if (j < cols) {
    total = MERGE_IN_ORDER(total,
                           first_lanes(read_leading(i, j, cols - j, by BODY_ARGUMENTS), cols - j));
  }
  return total;
}

// Merging the lanes of one row takes longer than reading it. So LANES rows merge together, until
// each has one lane of a single state.
INLINE void reduce_tile(tile own, global state* partials, ulong first_of_split,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  const lead by = lead_for(own.bottom - own.top, own.right - own.left, 1);
  for (ulong i = own.top; i < own.bottom; i += LANES) {
    const uint lanes = min(own.bottom - i, (ulong)LANES);
    state rows[LANES];
    ROLLED for (uint n = 0; n < LANES; ++n) {
      rows[n] = reduce_short_row(i + min(n, lanes - 1), own.right, by BODY_ARGUMENTS);
    }
    ROLLED for (uint count = LANES / 2; count > 0; count /= 2) {
      ROLLED for (uint n = 0; n < count; ++n) {
        rows[n] = merge_pairs(rows[2 * n], rows[2 * n + 1]);
      }
    }
    emit(rows[0], i, lanes, sums RESULT_ARGUMENTS);
  }
}

#else

INLINE void reduce_tile(tile own, global state* partials, ulong first_of_split,
                        result_values* sums BODY_PARAMETERS RESULT_PARAMETERS) {
  const lead by = lead_for(own.bottom - own.top, own.right - own.left, 1);
  const ulong step = RUN * UNROLL * LANES;
  tally total = empty_tally();
  for (ulong i = own.top; i < own.bottom; ++i) {
    ROLLED for (ulong j = own.left; j < own.right; j += step) {
      total = added(total, reduce_run(i, j, min(j + step, own.right), by BODY_ARGUMENTS));
    }
    if (KEEP == KEEP_ROWS) {
      deliver(merge_lanes(total_of(total)), i, 1, partials, first_of_split, sums RESULT_ARGUMENTS);
      total = empty_tally();
    }
  }
  if (KEEP == KEEP_NOTHING) {
    deliver(merge_lanes(total_of(total)), 0, 1, partials, first_of_split, sums RESULT_ARGUMENTS);
  }
}

#endif
#endif

kernel void reduce(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols, ulong tiles_across,
                   ulong width, ulong pitch, global state* partials,
                   global summand* partial_sums BODY_PARAMETERS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  const tile own = own_tile(rows, cols, tile_rows, tile_cols, tiles_across);
  reduce_tile(own, partials, own.split * pitch, &sums BODY_ARGUMENTS RESULT_ARGUMENTS);
  if (!partials) {
    deliver_sums(sums, shared, partial_sums RESULT_ARGUMENTS);
  }
}

kernel void merge_partials(ulong outputs, ulong pitch, ulong splits, ulong width_exponent,
                           global const state* partials,
                           global summand* partial_sums BODY_PARAMETERS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  const ulong first = get_group_id(0) << width_exponent;
  for (ulong n = first; n < min(first + (1UL << width_exponent), pitch); ++n) {
    tally total = empty_tally();
    for (ulong split = 0; split < splits; ++split) {
      total = added(total, partials[split * pitch + n]);
    }
    emit(total_of(total), n * OUTPUT_LANES, min(outputs - n * OUTPUT_LANES, (ulong)OUTPUT_LANES),
         &sums RESULT_ARGUMENTS);
  }
  deliver_sums(sums, shared, partial_sums RESULT_ARGUMENTS);
}
)cl"
