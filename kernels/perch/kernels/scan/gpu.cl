R"cl(
// Running sums on a GPU, by groups that go along their chunks round by round. If a line has
// several, their totals take a pass of their own.

#if DOWNWARDS
#define TOTAL(number) totals[(own.line / LINES * chunks + (number)) * LINES + LINE_IN_GROUP]
#else
#define TOTAL(number) totals[own.line * chunks + (number)]
#endif

INLINE share own_share(ulong lines, ulong length, ulong chunk, uint chunks) {
  const uint group = get_group_id(0);
  return share_of(group / chunks, group % chunks, lines, length, chunk);
}

// `totals` has room for every line of every group.
KERNEL scan_totals(ulong lines, ulong length, ulong band, ulong chunk, ulong chunks,
                   global BODY* totals BODY_PARAMETERS RESULT_PARAMETERS) {
  local BODY sums[2 * GROUP];
  const share own = own_share(lines, length, chunk, chunks);
  BODY sum = ZERO, total;
  for (ulong first = own.start + WORKER; first < own.own_end; first += WORKERS * RUN) {
    BODY run = ZERO;
    for (uint n = 0; n < RUN; ++n) {
      run += value_at(own, first + n * WORKERS BODY_ARGUMENTS);
    }
    sum += run;
  }
  sum_before(sums, sum, &total);
  if (WORKER == 0) {
    TOTAL(own.number) = total;
  }
}

KERNEL scan(ulong lines, ulong length, ulong band, ulong chunk, ulong chunks,
            global const BODY* totals BODY_PARAMETERS RESULT_PARAMETERS) {
  local BODY sums[2 * GROUP];
  const share own = own_share(lines, length, chunk, chunks);
  BODY earlier = ZERO, earlier_chunks, carried = ZERO;
  for (uint n = WORKER; n < own.number; n += WORKERS) {
    earlier += TOTAL(n);
  }
  sum_before(sums, earlier, &earlier_chunks);

  for (ulong round_start = own.start; round_start < own.end; round_start += WORKERS * RUN) {
    const ulong first = round_start + WORKER * RUN;
    BODY running[RUN + 1], round_total;
    running[0] = ZERO;
    for (uint n = 0; n < RUN; ++n) {
      running[n + 1] = running[n] + value_at(own, first + n BODY_ARGUMENTS);
    }
    const BODY before = carried + sum_before(sums, running[RUN], &round_total);
    for (uint n = 0; n < RUN; ++n) {
      if (first + n < own.own_end) {
        const BODY sum = earlier_chunks + (BODY)(before + running[EXCLUSIVE ? n : n + 1]);
        result_store(result_compute(sum, AT(first + n), 1 RESULT_ARGUMENTS), AT(first + n),
                     1 RESULT_ARGUMENTS);
      }
    }
    carried += round_total;
  }
}
)cl"
