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

#ifdef SUB_GROUPS
// Total n over the whole group is these two, with a barrier between them.
INLINE void leave_sub_group_total(int n, summand own, local summand* shared) {
  summand total;
  if (RESULT_COMBINATION(n) == 0) {
    total = sub_group_reduce_add(own);
  } else {
    // The built-in extremes need not pass NaN on.
    const summand nan_or_zero = sub_group_reduce_add(own != own ? own : (summand)0);
    total = RESULT_COMBINATION(n) == 1 ? sub_group_reduce_min(own) : sub_group_reduce_max(own);
    total = nan_or_zero != nan_or_zero ? nan_or_zero : total;
  }
  if (LEADS_SUB_GROUP) {
    SHARED(n, get_sub_group_id()) = total;
  }
}

INLINE summand total_of_sub_groups(int n, local const summand* shared) {
  summand total = SHARED(n, 0);
  FOR_LATER_SUB_GROUPS(other) { total = combine_one(n, total, SHARED(n, other)); }
  return total;
}
#endif

// So many terms are added among themselves before they join a total, which keeps its error small.
#define TERMS_IN_RUN 32
)cl"
