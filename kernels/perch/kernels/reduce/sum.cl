R"cl(
// Sums of each value of the body or, with SQUARES, its Euclidean norm.

INLINE state nothing(void) {
  state empty;
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { empty.part[n] = ZERO; }
  return empty;
}

INLINE state merge(state a, state b) {
  UNROLLED for (int n = 0; n < STATE_PARTS; ++n) { a.part[n] += b.part[n]; }
  return a;
}

#if SQUARES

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
  const BODY small = (size < SMALL ? size : ZERO) * SCALE;
  const BODY large = (size > LARGE ? size : ZERO) * (1 / SCALE);
  const BODY middling = size < SMALL || size > LARGE ? ZERO : size;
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
  return s;
}

INLINE BODY conclude(state s, uint n) { return s.part[n]; }

#endif
)cl"
