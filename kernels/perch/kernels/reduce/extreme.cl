R"cl(
// The LEAST or else the greatest value. With a counter, the index at which it stands.

#if LEAST
#define WORST HIGHEST(BODY)
#define BEATS(a, b) ((a) < (b))
#else
#define WORST LOWEST(BODY)
#define BEATS(a, b) ((a) > (b))
#endif

#if HAS_COUNTER
#define STATE(value, index) {{value}, index}
INLINE u64 conclude(state s, uint n) { return s.counter; }
#else
#define STATE(value, index) \
  {                         \
    {                       \
      value                 \
    }                       \
  }
INLINE BODY conclude(state s, uint n) { return s.part[0]; }
#endif

INLINE state nothing(void) {
  const state empty = STATE(WORST, (u64)(ULONG_MAX));
  return empty;
}

INLINE state from(body_values values) {
  const state s = STATE(values.value[0], values.index);
  return s;
}

// NaN beats every number. Of equals, the lower index wins, whatever the order of merging.
INLINE state merge(state a, state b) {
  const BODY x = a.part[0], y = b.part[0];
  a.part[0] = BEATS(y, x) || y != y ? y : x;
#if HAS_COUNTER
  const u64 unless_beaten =
      WIDE(convert_long)(BEATS(y, x) || (y != y && x == x)) ? b.counter : min(a.counter, b.counter);
  a.counter = WIDE(convert_long)(BEATS(x, y) || (x != x && y == y)) ? a.counter : unless_beaten;
#endif
  return a;
}

#if HAS_COUNTER
#define MERGE_IN_ORDER merge_in_order
INLINE state merge_in_order(state a, state b) {
  const BODY x = a.part[0], y = b.part[0];
  a.counter = WIDE(convert_long)(BEATS(y, x) || (y != y && x == x)) ? b.counter : a.counter;
  a.part[0] = BEATS(y, x) || y != y ? y : x;
  return a;
}
#endif
)cl"
