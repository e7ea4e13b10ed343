R"cl(
// Rows of the Cholesky factor U, on a GPU. Those of earlier launches' blocks have been subtracted.
//
// A group takes a tile of LEAF x LEAF, and subtracts the products of the tiles above as soon as
// those are finished. It also repeats the last product and the factorization of the tile on its
// row's diagonal, so that it waits for nothing in its own row. A group in the row before has
// prepared that corner.
//
// Tasks are handed out row by row, so a group waits only for those that have started. If each
// launch has the tasks of one row, none waits at all.

#define OWN_ROWS (LEAF / WARPS)
#define STAGE (128 / (int)sizeof(number))
#define FOR_OWN_ROWS(n) UNROLLED_ON_GPU() for (int n = 0; n < OWN_ROWS; ++n)
#define FOR_STAGED(n) UNROLLED for (int n = 0; n < STAGE / WARPS; ++n)

// A work-item has a few rows of one column, in the corner and in the group's own tile.
enum { CORNER, OWN };
#define FOR_TILES(t) UNROLLED for (int t = CORNER; t <= OWN; ++t)
#define OWN_TOP (ITEM / WARP * OWN_ROWS)

// Each column of tiles has two counters, and a line of the cache to itself. One has the first row
// that is not finished, and the other is not zero once its corner is prepared.
#define FINISHED(column) (counters_data + ((column) + 1) * LEAF)
#define PREPARED(column) (FINISHED(column) + 1)

// Subtracts the products of the rows from `first` up to `end`, in the tiles from `first_tile` on.
INLINE void subtract_rows(number x[2][OWN_ROWS], const int first_tile, int first, int end,
                          const int columns[2], MATRIX(a), local number (*lines)[2 * LEAF]) {
  const int lane = ITEM % WARP, warp = ITEM / WARP;
  number next[2][STAGE / WARPS];
  FOR_TILES(t) FOR_STAGED(n) {
    next[t][n] = first < end ? AT(a, first + warp + n * WARPS, columns[t]) : ZERO;
  }
  ROLLED for (int done = first + STAGE; done <= end; done += STAGE) {
    FOR_TILES(t) FOR_STAGED(n) {
      lines[warp + n * WARPS][t * LEAF + lane] = next[t][n];
      next[t][n] = done < end ? AT(a, done + warp + n * WARPS, columns[t]) : ZERO;
    }
    SYNC;
    UNROLLED_ON_GPU(8) for (int k = 0; k < STAGE; ++k) {
      UNROLLED for (int t = first_tile; t <= OWN; ++t) {
        FOR_OWN_ROWS(n) {
          x[t][n] -= times(conjugate(lines[k][OWN_TOP + n]), lines[k][t * LEAF + lane]);
        }
      }
    }
    SYNC;
  }
}

// Every row waits for this, so it has only one branch, where `divided` would have two.
INLINE void divide_both(number x[2], real by) {
  const real inverse = 1 / by;
  if (by > SMALL && by < 1 / SMALL) {
    FOR_TILES(t) { x[t] = corrected(x[t] * inverse, x[t], by, inverse); }
  } else {
    FOR_TILES(t) { x[t] /= by; }
  }
}

// Eliminates `size` rows. The square roots are left to the end, so that a row takes one barrier.
INLINE void eliminate(number x[2][OWN_ROWS], int size, local number (*lines)[2 * LEAF],
                      local real* pivots) {
  const int lane = ITEM % WARP, warp = ITEM / WARP;
  ROLLED for (int owner = 0; owner * OWN_ROWS < size; ++owner) {
    UNROLLED_ON_GPU(OWN_ROWS) for (int m = 0; m < OWN_ROWS; ++m) {
      const int j = owner * OWN_ROWS + m;
      local number* const line = lines[m % 2];
      if (warp == owner) {
        FOR_TILES(t) { line[t * LEAF + lane] = x[t][m]; }
        if (lane == j) {
          pivots[j] = real_part(x[CORNER][m]);
        }
      }
      SYNC;
      if (warp >= owner) {
        number above[OWN_ROWS], multiples[2];
        FOR_OWN_ROWS(n) { above[n] = conjugate(line[OWN_TOP + n]); }
        FOR_TILES(t) { multiples[t] = line[t * LEAF + lane]; }
        divide_both(multiples, pivots[j]);
        FOR_TILES(t) FOR_OWN_ROWS(n) {
          if (OWN_TOP + n > j) {
            x[t][n] -= times(above[n], multiples[t]);
          }
        }
      }
    }
  }
}

