R"cl(
// The product of the values. A state is a fraction times two to the power of its counter, so that
// no partial product leaves the range, in whatever order they are merged.

#define T NUMBER

// Further than any exponent reaches.
#define FAR 10000L

#if INTEGER

#define MULTIPLY(a, b) WRAPPING(a, *, b)
INLINE state normalized(T fraction, u64 exponent) {
  const state s = {{fraction}, exponent};
  return s;
}
INLINE T conclude(state s, uint n) { return s.part[0]; }

#else

#if COMPLEX
#define MULTIPLY(a, b) OP(product)(a, b)
INLINE T fraction_of(T value, int* exponent) {
  frexp(fmax(fabs(value.x), fabs(value.y)), exponent);
  return ldexp(value, -*exponent);
}
#else
#define MULTIPLY(a, b) ((a) * (b))
#define fraction_of frexp
#endif

INLINE state normalized(T value, u64 exponent) {
  WIDE(int) more;
  const T fraction = fraction_of(value, &more);
  const state s = {{fraction}, exponent + WIDE(convert_ulong)(more)};
  return s;
}

INLINE T conclude(state s, uint n) {
  return ldexp(s.part[0], WIDE(convert_int)(clamp(WIDE(as_long)(s.counter), -FAR, FAR)));
}

#endif

INLINE state nothing(void) { return normalized(ONE, (u64)(0)); }
INLINE state from(body_values values) { return normalized(values.value[0], (u64)(0)); }
INLINE state merge(state a, state b) {
  return normalized(MULTIPLY(a.part[0], b.part[0]), a.counter + b.counter);
}

#undef T
)cl"
