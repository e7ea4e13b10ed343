R"cl(
// The sum, or the greatest, of each segment of a vector. With REORDERED, the vector is first put
// in the order of `origins`. A work-item takes a segment, and adds its terms one after another.
//
// With LONG_SEGMENTS, earlier launches build a tree. Level 0 is the terms, and each element of the
// next level joins RADIX neighbours. A segment then takes the few elements that cover it.

#define RADIX (1u << RADIX_BITS)
#define SEGMENTS \
  , INDICES starts, window starts_at, INDICES origins, window origins_at BODY_PARAMETERS
#define TERM(k) body_compute(0, k, 1 BODY_ARGUMENTS).value[0]

// The levels of the tree lie apart in one array.
#define LEVEL(level) (tree + (size >> RADIX_BITS * (level)))

#if GREATEST
#define JOINED(a, b) ((b) > (a) || (b) != (b) ? (b) : (a))
#define NOTHING ZERO
#else
#define JOINED(a, b) ((a) + (b))
#define NOTHING (-ZERO)  // Leaves the sign of a zero as it is.
#endif

// Loads that are in flight together.
#define BATCH (ON_CPU ? 1 : GPU_BATCH)

INLINE BODY with_terms(BODY total, uint first, uint end, INDICES origins BODY_PARAMETERS) {
  ROLLED for (uint done = 0; done < end - first; done += BATCH) {
    uint places[BATCH];
    BODY terms[BATCH];
    UNROLLED for (uint n = 0; n < BATCH; ++n) {
      const uint k = first + min(done + n, end - first - 1);
      places[n] = REORDERED ? origins[k] : k;
    }
    UNROLLED for (uint n = 0; n < BATCH; ++n) {
      terms[n] = n == 0 || done + n < end - first ? TERM(places[n]) : NOTHING;
    }
    UNROLLED for (uint n = 0; n < BATCH; ++n) { total = JOINED(total, terms[n]); }
  }
  return total;
}

INLINE BODY with_elements(BODY total, global const BODY* level, uint first, uint end) {
  for (uint k = first; k < end; ++k) {
    total = JOINED(total, level[k]);
  }
  return total;
}

#define WITH(total, level, first, end)                                  \
  ((level) == 0 ? with_terms(total, first, end, origins BODY_ARGUMENTS) \
                : with_elements(total, LEVEL(level), first, end))

#if LONG_SEGMENTS
// Only the elements that lie within one segment are ever read.
kernel void build_level(ulong level, ulong count, ulong size,
                        global BODY* tree SEGMENTS RESULT_PARAMETERS) {
  const uint bits = RADIX_BITS * level;
  FOR_EACH(n, size >> bits) {
    if (starts[run_holding(starts, count, n << bits) + 1] >= (n + 1) << bits) {
      LEVEL(level)[n] = WITH(NOTHING, level - 1, n * RADIX, (n + 1) * RADIX);
    }
  }
}
#else
kernel void build_level(void) {}
#endif

kernel void join_segments(ulong levels, ulong count, ulong size,
                          global const BODY* tree SEGMENTS RESULT_PARAMETERS) {
  FOR_EACH(n, count) {
    uint first = starts[n], end = starts[n + 1], level = 0;
    BODY total = first < end ? NOTHING : ZERO;
#if LONG_SEGMENTS
    ROLLED for (; level < levels && end - first >= 2 * RADIX; ++level) {
      const uint inner_first = (first + RADIX - 1) / RADIX, inner_end = end / RADIX;
      total = WITH(total, level, first, inner_first * RADIX);
      total = WITH(total, level, inner_end * RADIX, end);
      first = inner_first;
      end = inner_end;
    }
#endif
    total = WITH(total, level, first, end);
    result_store(result_compute(total, 0, n, 1 RESULT_ARGUMENTS), 0, n, 1 RESULT_ARGUMENTS);
  }
}
)cl"
