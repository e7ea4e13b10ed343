R"cl(
// The totals of a formula, whose terms are its last values. RESULT_COMBINATION says of each whether
// it is their sum (0), their least (1) or their greatest (2). NaN beats every number.

#ifndef RESULT_SUMS
#define RESULT_SUMS 0
#define RESULT_COMBINATION(n) 0
#endif

typedef OF(RESULT, one) summand;

#define EACH_SUM(n) UNROLLED for (int n = RESULT_COUNT - RESULT_SUMS; n < RESULT_COUNT; ++n)
#define SHARED_SUMS(name) local summand name[RESULT_SUMS > 0 ? RESULT_SUMS * GROUP : 1]
#define SHARED(n, item) shared[(n - (RESULT_COUNT - RESULT_SUMS)) * GROUP + (item)]

// Defines `name`, which combines two terms of total n, and `name##_nothing`, which changes none.
#define DEFINE_COMBINE(name, type)                                                           \
  INLINE type name(int n, type a, type b) {                                                  \
    if (RESULT_COMBINATION(n) == 0) {                                                        \
      return a + b;                                                                          \
    }                                                                                        \
    return (RESULT_COMBINATION(n) == 1 ? b < a : b > a) || b != b ? b : a;                   \
  }                                                                                          \
  INLINE type name##_nothing(int n) {                                                        \
    if (RESULT_COMBINATION(n) == 0) {                                                        \
      return (type)(0);                                                                      \
    }                                                                                        \
    return RESULT_COMBINATION(n) == 1 ? (type)((summand)PICK(PICK_HIGHEST, OF(RESULT, row))) \
                                      : (type)((summand)PICK(PICK_LOWEST, OF(RESULT, row))); \
  }

DEFINE_COMBINE(combine, RESULT)
DEFINE_COMBINE(combine_one, summand)

INLINE result_values no_sums(void) {
  result_values sums;
  UNROLLED for (int n = 0; n < RESULT_COUNT; ++n) { sums.value[n] = combine_nothing(n); }
  return sums;
}

INLINE void add_terms(result_values* sums, result_values values, uint lanes) {
  EACH_SUM(n) {
    const RESULT term =
        CHOOSE(RESULT, LANE_NUMBERS(uint) < lanes, values.value[n], combine_nothing(n));
    sums->value[n] = combine(n, sums->value[n], term);
  }
}

INLINE summand combine_lanes(int n, RESULT all) {
  union {
    RESULT all;
    summand each[LANES];
  } lanes = {all};
  UNROLLED for (uint half_way = LANES / 2; half_way > 0; half_way /= 2) {
    UNROLLED for (uint lane = 0; lane < half_way; ++lane) {
      lanes.each[lane] = combine_one(n, lanes.each[lane], lanes.each[lane + half_way]);
    }
  }
  return lanes.each[0];
}

// So many terms are added among themselves before they join a total, which keeps its error small.
#define TERMS_IN_RUN 32
)cl"
