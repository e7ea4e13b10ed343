R"cl(
// Totals along a formula's one row, which a kernel takes while it stores the other values. Each
// group leaves its share in `partials`, and those are combined in a fixed order: by a second kernel
// or, with LAST_GROUP_MERGES, by the group that ends last. That one then finishes the row.

// Stores the elements from j on, and adds their terms to `sums`.
INLINE void store_and_sum(result_values values, ulong j, uint lanes,
                          result_values* sums RESULT_PARAMETERS) {
  result_store(values, 0, j, lanes RESULT_ARGUMENTS);
  add_terms(sums, values, lanes);
}

#if RESULT_SUMS == 0

INLINE void merge_sums(result_values sums, local summand* shared, global const summand* partials,
                       uint groups RESULT_PARAMETERS) {}
INLINE void deliver_sums(result_values sums, local summand* shared,
                         global summand* partials RESULT_PARAMETERS) {}

#else

// Leaves the totals over all lanes and work-items in SHARED(n, 0), for the first item.
INLINE void sum_in_group(result_values sums, local summand* shared) {
  const uint item = get_local_id(0);
#ifdef SUB_GROUPS
  EACH_SUM(n) { leave_sub_group_total(n, sums.value[n], shared); }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (item == 0) {
    EACH_SUM(n) { SHARED(n, 0) = total_of_sub_groups(n, shared); }
  }
#else
  EACH_SUM(n) { SHARED(n, item) = combine_lanes(n, sums.value[n]); }
  for (uint partner = GROUP / 2; partner > 0; partner /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item < partner) {
      EACH_SUM(n) { SHARED(n, item) = combine_one(n, SHARED(n, item), SHARED(n, item + partner)); }
    }
  }
#endif
}

INLINE void finish_with(local const summand* shared RESULT_PARAMETERS) {
  result_values totals;
  EACH_SUM(n) { totals.value[n] = (RESULT)(SHARED(n, 0)); }
  result_finish_row(totals, 0 RESULT_ARGUMENTS);
}

#define PARTIAL(n, group, groups) partials[(n - (RESULT_COUNT - RESULT_SUMS)) * (groups) + (group)]
#define LOADS_IN_FLIGHT 16

// In one group: adds the shares of `groups` to `sums`, and finishes the row.
INLINE void merge_sums(result_values sums, local summand* shared,
                       volatile global const summand* partials, uint groups RESULT_PARAMETERS) {
  ROLLED for (uint first = get_local_id(0); first < groups; first += LOADS_IN_FLIGHT * GROUP) {
    result_values merged;
    EACH_SUM(n) {
      summand shares[LOADS_IN_FLIGHT], total = combine_one_nothing(n);
      UNROLLED for (uint k = 0; k < LOADS_IN_FLIGHT; ++k) {
        shares[k] = PARTIAL(n, min(first + k * GROUP, groups - 1), groups);
      }
      UNROLLED for (uint k = 0; k < LOADS_IN_FLIGHT; ++k) {
        total =
            combine_one(n, total, first + k * GROUP < groups ? shares[k] : combine_one_nothing(n));
      }
      merged.value[n] = (RESULT)(total);
    }
    add_terms(&sums, merged, 1);
  }
  sum_in_group(sums, shared);
  if (get_local_id(0) == 0) {
    finish_with(shared RESULT_ARGUMENTS);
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

// Hands on a group's totals: to `partials` or, without those, to the end of the row.
INLINE void deliver_sums(result_values sums, local summand* shared,
                         global summand* partials RESULT_PARAMETERS) {
  sum_in_group(sums, shared);
  if (get_local_id(0) == 0 && partials) {
    EACH_SUM(n) { PARTIAL(n, get_group_id(0), get_num_groups(0)) = SHARED(n, 0); }
  } else if (get_local_id(0) == 0) {
    finish_with(shared RESULT_ARGUMENTS);
  }
#if LAST_GROUP_MERGES
  if (partials && ends_last(shared)) {
    merge_sums(no_sums(), shared, partials, get_num_groups(0) RESULT_ARGUMENTS);
  }
#endif
}

#endif
)cl"
