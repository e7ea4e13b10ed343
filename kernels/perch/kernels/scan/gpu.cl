R"cl(
// Running sums on a GPU, along the rows or DOWNWARDS. A group takes one chunk of some lines, with
// WORKERS work-items for each. A worker takes RUN elements at a time.

#define LINES (GROUP / WORKERS)
#define ITEM ((uint)get_local_id(0))

// Neighbouring work-items take neighbours in memory.
#if DOWNWARDS
#define WORKER (ITEM / LINES)
#define NEXT_WORKER LINES
#define LINE_IN_GROUP (ITEM % LINES)
#define AT(position) position, own.line
#define TOTAL(number) totals[(own.line / LINES * chunks + (number)) * LINES + LINE_IN_GROUP]
#else
#define WORKER (ITEM % WORKERS)
#define NEXT_WORKER 1
#define LINE_IN_GROUP (ITEM / WORKERS)
#define AT(position) own.line, position
#define TOTAL(number) totals[own.line * chunks + (number)]
#endif

typedef struct {
  ulong line, start, end;
  ulong own_end;  // Which is `start` for a line that does not exist.
  uint number;    // Of the chunk.
} share;

INLINE share own_share(ulong lines, ulong length, ulong chunk, uint chunks) {
  const uint band = (uint)get_group_id(0) / chunks, number = (uint)get_group_id(0) % chunks;
  const ulong line = (ulong)band * LINES + LINE_IN_GROUP;
  const ulong start = number * chunk, end = min(start + chunk, length);
  const share own = {line, start, end, line < lines ? end : start, number};
  return own;
}

INLINE BODY value_at(share own, ulong position BODY_PARAMETERS) {
  return position < own.own_end ? body_compute(AT(position), 1 BODY_ARGUMENTS).value[0] : ZERO;
}

// The sum of `own` over the line's workers before this one. `total` gets the sum over them all.
INLINE BODY sum_before(local BODY* sums, BODY own, BODY* total) {
#if WORKERS == 1
  *total = own;
  return ZERO;
#else
  // The two halves of `sums` take turns, which spares each round a second barrier.
  uint in_use = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[ITEM] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint reach = 1; reach < WORKERS; reach *= 4) {
    UNROLLED for (uint back = reach; back < 4 * reach && back < WORKERS; back += reach) {
      own += WORKER >= back ? sums[in_use + ITEM - back * NEXT_WORKER] : ZERO;
    }
    in_use = GROUP - in_use;
    sums[in_use + ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *total = sums[in_use + ITEM + (WORKERS - 1 - WORKER) * NEXT_WORKER];
  return WORKER > 0 ? sums[in_use + ITEM - NEXT_WORKER] : ZERO;
#endif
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
