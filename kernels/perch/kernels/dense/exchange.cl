R"cl(
// The exchanges of rows that the panel of an LU factorization asks for. The matrix is row-major.

// Where `row` is once the rows `a` and `b` have changed places.
INLINE int exchanged(int row, int a, int b) {
  if (row == a) {
    return b;
  }
  return row == b ? a : row;
}

// From where `row` has come, by `count` exchanges.
INLINE int origin_of(int row, int count, local const int* exchanges) {
  UNROLLED_ON_GPU(8) for (int j = count - 1; j >= 0; --j) { row = exchanged(row, j, exchanges[j]); }
  return row;
}

INLINE void swap_elements(global number* x, global number* y, ulong from, ulong end) {
  for (ulong k = from; k < end; ++k) {
    const number held = x[k];
    x[k] = y[k];
    y[k] = held;
  }
}

// Makes a panel's `count` exchanges in all columns of `a` but the panel's own, from `skipped` on.
// A group takes `width` columns.
KERNEL exchange_rows(ulong count, ulong skipped, ulong cols, ulong width, MATRIX(a),
                     ARRAY(uint, exchanges)) {
  const ulong left = get_group_id(0) * width;
  const ulong right = min(left + width, cols);
#if GROUP == 1
  for (int j = 0; j < count; ++j) {
    global number* const upper = &AT(a, j, 0);
    global number* const lower = &AT(a, AT(exchanges, j, 0), 0);
    if (upper != lower) {
      swap_elements(upper, lower, left, min(right, skipped));
      swap_elements(upper, lower, max(left, skipped + count), right);
    }
  }
#else
  // Exchanges in turn would each wait for memory. Instead, every row that they touch is traced
  // back to its origin, and all are loaded at once.
  local int targets[2 * LEAF], origins[2 * LEAF];
  ROLLED_ON_GPU FOR_ITEMS(n, 0, 2 * count) {
    targets[n] = n < count ? n : AT(exchanges, n - count, 0);
  }
  SYNC;
  ROLLED_ON_GPU FOR_ITEMS(n, 0, 2 * count) {
    origins[n] = origin_of(targets[n], count, targets + count);
  }
  SYNC;

  const ulong k = left + ITEM % WARP;
  const bool in_panel = k >= skipped && k < skipped + count;
  const int moves = ONLY_IF(k < right && !in_panel, 2 * count);
  number held[2 * LEAF / WARPS];
  UNROLLED for (int turn = 0; turn < 2 * LEAF / WARPS; ++turn) {
    const int n = turn * WARPS + ITEM / WARP;
    held[turn] = n < moves ? AT(a, origins[n], k) : ZERO;
  }
  SYNC;
  UNROLLED for (int turn = 0; turn < 2 * LEAF / WARPS; ++turn) {
    const int n = turn * WARPS + ITEM / WARP;
    if (n < moves) {
      AT(a, targets[n], k) = held[turn];
    }
  }
#endif
}
)cl"
