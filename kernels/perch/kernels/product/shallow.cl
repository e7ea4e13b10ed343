R"cl(
// A product of so little DEPTH that memory limits it, as of many points and a rotation. A work-item
// keeps LANES columns of the right factor in registers, and goes down its tile with them.

#define AHEAD 256  // The lines by which a CPU prefetches the long factor.

INLINE void multiply_columns(factor left, factor right, ulong top, ulong bottom, ulong j,
                             uint lanes RESULT_PARAMETERS) {
  FACTOR lines[DEPTH];
  UNROLLED for (uint k = 0; k < DEPTH; ++k) {
    lines[k] = OF(FACTOR, load)(advanced(right, j, k).data, right.side_stride, lanes);
    PREFETCH(advanced(right, j + AHEAD, k).data);
  }
  ROLLED for (ulong i = top; i < bottom; ++i) {
    if (bottom > AHEAD) {
      PREFETCH(advanced(left, i + AHEAD, 0).data);
    }
    FACTOR sums = (FACTOR)(0);
    UNROLLED for (uint k = 0; k < DEPTH; ++k) { sums += element_at(left, i, k) * lines[k]; }
    result_store(result_compute(sums, i, j, lanes RESULT_ARGUMENTS), i, j, lanes RESULT_ARGUMENTS);
  }
}

KERNEL product_shallow(ulong tile_rows, ulong tile_cols, ulong tiles_across,
                       PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  const factor left = LEFT_FACTOR(0, false), right = RIGHT_FACTOR(0, RIGHT_UNIT);
  const uint down = (uint)get_group_id(0) / (uint)tiles_across;
  const uint across = (uint)get_group_id(0) - down * (uint)tiles_across;
  const ulong top = down * tile_rows, bottom = min(top + tile_rows, rows);
  const ulong end = min((across + 1) * tile_cols, cols);
  ulong j = across * tile_cols + get_local_id(0) * LANES;
  ROLLED for (; j + LANES <= end; j += GROUP * LANES) {
    multiply_columns(left, right, top, bottom, j, LANES RESULT_ARGUMENTS);
  }
  if (LANES > 1 && j < end) {
    multiply_columns(left, right, top, bottom, j, end - j RESULT_ARGUMENTS);
  }
}
)cl"
