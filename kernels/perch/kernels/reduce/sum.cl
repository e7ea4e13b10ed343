R"cl(
// Sums of each value of the body or, with the three parts of squares.cl, its Euclidean norm.

INLINE state nothing(void) {
  state empty;
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { empty.part[n] = ZERO; }
  return empty;
}

INLINE state merge(state a, state b) {
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { a.part[n] += b.part[n]; }
  return a;
}

#if PARTS_EACH == 3

INLINE state from(body_values values) {
  const BODY x = values.value[0];
  const state squares = {{SMALL_SQUARE(BODY, x), MIDDLING_SQUARE(BODY, x), LARGE_SQUARE(BODY, x)}};
  return squares;
}

#if LANES == 1

#undef MERGED_QUICKLY
#define MERGED_QUICKLY added_if_middling

INLINE bool added_if_middling(state* total, const body_values* values, const uint count, uint step,
                              uint end) {
  BODY sum = ZERO;
  UNROLLED for (uint n = 0; n < count; ++n) {
    sum += n * step < end ? SQUARED(values[n].value[0]) : ZERO;
  }
  if (!IS_MIDDLING_SUM(BODY, sum)) {
    return false;
  }
  total->part[1] += sum;
  return true;
}

#endif

INLINE BODY conclude(state s, uint n) {
  if (IN_ALL_LANES(s.part[0] + s.part[2] == ZERO)) {
    return sqrt(s.part[1]);
  }
  return NORM_OF_SQUARES(BODY, s.part[0], s.part[1], s.part[2]);
}

#else

INLINE state from(body_values values) {
  state s;
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { s.part[n] = values.value[n]; }
  return s;
}

INLINE BODY conclude(state s, uint n) { return s.part[n]; }

#endif
)cl"
