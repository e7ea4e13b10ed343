R"cl(
// Running sums. A group takes one chunk, and each of its work-items RUN elements at a time. On a
// CPU the group is a single work-item.

INLINE BODY value_at(ulong j BODY_PARAMETERS) {
  return body_compute(0, j, 1 BODY_ARGUMENTS).value[0];
}

// The sum of `own` over the work-items before this one. `total` gets the sum over them all.
INLINE BODY sum_before(local BODY* sums, BODY own, BODY* total) {
#if GROUP == 1
  *total = own;
  return ZERO;
#else
  const uint item = get_local_id(0);
  for (uint reach = 1; reach <= GROUP; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    own += item >= reach ? sums[item - reach] : ZERO;
  }
  *total = sums[GROUP - 1];
  return item > 0 ? sums[item - 1] : ZERO;
#endif
}

KERNEL scan_totals(ulong size, ulong chunk, global BODY* totals BODY_PARAMETERS RESULT_PARAMETERS) {
  local BODY sums[GROUP];
  const ulong start = get_group_id(0) * chunk, end = min(start + chunk, size);
  BODY own = ZERO, total;
  for (ulong first = start + get_local_id(0); first < end; first += GROUP * RUN) {
    BODY run = ZERO;
    for (uint n = 0; n < RUN; ++n) {
      run += first + n * GROUP < end ? value_at(first + n * GROUP BODY_ARGUMENTS) : ZERO;
    }
    own += run;
  }
  sum_before(sums, own, &total);
  if (get_local_id(0) == 0) {
    totals[get_group_id(0)] = total;
  }
}

KERNEL scan(ulong size, ulong chunk, global const BODY* totals BODY_PARAMETERS RESULT_PARAMETERS) {
  local BODY sums[GROUP];
  BODY earlier = ZERO, earlier_chunks, carried = ZERO;
  for (uint n = get_local_id(0); n < get_group_id(0); n += GROUP) {
    earlier += totals[n];
  }
  sum_before(sums, earlier, &earlier_chunks);

  const ulong start = get_group_id(0) * chunk, end = min(start + chunk, size);
  for (ulong round_start = start; round_start < end; round_start += GROUP * RUN) {
    const ulong first = round_start + get_local_id(0) * RUN;
    BODY running[RUN + 1], round_total;
    running[0] = ZERO;
    for (uint n = 0; n < RUN; ++n) {
      running[n + 1] = running[n] + (first + n < end ? value_at(first + n BODY_ARGUMENTS) : ZERO);
    }
    const BODY before = carried + sum_before(sums, running[RUN], &round_total);
    for (uint n = 0; n < RUN; ++n) {
      if (first + n < end) {
        const BODY sum = earlier_chunks + (BODY)(before + running[EXCLUSIVE ? n : n + 1]);
        result_store(result_compute(sum, 0, first + n, 1 RESULT_ARGUMENTS), 0, first + n,
                     1 RESULT_ARGUMENTS);
      }
    }
    carried += round_total;
  }
}
)cl"
