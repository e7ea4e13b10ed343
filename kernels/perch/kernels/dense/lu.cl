R"cl(
// The panel of an LU factorization, and its exchanges of rows. The matrix is row-major.

// A CPU does not foresee the steps between a panel's rows.
INLINE void prefetch_row(global const number* row) {
#if ON_CPU && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
  UNROLLED for (int byte = 0; byte <= LEAF * sizeof(number); byte += 64) {
    __builtin_prefetch((const void*)((size_t)row + byte), 1, 2);
  }
#endif
}

// Each group has one tile. It posts its best row for a column, and all then pick the same of those.
// `pivots` gets the row, counted from the panel's first, that was exchanged with each.
KERNEL lu_panel(PANEL_PARAMETERS, ulong pivoting, MATRIX(a), ARRAY(uint, pivots)) {
  DECLARE_TILE;
  local number pivot_row[LEAF];
  local candidate spare[GROUP];
  const int top = get_group_id(0) * tile_rows, height = min(rows - top, tile_rows);
  const bool leading = ITEM < WARP;

  UNROLLED_ON_GPU(4) FOR_WARPS(r, 0, height) {
    global const number* const row = &AT(a, top + r, 0);
    prefetch_row(row + 16 * a_at.down);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, cols) { tile[k * pitch + r] = row[k]; }
  }

  ROLLED_ON_GPU for (int step = first_step; step < end_step; ++step) {
    MEET_BEFORE(step);
    const int j = max(step - 1, 0), below = max(step - top, 0), updated = step > 0 ? height : 0;
    global const partial* const posted = PARTIALS(j);
    candidate best = NO_CANDIDATE;
    ROLLED_ON_GPU FOR_WARP_ITEMS(group, 0, leading && step > 0 ? GROUPS : 0) {
      best = better(best, posted[group].best);
    }
    best = best_of_warp(best, spare);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, leading && step > 0 ? cols : 0) {
      const number chosen = posted[best.row / (int)tile_rows].row[k],
                   displaced = posted[GROUPS].row[k];
      if (best.row >= top && best.row < top + height) {
        tile[k * pitch + best.row - top] = displaced;
      }
      if (top == 0) {
        tile[k * pitch + j] = chosen;
      }
      if (top == 0 && k == 0) {
        AT(pivots, j, 0) = best.row;
      }
      pivot_row[k] = chosen;
    }
    SYNC;

    TILE_SPACE number* const column = tile + j * pitch;
    const number pivot = step > 0 && rough_size(pivot_row[j]) != 0 ? pivot_row[j] : ONE;
    STREAMING FOR_ITEMS(r, below, updated) { column[r] = over(column[r], pivot); }
    SYNC;
    subtract_multiples(tile, pitch, below, height, j, step > 0 ? cols : 0, pivot_row);

    candidate own = NO_CANDIDATE;
    const bool searches = leading && step < cols;
    const int eligible_end = pivoting ? height : step + 1 - top;
    ROLLED_ON_GPU FOR_WARP_ITEMS(r, below, searches ? eligible_end : 0) {
      const candidate next = candidate_at(tile[step * pitch + r], top + r);
      own = next.size > own.size ? next : own;
    }
    own = best_of_warp(own, spare);
    global partial* const posting = PARTIALS(step);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, leading && own.size >= 0 ? cols : 0) {
      posting[get_group_id(0)].row[k] = tile[k * pitch + own.row - top];
      if (top == 0) {
        posting[GROUPS].row[k] = tile[k * pitch + step];
      }
    }
    if (ITEM == 0) {
      posting[get_group_id(0)].best = own;
    }
  }

  ROLLED_ON_GPU FOR_WARPS(r, 0, height) {
    global number* const row = &AT(a, top + r, 0);
    prefetch_row(row + 16 * a_at.down);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, cols) { row[k] = tile[k * pitch + r]; }
  }
}

// Where `row` is once the rows `a` and `b` have changed places.
INLINE int exchanged(int row, int a, int b) {
  if (row == a) {
    return b;
  }
  return row == b ? a : row;
}

// Makes a panel's `count` exchanges in all columns of `a` but the panel's own, from `skipped` on.
// A group takes `width` columns.
KERNEL exchange_rows(ulong count, ulong skipped, ulong cols, ulong width, MATRIX(a),
                     ARRAY(uint, pivots)) {
  const ulong left = get_group_id(0) * width, right = min(left + width, cols);
#if GROUP == 1
  for (int j = 0; j < count; ++j) {
    global number* const upper = &AT(a, j, 0);
    global number* const lower = &AT(a, AT(pivots, j, 0), 0);
    for (int side = 0; side < 2 && upper != lower; ++side) {
      const ulong end = side == 0 ? min(right, skipped) : right;
      for (ulong k = side == 0 ? left : max(left, skipped + count); k < end; ++k) {
        const number held = upper[k];
        upper[k] = lower[k];
        lower[k] = held;
      }
    }
  }
#else
  // Exchanges in turn would each wait for memory. Instead, every row that they touch is traced
  // back to its origin, and all are loaded at once.
  local int targets[2 * LEAF], origins[2 * LEAF];
  ROLLED_ON_GPU FOR_ITEMS(n, 0, 2 * count) {
    targets[n] = n < count ? n : AT(pivots, n - count, 0);
  }
  SYNC;
  ROLLED_ON_GPU FOR_ITEMS(n, 0, 2 * count) {
    int row = targets[n];
    ROLLED_ON_GPU for (int j = count - 1; j >= 0; --j) {
      row = exchanged(row, j, targets[count + j]);
    }
    origins[n] = row;
  }
  SYNC;

  const ulong k = left + ITEM % WARP;
  const int moves = k < right && (k < skipped || k >= skipped + count) ? 2 * count : 0;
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
