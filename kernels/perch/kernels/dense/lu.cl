R"cl(
// The panel of an LU factorization, in tiles. The matrix is row-major.

// A CPU does not foresee the steps between a panel's rows.
INLINE void prefetch_row(global const number* row) {
#if ON_CPU
  UNROLLED for (int byte = 0; byte <= LEAF * sizeof(number); byte += 64) {
    PREFETCH((size_t)row + byte);
  }
#endif
}

// The tile of one group, which has the panel's rows from `top` on.
typedef struct {
  TILE_SPACE number* data;
  int pitch, top, height;
} lu_tile;

#define IN_TILE(t, r, k) (t).data[(k) * (t).pitch + (r)]

// One warp picks the best of the posted rows, and exchanges it with row j, as far as either is in
// this tile. Every group picks the same, and keeps a copy in `pivot_row`.
INLINE void take_pivot(bool active, lu_tile t, int tile_rows, int j, int cols,
                       global const partial* posted, global uint* exchange, local number* pivot_row,
                       local candidate* spare) {
  candidate best = NO_CANDIDATE;
  ROLLED_ON_GPU FOR_WARP_ITEMS(group, 0, ONLY_IF(active, GROUPS)) {
    best = better(best, posted[group].best);
  }
  best = best_of_warp(best, spare);

  const bool has_best = best.row >= t.top && best.row < t.top + t.height;
  const bool has_diagonal = t.top == 0;
  ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, ONLY_IF(active, cols)) {
    const number chosen = posted[best.row / tile_rows].row[k];
    const number displaced = posted[GROUPS].row[k];
    if (has_best) {
      IN_TILE(t, best.row - t.top, k) = displaced;
    }
    if (has_diagonal) {
      IN_TILE(t, j, k) = chosen;
    }
    if (has_diagonal && k == 0) {
      *exchange = best.row;
    }
    pivot_row[k] = chosen;
  }
}

// One warp finds the best pivot for column j among the tile's rows from `from` up to `end`. It
// posts that row, and row j too if the tile has it.
INLINE void post_candidate(bool active, lu_tile t, int j, int from, int end, int cols,
                           global partial* posting, local candidate* spare) {
  candidate own = NO_CANDIDATE;
  ROLLED_ON_GPU FOR_WARP_ITEMS(r, from, ONLY_IF(active, end)) {
    const candidate next = candidate_at(IN_TILE(t, r, j), t.top + r);
    own = next.size > own.size ? next : own;
  }
  own = best_of_warp(own, spare);

  const bool found = own.size >= 0;
  ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, ONLY_IF(active && found, cols)) {
    posting[get_group_id(0)].row[k] = IN_TILE(t, own.row - t.top, k);
    if (t.top == 0) {
      posting[GROUPS].row[k] = IN_TILE(t, j, k);
    }
  }
  if (ITEM == 0) {
    posting[get_group_id(0)].best = own;
  }
}

// Each group has one tile. It posts its best row for a column, and all then pick the same of those.
// `exchanges` gets the row, counted from the panel's first, that was exchanged with each.
KERNEL lu_panel(PANEL_PARAMETERS, ulong pivoting, MATRIX(a), ARRAY(uint, exchanges)) {
  DECLARE_TILE;
  local number pivot_row[LEAF];
  local candidate spare[GROUP];
  const int top = get_group_id(0) * tile_rows;
  const int height = min(rows - top, tile_rows);
  const lu_tile own = {tile, pitch, top, height};
  const bool in_first_warp = ITEM < WARP;

  UNROLLED_ON_GPU(4) FOR_WARPS(r, 0, height) {
    global const number* const row = &AT(a, top + r, 0);
    prefetch_row(row + 16 * a_at.down);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, cols) { IN_TILE(own, r, k) = row[k]; }
  }

  ROLLED_ON_GPU for (int step = first_step; step < end_step; ++step) {
    GRID_BARRIER_BEFORE(step);
    const bool eliminates = step > 0;
    const int j = max(step - 1, 0);
    const int below = max(step - top, 0);  // The tile's first row under the pivot.
    take_pivot(in_first_warp && eliminates, own, tile_rows, j, cols, PARTIALS(j),
               &AT(exchanges, j, 0), pivot_row, spare);
    SYNC;

    TILE_SPACE number* const column = &IN_TILE(own, 0, j);
    const bool has_pivot = eliminates && rough_size(pivot_row[j]) != 0;
    const number pivot = has_pivot ? pivot_row[j] : ONE;
    STREAMING FOR_ITEMS(r, below, ONLY_IF(eliminates, height)) {
      column[r] = over(column[r], pivot);
    }
    SYNC;
    subtract_multiples(tile, pitch, below, height, j, ONLY_IF(eliminates, cols), pivot_row);

    const int eligible_end = pivoting ? height : step + 1 - top;
    post_candidate(in_first_warp && step < cols, own, step, below, eligible_end, cols,
                   PARTIALS(step), spare);
  }

  ROLLED_ON_GPU FOR_WARPS(r, 0, height) {
    global number* const row = &AT(a, top + r, 0);
    prefetch_row(row + 16 * a_at.down);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, 0, cols) { row[k] = IN_TILE(own, r, k); }
  }
}
)cl"
