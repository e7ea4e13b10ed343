R"cl(
// What a reduction keeps while it runs: a state, with nothing(), from(values), merge(a, b) and
// conclude(state). Each lane is a reduction of its own.

#define SUM 0
#define EUCLIDEAN 1
#define MAX_SIZE 2
#define MIN 3
#define MAX 4
#define INDEX_OF_MIN 5
#define INDEX_OF_MAX 6

#define KEEP_NOTHING 0
#define KEEP_ROWS 1
#define KEEP_COLUMNS 2

#define ADDS (REDUCER == SUM || REDUCER == EUCLIDEAN)
#define FINDS_INDEX (REDUCER == INDEX_OF_MIN || REDUCER == INDEX_OF_MAX)
#define STATE_PARTS (REDUCER == EUCLIDEAN ? 3 : BODY_COUNT)

typedef struct {
  BODY part[STATE_PARTS];
#if FINDS_INDEX
  u64 index;
#endif
} state;

#if ADDS
#define NEUTRAL (BODY)(0)
#elif REDUCER == MIN || REDUCER == INDEX_OF_MIN
#define NEUTRAL HIGHEST(BODY)
#define BEATS(a, b) ((a) < (b))
#else
#define NEUTRAL LOWEST(BODY)
#define BEATS(a, b) ((a) > (b))
#endif

INLINE state nothing(void) {
  state empty;
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { empty.part[n] = NEUTRAL; }
#if FINDS_INDEX
  empty.index = ULONG_MAX;
#endif
  return empty;
}

#if REDUCER == EUCLIDEAN

// Blue's method: small, middling and large values are squared apart, the first and last scaled by a
// power of two, so no square leaves the range. NaN counts as middling.
#define float_SMALL 0x1p-63f
#define float_LARGE 0x1p40f
#define float_SCALE 0x1p86f
#define double_SMALL 0x1p-511
#define double_LARGE 0x1p480
#define double_SCALE 0x1p563
#define SMALL OF(WORKING(BODY), SMALL)
#define LARGE OF(WORKING(BODY), LARGE)
#define SCALE OF(WORKING(BODY), SCALE)

INLINE state from(body_values values) {
  const BODY size = fabs(values.value[0]);
  const BODY small = (size < SMALL ? size : NEUTRAL) * SCALE;
  const BODY large = (size > LARGE ? size : NEUTRAL) * (1 / SCALE);
  const BODY middling = size < SMALL || size > LARGE ? NEUTRAL : size;
  const state squares = {{small * small, middling * middling, large * large}};
  return squares;
}

INLINE BODY conclude(state s, uint n) {
  const BODY small = sqrt(s.part[0]) * (1 / SCALE);
  const BODY middling = sqrt(s.part[1]);
  const BODY large = sqrt(s.part[2]) * SCALE;
  return middling != middling ? middling : hypot(large, hypot(middling, small));
}

#else

INLINE state from(body_values values) {
  state s;
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { s.part[n] = values.value[n]; }
#if FINDS_INDEX
  s.index = values.index;
#endif
  return s;
}

#if FINDS_INDEX
INLINE u64 conclude(state s, uint n) { return s.index; }
#else
INLINE BODY conclude(state s, uint n) { return s.part[n]; }
#endif

#endif

// NaN beats every number. Of equals, the lower index wins, whatever the order of merging.
INLINE state merge(state a, state b) {
#if ADDS
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { a.part[n] += b.part[n]; }
#else
  const BODY x = a.part[0], y = b.part[0];
  a.part[0] = BEATS(y, x) || y != y ? y : x;
#if FINDS_INDEX
  const u64 unless_beaten =
      WIDE(convert_long)(BEATS(y, x) || (y != y && x == x)) ? b.index : min(a.index, b.index);
  a.index = WIDE(convert_long)(BEATS(x, y) || (x != x && y == y)) ? a.index : unless_beaten;
#endif
#endif
  return a;
}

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
    // Beside an infinity, what was lost is NaN.
    const BODY lost = so_far.lost.part[n];
    so_far.total.part[n] += lost - lost == NEUTRAL ? lost : NEUTRAL;
  }
#endif
  return so_far.total;
}

INLINE state read_state(ulong i, ulong j, uint lanes BODY_PARAMETERS) {
  return from(body_compute(i, j, lanes BODY_ARGUMENTS));
}

// Writes the results from j on: those of `lanes` columns, or one for each value of the body.
INLINE void emit(state s, ulong j, uint lanes RESULT_PARAMETERS) {
  UNROLLED for (uint n = 0; n < BODY_COUNT; ++n) {
    result_store(result_compute(conclude(s, n), 0, j + n, lanes RESULT_ARGUMENTS), 0, j + n,
                 lanes RESULT_ARGUMENTS);
  }
}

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
