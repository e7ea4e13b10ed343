R"cl(
// The LEAST or else the greatest value. With a counter, the index at which it stands.

#if LEAST
#define WORST HIGHEST(BODY)
#define BEATS(a, b) ((a) < (b))
#define MATCHES_OR_BEATS(a, b) ((a) <= (b))
#else
#define WORST LOWEST(BODY)
#define BEATS(a, b) ((a) > (b))
#define MATCHES_OR_BEATS(a, b) ((a) >= (b))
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

#if HAS_COUNTER

// NaN beats every number.
#define IS_BETTER(a, b) (!MATCHES_OR_BEATS(b, a) && (b) == (b))

INLINE state merge_in_order(state a, state b) {
  const BODY x = a.part[0], y = b.part[0];
  const u64 first = a.counter, second = b.counter;
  const state better =
      STATE(IS_BETTER(y, x) ? y : x, WIDE(convert_long)(IS_BETTER(y, x)) ? second : first);
  return better;
}

#undef MERGE_IN_ORDER
#define MERGE_IN_ORDER merge_in_order

// Its index stands if no value is better than the worst.
INLINE state nothing_before(state first) {
  const state empty = STATE(WORST, first.counter);
  return empty;
}

#undef NOTHING_BEFORE
#define NOTHING_BEFORE nothing_before

// Of equals, the lower index wins, whatever the order of merging.
INLINE state merge(state a, state b) {
  const BODY x = a.part[0], y = b.part[0];
  const u64 lower = min(a.counter, b.counter);
  state better = merge_in_order(a, b);
  const u64 of_better = better.counter;
  better.counter = WIDE(convert_long)(IS_BETTER(x, y) || IS_BETTER(y, x)) ? of_better : lower;
  return better;
}

#else

// NaN beats every number.
INLINE state merge(state a, state b) {
  const BODY x = a.part[0], y = b.part[0];
  a.part[0] = BEATS(y, x) || y != y ? y : x;
  return a;
}

#endif
)cl"