typedef struct {
  int row, column;  // Of tiles.
  bool prepares;
} task;

// A row starts with the preparation of its corner, which is launched with the row before.
INLINE task numbered_task(int rank, int first_row, int tiles_across) {
  int row = first_row;
  ROLLED for (; rank > tiles_across - row; ++row) { rank -= tiles_across - row + 1; }
  const task made = {row, row + max(rank - 1, 0), rank == 0};
  return made;
}

// The block starts at the row of tiles `first_row`, and has `first_task` tasks before it.
// `counters` must start as zeros. The matrix is `given`, which may be `a` itself. `roots` gets a
// copy of the diagonal.
KERNEL cholesky_tiles(ulong size, ulong first_row, ulong first_task, MATRIX(given), MATRIX(a),
                      MATRIX(corners), MATRIX(roots), ARRAY(uint, counters)) {
  local number lines[STAGE][2 * LEAF] __attribute__((aligned(16)));
  local real pivots[LEAF];
  local int ticket, seen[2];
  if (ITEM == 0) {
    ticket = atomic_inc(counters_data) - first_task;
  }
  SYNC;
  const task own = numbered_task(ticket, first_row, (size + LEAF - 1) / LEAF);
  const int lane = ITEM % WARP, top = own.row * LEAF, height = min((int)size - top, LEAF);
  const int own_column = own.column * LEAF + lane;
  const int columns[2] = {top + min(lane, height - 1), min(own_column, (int)size - 1)};
  global number* const corner = &AT(corners, (own.row - first_row) * LEAF + OWN_TOP, lane);

  number x[2][OWN_ROWS];
  FOR_OWN_ROWS(n) { x[OWN][n] = AT(given, top + min(OWN_TOP + n, height - 1), columns[OWN]); }
  const int last = max(own.row - 1, (int)first_row);
  const bool has_own_sums = own.prepares || own.column > own.row;
  ROLLED for (int done = has_own_sums ? first_row : last; done < last;) {
    const int end =
        min(await_counts(FINISHED(own.row), FINISHED(own.column), done + 1, seen), last);
    subtract_rows(x, OWN, done * LEAF, end * LEAF, columns, a_data, a_at, lines);
    done = end;
  }

  const int finishes = !own.prepares, end = finishes ? own.row : last;
  await_counts(PREPARED(own.row), PREPARED(own.row), finishes, seen);
  FOR_OWN_ROWS(n) { x[CORNER][n] = finishes ? corner[n * corners_at.down] : ZERO; }
  await_counts(FINISHED(own.row), FINISHED(own.column), ONLY_IF(end > last, end), seen);
  subtract_rows(x, CORNER, last * LEAF, end * LEAF, columns, a_data, a_at, lines);
  eliminate(x, ONLY_IF(finishes, height), lines, pivots);

  // A pivot that is not positive stays on the diagonal.
  FOR_OWN_ROWS(n) {
    const int i = OWN_TOP + n;
    if (own.prepares) {
      corner[n * corners_at.down] = x[OWN][n];
    } else if (i < height && own_column < size) {
      const real pivot = pivots[i], root = sqrt(pivot);
      const number value = own.column == own.row ? x[CORNER][n] : x[OWN][n];
      const number finished =
          own_column == top + i ? from_real(pivot > 0 ? root : pivot) : value / root;
      AT(a, top + i, own_column) = finished;
      if (own_column == top + i) {
        AT(roots, own_column, 0) = finished;
      }
    }
  }
  post_count(own.prepares ? PREPARED(own.row) : FINISHED(own.column), own.row + 1);
}
)cl"
