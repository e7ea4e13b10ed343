R"cl(
// Compressed rows times a dense matrix. A group takes a tile and a strip of columns, and is `width`
// work-items wide, so that they read neighbours in a row of the dense factor. Its lines of
// work-items take the tile's rows in turn or, if there is only one, its entries.

#define SUM_OF_TERMS(from, to) \
  sum_of_terms(from, to, step, columns, strip, dense_at.down, across, lanes BODY_ARGUMENTS)

INLINE BODY sum_of_terms(ulong first, ulong end, uint step, global const index* columns,
                         global const number* strip, ulong down, ulong across,
                         uint lanes BODY_PARAMETERS) {
  BODY total = (BODY)(0);
  _Pragma("unroll 4") for (ulong k = first; k < end; k += step) {
    total += TIMES(ENTRY(k), OF(BODY, load)(strip + columns[k] * down, across, lanes));
  }
  return total;
}

KERNEL sparse_times_matrix(ulong cols, ulong strips, ulong width_exponent,
                           global number* unused FACTORS RESULT_PARAMETERS) {
  local BODY shares[GROUP];
  const uint shift = width_exponent, width = 1u << shift, height = GROUP >> shift;
  const uint item = get_local_id(0), y = item >> shift;
  const tile own = tile_at(tiles, get_group_id(0) / strips);
  const ulong j = (((get_group_id(0) % strips) << shift) + (item & (width - 1))) * LANES;

  // The first piece of a split row stands for them all.
  const bool active = j < cols && own.first == starts[own.row], alone = own.rows <= 1;
  const uint lanes = min(cols - j, (ulong)LANES);
  const ulong across = UNIT_STRIDE ? 1 : dense_at.across;
  global const number* const strip = dense + dense_at.offset + j * across;

  BODY total = (BODY)(0);
  for (uint n = alone ? 0 : y; active && n < max(own.rows, 1u); n += height) {
    const ulong row = own.row + n, end = starts[row + 1];
    const uint step = alone ? height : 1;
    const ulong first = starts[row] + (alone ? y : 0);
    ADD_UP_ROW(total, SUM_OF_TERMS, first, end, PLAIN_TERMS * step)
    if (!alone) {
      result_store(result_compute(total, row, j, lanes RESULT_ARGUMENTS), row, j,
                   lanes RESULT_ARGUMENTS);
    }
  }

  shares[item] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (active && alone && y == 0) {
    for (uint line = 1; line < height; ++line) {
      total += shares[item + line * width];
    }
    result_store(result_compute(total, own.row, j, lanes RESULT_ARGUMENTS), own.row, j,
                 lanes RESULT_ARGUMENTS);
  }
}
)cl"
