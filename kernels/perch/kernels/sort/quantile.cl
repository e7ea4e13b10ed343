R"cl(
// A quantile of each line, from keys in ascending order that end with the line's greatest.

// A weight comes as the bits of a real.
#if INTEGER || KEY_BITS == 64
typedef double real;
INLINE real weight_of(ulong bits) { return as_double(bits); }
#else
typedef float real;
INLINE real weight_of(ulong bits) { return as_float((uint)bits); }
#endif

// Starting from the nearer end makes it exact there, and keeps it between the two.
INLINE real between(real low, real high, real low_weight, real high_weight) {
  if (high_weight == 0 || low == high) {
    return low;
  }
  const real gap = high - low;
  if (isinf(gap)) {
    return low_weight * low + high_weight * high;
  }
  return high_weight < low_weight ? low + high_weight * gap : high - low_weight * gap;
}

KERNEL interpolate(ulong lines_each, ulong number, ulong lower, ulong upper, ulong low_weight,
                   ulong high_weight SORT_PARAMETERS) {
  const ulong first = get_global_id(0) * lines_each;
  for (ulong line = first; line < min(first + lines_each, lines); ++line) {
    global const key* const ordered = keys + line * length;
    const real greatest = value_of(ordered[length - 1]);
    const real quantile = between(value_of(ordered[lower]), value_of(ordered[upper]),
                                  weight_of(low_weight), weight_of(high_weight));
    const real value = isnan(greatest) ? greatest : quantile;
    result_store(result_compute(value, line, number, 1 RESULT_ARGUMENTS), line, number,
                 1 RESULT_ARGUMENTS);
  }
}
)cl"
