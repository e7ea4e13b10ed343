R"cl(
// Sums that a kernel takes of its formula's last values, while it stores the first. Each group
// leaves its share in `partials`, and those are added in a fixed order: by a second kernel or, with
// LAST_GROUP_MERGES, by the group that ends last.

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

// Loads that are in flight together.
#define BATCH 16

// In one group: adds the shares of `groups` to `sums`, and stores those.
INLINE void merge_sums(result_values sums, local summand* shared,
                       volatile global const summand* partials, uint groups RESULT_PARAMETERS) {
  ROLLED for (uint first = get_local_id(0); first < groups; first += BATCH * GROUP) {
    EACH_SUM(n) {
      summand shares[BATCH], total = (summand)(0);
      UNROLLED for (uint k = 0; k < BATCH; ++k) {
        shares[k] = partials[PLACE(n) * groups + min(first + k * GROUP, groups - 1)];
      }
      UNROLLED for (uint k = 0; k < BATCH; ++k) {
        total += first + k * GROUP < groups ? shares[k] : (summand)(0);
      }
      sums.value[n] += CHOOSE(RESULT, LANE_NUMBERS(uint) == 0, (RESULT)(total), (RESULT)(0));
    }
  }
  sum_in_group(sums, shared);
  if (get_local_id(0) == 0) {
    EACH_SUM(n) { sums.value[n] = (RESULT)(shared[PLACE(n) * GROUP]); }
    result_store_sums(sums, 0, 0, 1 RESULT_ARGUMENTS);
  }
}

#if LAST_GROUP_MERGES
// OpenCL 1.2 orders no memory between groups, but NVIDIA's PTX does. The counter belongs to the
// program, whose launches never overlap, and wraps to zero for the next.
INLINE bool ends_last(local summand* shared) {
  const uint last = get_num_groups(0) - 1;
  if (get_local_id(0) == 0) {
    uint before;
    asm volatile("{ .global .u32 arrived; membar.gl; atom.global.inc.u32 %0, [arrived], %1; }"
                 : "=r"(before)
                 : "r"(last)
                 : "memory");
    if (before == last) {
      asm volatile("membar.gl;" ::: "memory");
    }
    *(local uchar*)shared = before == last;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const bool is_last = *(local uchar*)shared;
  barrier(CLK_LOCAL_MEM_FENCE);
  return is_last;
}
#endif

// Hands on a group's sums: to `partials` or, without those, to the outputs.
INLINE void deliver_sums(result_values sums, local summand* shared,
                         global summand* partials RESULT_PARAMETERS) {
  sum_in_group(sums, shared);
  if (get_local_id(0) == 0 && partials) {
    EACH_SUM(n) {
      partials[PLACE(n) * get_num_groups(0) + get_group_id(0)] = shared[PLACE(n) * GROUP];
    }
  } else if (get_local_id(0) == 0) {
    EACH_SUM(n) { sums.value[n] = (RESULT)(shared[PLACE(n) * GROUP]); }
    result_store_sums(sums, 0, 0, 1 RESULT_ARGUMENTS);
  }
#if LAST_GROUP_MERGES
  if (partials && ends_last(shared)) {
    merge_sums(no_sums(), shared, partials, get_num_groups(0) RESULT_ARGUMENTS);
  }
#endif
}

#endif
)cl"
