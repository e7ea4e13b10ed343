R"cl(
// Element-wise work on a CPU. A work-item takes a tile, LANES elements at a time.

INLINE void map_lanes(ulong i, ulong j, uint lanes RESULT_PARAMETERS) {
  result_store(result_compute(i, j, lanes RESULT_ARGUMENTS), i, j, lanes RESULT_ARGUMENTS);
}

kernel void map(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols RESULT_PARAMETERS) {
  const ulong tiles_across = (cols + tile_cols - 1) / tile_cols;
  const ulong top = get_group_id(0) / tiles_across * tile_rows;
  const ulong left = get_group_id(0) % tiles_across * tile_cols;
  const ulong bottom = min(top + tile_rows, rows);
  const ulong right = min(left + tile_cols, cols);

  for (ulong i = top; i < bottom; ++i) {
    ulong j = left;
    for (; j + LANES <= right; j += LANES) {
      map_lanes(i, j, LANES RESULT_ARGUMENTS);
    }
    if (LANES > 1 && j < right) {
      map_lanes(i, j, right - j RESULT_ARGUMENTS);
    }
  }
}
)cl"
