R"cl(
// LEAF rows of the Cholesky factor U in one launch, on a GPU.
//
// `a` starts at their first column, and `depth` finished rows above them, whose products have yet
// to be subtracted. A group takes LEAF columns. It also repeats the work on the block on the
// diagonal, so that it waits for no other group. While others may still read that block, its factor
// waits in one of two `corners`, for the next launch to put it in place.

#define OWN_ROWS (LEAF / WARPS)
#define STAGE (128 / (int)sizeof(number))
#define FOR_OWN_ROWS(n) UNROLLED for (int n = 0; n < OWN_ROWS; ++n)
#define FOR_BLOCKS(b) UNROLLED for (int b = 0; b < 2; ++b)
#define FOR_STAGED(n) UNROLLED for (int n = 0; n < STAGE / WARPS; ++n)

KERNEL cholesky_rows(ulong depth, ulong cols, ulong turn, MATRIX(a), MATRIX(corners),
                     MATRIX(earlier)) {
  local number lines[STAGE][2 * LEAF] __attribute__((aligned(16)));
  local real pivots[LEAF];
  const int lane = ITEM % WARP, warp = ITEM / WARP, top = warp * OWN_ROWS,
            size = min((int)cols, LEAF);
  const int own_column = (get_group_id(0) + 1) * LEAF + lane;
  const int columns[2] = {min(lane, size - 1), min(own_column, (int)cols - 1)};

  number x[2][OWN_ROWS], next[2][STAGE / WARPS];
  FOR_BLOCKS(b) {
    FOR_OWN_ROWS(n) { x[b][n] = AT(a, depth + min(top + n, size - 1), columns[b]); }
    FOR_STAGED(n) { next[b][n] = depth > 0 ? AT(a, warp + n * WARPS, columns[b]) : ZERO; }
  }
  if (get_group_id(0) == get_num_groups(0) - 1 && earlier_data) {
    FOR_OWN_ROWS(n) { AT(earlier, top + n, lane) = AT(corners, (1 - turn) * LEAF + top + n, lane); }
  }

  ROLLED for (int done = STAGE; done <= depth; done += STAGE) {
    FOR_BLOCKS(b) FOR_STAGED(n) {
      lines[warp + n * WARPS][b * LEAF + lane] = next[b][n];
      next[b][n] = done < depth ? AT(a, done + warp + n * WARPS, columns[b]) : ZERO;
    }
    SYNC;
    UNROLLED_ON_GPU(8) for (int k = 0; k < STAGE; ++k) {
      FOR_BLOCKS(b) FOR_OWN_ROWS(n) {
        x[b][n] -= times(conjugate(lines[k][top + n]), lines[k][b * LEAF + lane]);
      }
    }
    SYNC;
  }

  // The square roots are left to the end, so that a row takes only one barrier.
  ROLLED for (int owner = 0; owner * OWN_ROWS < size; ++owner) {
    FOR_OWN_ROWS(m) {
      const int j = owner * OWN_ROWS + m;
      local number* const line = lines[m % 2];
      if (warp == owner) {
        FOR_BLOCKS(b) { line[b * LEAF + lane] = x[b][m]; }
        if (lane == j) {
          pivots[j] = real_part(x[0][m]);
        }
      }
      SYNC;
      if (warp >= owner) {
        const divisor pivot = as_divisor(from_real(pivots[j]));
        FOR_BLOCKS(b) {
          const number multiple = divided(line[b * LEAF + lane], pivot);
          FOR_OWN_ROWS(n) {
            if (top + n > j) {
              x[b][n] -= times(conjugate(line[top + n]), multiple);
            }
          }
        }
      }
    }
  }

  // A pivot that is not positive stays on the diagonal.
  FOR_OWN_ROWS(n) {
    const int i = top + n;
    const real pivot = i < size ? pivots[i] : 1, root = sqrt(pivot);
    const number in_corner = lane == i ? from_real(pivot > 0 ? root : pivot) : x[0][n] / root;
    if (cols <= LEAF) {
      if (i < size && lane < size) {
        AT(a, depth + i, lane) = in_corner;
      }
    } else if (get_group_id(0) == 0) {
      AT(corners, turn * LEAF + i, lane) = in_corner;
    }
    if (own_column < cols) {
      AT(a, depth + i, own_column) = x[1][n] / root;
    }
  }
}
)cl"
