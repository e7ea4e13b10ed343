R"cl(
// Running sums on a CPU, along the rows or DOWNWARDS. A work-item takes one chunk of a band of
// lines, LANES elements of a row at a time.

// A few columns that lie together in memory count as one row, in which each sum takes every
// PERIOD-th element. A step then takes whole periods.
#define STEP (LANES / PERIOD * PERIOD)

// Of the last step in a row. LAST_LANES is zero unless the program is for one length of row.
#define LANES_BEFORE(end) (LAST_LANES > 0 ? LAST_LANES : (end) % STEP)

// A sum in two parts, so that its error does not grow with its length. Terms go to `recent`.
typedef struct {
  BODY settled, recent;
} running_sum;

// After every RUN terms. What rounding loses stays behind.
INLINE running_sum settled(running_sum sum) {
  const BODY total = sum.settled + sum.recent;
  const BODY lost = ROUNDING_ERROR(sum.settled, sum.recent, total);
  const running_sum made = {total, REGAINED(BODY, lost)};
  return made;
}

INLINE running_sum sum_of(global const BODY* totals, ulong count) {
  running_sum sum = {ZERO, ZERO};
  for (ulong n = 0; n < count; ++n) {
    sum.recent += totals[n];
    sum = settled(sum);
  }
  return sum;
}

INLINE void store_sums(BODY sums, ulong i, ulong j, uint lanes RESULT_PARAMETERS) {
  result_store(result_compute(sums, i, j, lanes RESULT_ARGUMENTS), i, j, lanes RESULT_ARGUMENTS);
}

#if DOWNWARDS

INLINE running_sum go_down(running_sum sum, ulong top, ulong bottom, ulong j, uint lanes, lead by,
                           const bool stores BODY_PARAMETERS RESULT_PARAMETERS) {
  ROLLED for (ulong i = top; i < bottom; ++i) {
    read_ahead(i, j, by BODY_ARGUMENTS);
    const BODY before = sum.recent;
    sum.recent += body_compute(i, j, lanes BODY_ARGUMENTS).value[0];
    if (stores) {
      store_sums(sum.settled + (EXCLUSIVE ? before : sum.recent), i, j, lanes RESULT_ARGUMENTS);
    }
  }
  return settled(sum);
}

// Each LANES columns have a total for each chunk. A band has at most STRIP of those.
INLINE void scan_tile(ulong left, ulong right, ulong start, ulong end, ulong number, ulong chunks,
                      global BODY* totals, const bool stores BODY_PARAMETERS RESULT_PARAMETERS) {
  const lead by = lead_for(end - start, right - left, RUN);
  running_sum sums[STRIP];
  const uint count = (right - left + LANES - 1) / LANES, whole = (right - left) / LANES;
  for (uint n = 0; n < count; ++n) {
    sums[n] = sum_of(totals + (left / LANES + n) * chunks, stores ? number : 0);
  }
  for (ulong top = start; top < end; top += RUN) {
    const ulong bottom = min(top + RUN, end);
    for (uint n = 0; n < whole; ++n) {
      sums[n] = go_down(sums[n], top, bottom, left + n * LANES, LANES, by,
                        stores BODY_ARGUMENTS RESULT_ARGUMENTS);
    }
    if (whole < count) {
      sums[whole] = go_down(sums[whole], top, bottom, left + whole * LANES, LANES_BEFORE(right), by,
                            stores BODY_ARGUMENTS RESULT_ARGUMENTS);
    }
  }
  for (uint n = 0; n < count && !stores; ++n) {
    totals[(left / LANES + n) * chunks + number] = sums[n].settled;
  }
}

#else

typedef union {
  BODY all;
  OF(BODY, one) each[LANES];
} by_lane;

