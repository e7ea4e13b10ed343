R"cl(
// Element-wise work on a vector, with sums. A group takes `share` elements in a row.

#define STEP (GROUP * LANES)

KERNEL map_and_sum(ulong size, ulong share, global summand* partials RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  const ulong first = get_group_id(0) * share, end = min(first + share, size);
  ulong j = first + get_local_id(0) * LANES;

  // A store might alias a load, so all the loads come first, where they can be in flight together.
  while (j + (UNROLL - 1) * STEP + LANES <= end) {
    result_values run = no_sums();
    const ulong run_end = min(j + TERMS_IN_RUN * UNROLL * STEP, end);
    ROLLED for (; j + (UNROLL - 1) * STEP + LANES <= run_end; j += UNROLL * STEP) {
      result_values values[UNROLL];
      UNROLLED for (uint n = 0; n < UNROLL; ++n) {
        values[n] = result_compute(0, j + n * STEP, LANES RESULT_ARGUMENTS);
      }
      UNROLLED for (uint n = 0; n < UNROLL; ++n) {
        store_and_sum(values[n], j + n * STEP, LANES, &run RESULT_ARGUMENTS);
      }
    }
    add_terms(&sums, run, LANES);
  }
  ROLLED for (; j < end; j += STEP) {
    const uint lanes = min(end - j, (ulong)LANES);
    store_and_sum(result_compute(0, j, lanes RESULT_ARGUMENTS), j, lanes, &sums RESULT_ARGUMENTS);
  }
  deliver_sums(sums, shared, partials RESULT_ARGUMENTS);
}

KERNEL finish_sums(ulong groups, global const summand* partials RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  merge_sums(no_sums(), shared, partials, groups RESULT_ARGUMENTS);
}
)cl"
