R"cl(
// Sliced ELLPACK times a vector. A work-item takes LANES rows of a slice, line by line.
//
// A slice starts at line starts[2 * s] of the entries, and at starts[2 * s + 1] in `columns`. There
// a line has a column for each row, or NONE. If the lines lie along diagonals, it has only the
// first row's column and a mask of the rows that have an entry.

#define SLICE 32
#define NONE UINT_MAX

// Padding meets zeros, so that it cannot pick up an infinity or NaN.
#define FACTORS_AT(factors, present, column)                 \
  union {                                                    \
    BODY all;                                                \
    number each[LANES];                                      \
  } factors;                                                 \
  UNROLLED for (uint n = 0; n < LANES; ++n) {                \
    factors.each[n] = present ? DENSE(column) : (number)(0); \
  }

#define LINE_ENTRIES(line) ENTRIES_ONCE((ulong)(line) * SLICE + lane)

#define SUM_OF_LINES(from, to) \
  sum_of_lines(from, to, start, size, row % SLICE, columns, dense, dense_at BODY_ARGUMENTS)

INLINE BODY sum_of_lines(uint first, uint end, uint2 start, uint2 size, uint lane,
                         global const uint* columns, global const number* dense,
                         window dense_at BODY_PARAMETERS) {
  BODY total = (BODY)(0);
  if (size.y == 2 * size.x) {
    _Pragma("unroll 8") for (uint line = first; line < end; ++line) {
      const uint2 diagonal = ((global const uint2*)(columns + start.y))[line];
      const uint column = diagonal.x + lane, mask = diagonal.y >> lane;
      const BODY entries = LINE_ENTRIES(start.x + line);
      if (LANES > 1 && diagonal.y == UINT_MAX) {
        total += TIMES(entries, OF(BODY, load)(&DENSE(column), DENSE_STRIDE, LANES));
      } else {
        FACTORS_AT(factors, mask >> n & 1, column + n)
        total += TIMES(entries, factors.all);
      }
    }
  } else {
    _Pragma("unroll 4") for (uint line = first; line < end; ++line) {
      global const uint* const own = columns + start.y + line * SLICE + lane;
      const BODY entries = LINE_ENTRIES(start.x + line);
      FACTORS_AT(factors, own[n] != NONE, own[n])
      total += TIMES(entries, factors.all);
    }
  }
  return total;
}

INLINE BODY multiply_rows(ulong row, global const uint* starts, global const uint* columns,
                          global const number* dense, window dense_at BODY_PARAMETERS) {
  global const uint2* const slice = (global const uint2*)starts + row / SLICE;
  const uint2 start = slice[0], size = slice[1] - start;
  BODY total;
  ADD_UP_ROW(total, SUM_OF_LINES, 0, size.x, PLAIN_TERMS)
  return total;
}

// The groups take `share` rows at a time, in turns.
KERNEL sparse_slices(ulong rows, ulong share, global number* scratch FACTORS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  for (ulong first = get_group_id(0) * share; first < rows; first += get_num_groups(0) * share) {
    const ulong end = min(first + share, rows);
    for (ulong row = first + get_local_id(0) * LANES; row < end; row += GROUP * LANES) {
      const BODY total = multiply_rows(row, starts, columns, dense, dense_at BODY_ARGUMENTS);
      if (row + LANES <= end) {
        store_and_sum(result_compute(total, 0, row, LANES RESULT_ARGUMENTS), row, LANES,
                      &sums RESULT_ARGUMENTS);
      } else {
        store_and_sum(result_compute(total, 0, row, end - row RESULT_ARGUMENTS), row, end - row,
                      &sums RESULT_ARGUMENTS);
      }
    }
  }
  deliver_sums(sums, shared, scratch RESULT_ARGUMENTS);
}
)cl"
