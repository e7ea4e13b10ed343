R"cl(
// What the reductions of both families of kernels share.

#define KEEP_NOTHING 0
#define KEEP_ROWS 1
#define KEEP_COLUMNS 2

// A total of many states. A sum also keeps what each addition lost to rounding, so its error grows
// neither with its length nor with the direction in which it runs.
typedef struct {
  state total;
#if ADDS
  state lost;
#endif
} tally;

INLINE tally empty_tally(void) {
  tally empty;
  empty.total = nothing();
#if ADDS
  empty.lost = nothing();
#endif
  return empty;
}

INLINE tally added(tally so_far, state more) {
  const state total = merge(so_far.total, more);
#if ADDS
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) {
    so_far.lost.part[n] += ROUNDING_ERROR(so_far.total.part[n], more.part[n], total.part[n]);
  }
#endif
  so_far.total = total;
  return so_far;
}

INLINE state total_of(tally so_far) {
#if ADDS
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) {
    so_far.total.part[n] += REGAINED(BODY, so_far.lost.part[n]);
  }
#endif
  return so_far.total;
}

INLINE state read_state(ulong i, ulong j, uint lanes BODY_PARAMETERS) {
  return from(body_compute(i, j, lanes BODY_ARGUMENTS));
}

// Writes the results from j on: those of `lanes` columns, or one for each value of the body.
INLINE void emit(state s, ulong j, uint lanes, result_values* sums RESULT_PARAMETERS) {
  UNROLLED for (uint n = 0; n < BODY_COUNT; ++n) {
    store_and_sum(result_compute(conclude(s, n), 0, j + n, lanes RESULT_ARGUMENTS), j + n, lanes,
                  sums RESULT_ARGUMENTS);
  }
}

#if RESULT_SUMS > 0
KERNEL finish_sums(ulong groups,
                   global const summand* partial_sums BODY_PARAMETERS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  merge_sums(no_sums(), shared, partial_sums, groups RESULT_ARGUMENTS);
}
#endif

// The tile of this group. Tiles that add to the same results differ in their `split`.
typedef struct {
  ulong top, bottom, left, right, split;
} tile;

INLINE tile own_tile(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols, uint tiles_across) {
  const uint number = get_group_id(0), down = number / tiles_across, across = number % tiles_across;
  const tile own = {down * tile_rows, min((down + 1) * tile_rows, rows), across * tile_cols,
                    min((across + 1) * tile_cols, cols),
                    KEEP == KEEP_ROWS      ? across
                    : KEEP == KEEP_COLUMNS ? down
                                           : number};
  return own;
}
)cl"
