R"cl(
// Convolution as the sum that defines it. The body is the signal. A work-item takes `run` elements
// of a row of the result, up to LANES at a time.

typedef struct {
  long rows, cols;
} extents;

// Element (row, col) of the full convolution.
INLINE NUMBER convolved(long row, long col, uint lanes, extents signal, extents weights,
                        global const STORED(NUMBER) * taps, window at BODY_PARAMETERS) {
  NUMBER sum = ZERO;
  for (long i = max(row - signal.rows + 1, 0L); i < min(row + 1, weights.rows); ++i) {
    for (long j = max(col - signal.cols + 1, 0L); j < min(col + 1, weights.cols); ++j) {
      sum += TIMES(body_compute(row - i, col - j, lanes BODY_ARGUMENTS).value[0],
                   taps[at.offset + i * at.down + j * at.across]);
    }
  }
  return sum;
}

KERNEL convolve(ulong rows, ulong cols, ulong run, ulong first_row, ulong first_col,
                ulong signal_rows, ulong signal_cols, ulong taps_rows, ulong taps_cols,
                global const STORED(NUMBER) * taps, window at BODY_PARAMETERS RESULT_PARAMETERS) {
  const extents signal = {signal_rows, signal_cols}, weights = {taps_rows, taps_cols};
  const ulong runs = (cols + run - 1) / run;
  const ulong i = rows == 1 ? 0 : get_global_id(0) / runs;
  const ulong start = (get_global_id(0) - i * runs) * run, end = min(start + run, cols);
  uint lanes = 1;
  for (ulong j = start; j < end && i < rows; j += lanes) {
    // Neighbours go together only where all taps meet the signal.
    const ulong col = first_col + j;
    const bool is_inside = LANES > 1 && col + 1 >= taps_cols && col < signal_cols;
    lanes = is_inside ? min(min(end - j, signal_cols - col), (ulong)LANES) : 1;
    const NUMBER sum =
        convolved(first_row + i, col, lanes, signal, weights, taps, at BODY_ARGUMENTS);
    result_store(result_compute(sum, i, j, lanes RESULT_ARGUMENTS), i, j, lanes RESULT_ARGUMENTS);
  }
}
)cl"