// With positive zeros this would be an expansion, for which AMD's cores wait on an unrelated
// result.
INLINE BODY moved_up(BODY value, const uint by) {
  by_lane from = {value}, to = {-ZERO};
  UNROLLED for (uint n = 0; n < LANES; ++n) {
    to.each[n] = n >= by ? from.each[n - by] : to.each[n];
  }
  return to.all;
}

// Gives each lane the last of its own sum.
INLINE BODY last_lanes(BODY value) {
  by_lane from = {value}, to;
  UNROLLED for (uint n = 0; n < LANES; ++n) { to.each[n] = from.each[STEP - PERIOD + n % PERIOD]; }
  return to.all;
}

// The running sums within one vector.
INLINE BODY sums_in_lanes(BODY value) {
  UNROLLED for (uint by = PERIOD; by < STEP; by *= 2) { value += moved_up(value, by); }
  return value;
}

// Without stores, each lane keeps a sum of its own.
INLINE running_sum go_along(running_sum sum, ulong i, ulong j, uint lanes, lead by,
                            const bool stores BODY_PARAMETERS RESULT_PARAMETERS) {
  read_ahead(i, j, by BODY_ARGUMENTS);
  BODY terms = body_compute(i, j, lanes BODY_ARGUMENTS).value[0];
  if (stores) {
    const BODY sums = sums_in_lanes(terms);
    const BODY recent = sum.recent + (EXCLUSIVE ? moved_up(sums, PERIOD) : sums);
    store_sums(sum.settled + recent, i, j, lanes RESULT_ARGUMENTS);
    terms = last_lanes(sums);
  }
  sum.recent += terms;
  return sum;
}

// Only a row's last chunk can end within a vector, and nothing reads that one's total.
INLINE void scan_tile(ulong top, ulong bottom, ulong start, ulong end, ulong number, ulong chunks,
                      global BODY* totals, const bool stores BODY_PARAMETERS RESULT_PARAMETERS) {
  const lead by = lead_for(bottom - top, end - start, 1);
  for (ulong i = top; i < bottom; ++i) {
    running_sum sum = sum_of(totals + i * chunks, stores ? number : 0);
    ulong j = start;
    for (uint done = 1; j + STEP <= end; j += STEP, ++done) {
      sum = go_along(sum, i, j, STEP, by, stores BODY_ARGUMENTS RESULT_ARGUMENTS);
      if (done % RUN == 0) {
        sum = settled(sum);
      }
    }
    if (!stores) {
      totals[i * chunks + number] = last_lanes(sums_in_lanes(sum.settled + sum.recent));
    } else if (LANES > 1 && j < end) {
      go_along(sum, i, j, LANES_BEFORE(end), by, true BODY_ARGUMENTS RESULT_ARGUMENTS);
    }
  }
}

#endif

INLINE void scan_own_tile(ulong lines, ulong length, ulong band, ulong chunk, ulong chunks,
                          global BODY* totals,
                          const bool stores BODY_PARAMETERS RESULT_PARAMETERS) {
  const ulong first = get_group_id(0) / chunks * band, number = get_group_id(0) % chunks;
  if (stores || number + 1 < chunks) {
    scan_tile(first, min(first + band, lines), number * chunk, min((number + 1) * chunk, length),
              number, chunks, totals, stores BODY_ARGUMENTS RESULT_ARGUMENTS);
  }
}

kernel void scan_totals(ulong lines, ulong length, ulong band, ulong chunk, ulong chunks,
                        global BODY* totals BODY_PARAMETERS RESULT_PARAMETERS) {
  scan_own_tile(lines, length, band, chunk, chunks, totals, false BODY_ARGUMENTS RESULT_ARGUMENTS);
}

kernel void scan(ulong lines, ulong length, ulong band, ulong chunk, ulong chunks,
                 global BODY* totals BODY_PARAMETERS RESULT_PARAMETERS) {
  scan_own_tile(lines, length, band, chunk, chunks, totals, true BODY_ARGUMENTS RESULT_ARGUMENTS);
}
)cl"
