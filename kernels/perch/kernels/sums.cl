R"cl(
// Sums that a kernel takes of its formula's last values, while it stores the first. Each group
// leaves its share in `partials`, and a second kernel adds those in a fixed order.

#ifndef RESULT_SUMS
#define RESULT_SUMS 0
#endif

typedef OF(RESULT, one) summand;

#define EACH_SUM(n) UNROLLED for (int n = RESULT_COUNT - RESULT_SUMS; n < RESULT_COUNT; ++n)
#define SHARED_SUMS(name) local summand name[RESULT_SUMS > 0 ? RESULT_SUMS * GROUP : 1]

INLINE result_values no_sums(void) {
  result_values sums;
  UNROLLED for (int n = 0; n < RESULT_COUNT; ++n) { sums.value[n] = (RESULT)(0); }
  return sums;
}

// Stores the elements from j on, and adds their terms to `sums`.
INLINE void store_and_sum(result_values values, ulong j, uint lanes,
                          result_values* sums RESULT_PARAMETERS) {
  result_store(values, 0, j, lanes RESULT_ARGUMENTS);
  EACH_SUM(n) {
    sums->value[n] += CHOOSE(RESULT, LANE_NUMBERS(uint) < lanes, values.value[n], (RESULT)(0));
  }
}

#if RESULT_SUMS == 0

#define deliver_sums(...)
#define merge_sums(...)

#else

#define PLACE(n) (n - (RESULT_COUNT - RESULT_SUMS))

// Leaves the sums over all lanes and work-items in shared[PLACE(n) * GROUP], for the first item.
INLINE void sum_in_group(result_values sums, local summand* shared) {
  const uint item = get_local_id(0);
  EACH_SUM(n) {
    union {
      RESULT all;
      summand each[LANES];
    } lanes = {sums.value[n]};
    UNROLLED for (uint lane = 1; lane < LANES; ++lane) { lanes.each[0] += lanes.each[lane]; }
    shared[PLACE(n) * GROUP + item] = lanes.each[0];
  }
  for (uint partner = GROUP / 2; partner > 0; partner /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < partner) {
      EACH_SUM(n) { shared[PLACE(n) * GROUP + item] += shared[PLACE(n) * GROUP + item + partner]; }
    }
  }
}

// Hands on a group's sums: to `partials` or, without those, to the outputs.
INLINE void deliver_sums(result_values sums, local summand* shared,
                         global summand* partials RESULT_PARAMETERS) {
  sum_in_group(sums, shared);
  if (get_local_id(0) == 0 && partials) {
    EACH_SUM(n) { partials[get_group_id(0) * RESULT_SUMS + PLACE(n)] = shared[PLACE(n) * GROUP]; }
  } else if (get_local_id(0) == 0) {
    EACH_SUM(n) { sums.value[n] = (RESULT)(shared[PLACE(n) * GROUP]); }
    result_store_sums(sums, 0, 0, 1 RESULT_ARGUMENTS);
  }
}

// In the one group of the second kernel: adds the shares of `groups` to `sums`, and stores those.
INLINE void merge_sums(result_values sums, local summand* shared, global const summand* partials,
                       uint groups RESULT_PARAMETERS) {
  _Pragma("unroll 8") for (uint group = get_local_id(0); group < groups; group += GROUP) {
    EACH_SUM(n) {
      const RESULT share = (RESULT)(partials[group * RESULT_SUMS + PLACE(n)]);
      sums.value[n] += CHOOSE(RESULT, LANE_NUMBERS(uint) == 0, share, (RESULT)(0));
    }
  }
  deliver_sums(sums, shared, 0 RESULT_ARGUMENTS);
}

#endif

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
)cl"
