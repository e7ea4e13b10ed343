R"cl(
// Copies a part of a matrix, with its rows reordered and its rows and columns scaled. One kernel
// with run-time choices spares the solvers a dozen programs.

// In the order of `dense::part`.
enum { WHOLE, LOWER, UPPER, UNIT_LOWER, HERMITIAN, IDENTITY, NOTHING };

// Runs a statement for each (y, x) of a square, with neighbours in memory on neighbouring
// work-items.
#define FOR_SQUARE(at, statement)                               \
  if (at.down <= at.across) {                                   \
    ROLLED_ON_GPU FOR_WARPS(x, 0, width) {                      \
      ROLLED_ON_GPU FOR_WARP_ITEMS(y, 0, height) { statement; } \
    }                                                           \
  } else {                                                      \
    ROLLED_ON_GPU FOR_WARPS(y, 0, height) {                     \
      ROLLED_ON_GPU FOR_WARP_ITEMS(x, 0, width) { statement; }  \
    }                                                           \
  }

INLINE bool is_taken(ulong part, ulong i, ulong j) {
  const bool is_lower = part == LOWER || part == UNIT_LOWER;
  return part == WHOLE || (part == UPPER && i <= j) || (is_lower && i >= j);
}

INLINE number element_of(ulong part, ulong i, ulong j, MATRIX(from), ARRAY(uint, order)) {
  if (part == HERMITIAN) {
    const number value = conjugate_if(i < j, AT(from, max(i, j), min(i, j)));
    return i == j ? from_real(real_part(value)) : value;
  }
  if (i == j && (part == IDENTITY || part == UNIT_LOWER)) {
    return ONE;
  }
  if (!is_taken(part, i, j)) {
    return ZERO;
  }
  return AT(from, order_data ? AT(order, i, 0) : i, j);
}

// A group takes a square of LEAF x LEAF through local memory, so that the two matrices may run
// different ways. `order`, the scales and the exponents may be null.
KERNEL copy_part(ulong rows, ulong cols, ulong part, MATRIX(to), MATRIX(from), ARRAY(uint, order),
                 MATRIX(row_scales), MATRIX(col_scales), ARRAY(int, row_exponents),
                 ARRAY(int, col_exponents)) {
  local number square[LEAF][LEAF + 1];
  const ulong squares_down = (rows + LEAF - 1) / LEAF;
  const ulong top = get_group_id(0) % squares_down * LEAF;
  const ulong left = get_group_id(0) / squares_down * LEAF;
  const int height = min(rows - top, (ulong)LEAF);
  const int width = min(cols - left, (ulong)LEAF);
  if (part == WHOLE && !order_data) {
    FOR_SQUARE(from_at, square[y][x] = AT(from, top + y, left + x))
  } else {
    FOR_SQUARE(from_at, square[y][x] = element_of(part, top + y, left + x, from_data, from_at,
                                                  order_data, order_at))
  }
  SYNC;
  ROLLED_ON_GPU FOR_WARPS(y, 0, ONLY_IF(row_scales_data != 0, height)) {
    ROLLED_ON_GPU FOR_WARP_ITEMS(x, 0, width) {
      square[y][x] = times(square[y][x], AT(row_scales, top + y, 0));
    }
  }
  ROLLED_ON_GPU FOR_WARPS(y, 0, ONLY_IF(col_scales_data != 0, height)) {
    ROLLED_ON_GPU FOR_WARP_ITEMS(x, 0, width) {
      square[y][x] = times(square[y][x], AT(col_scales, left + x, 0));
    }
  }
  const bool has_exponents = row_exponents_data != 0 || col_exponents_data != 0;
  ROLLED_ON_GPU FOR_WARPS(y, 0, ONLY_IF(has_exponents, height)) {
    const int of_row = row_exponents_data ? AT(row_exponents, top + y, 0) : 0;
    ROLLED_ON_GPU FOR_WARP_ITEMS(x, 0, width) {
      const int of_column = col_exponents_data ? AT(col_exponents, left + x, 0) : 0;
      square[y][x] = shifted(square[y][x], of_row + of_column);
    }
  }
  SYNC;
  FOR_SQUARE(to_at, AT(to, top + y, left + x) = square[y][x])
}
)cl"
