R"cl(
// The panel of a QR factorization. The matrix is column-major.
//
// The reflectors' vectors replace the panel whole, ones and zeros included, so that products can
// use them where they are. What R has there, and in the `above` rows over the panel, goes to `r`.

INLINE number sum_of_warps(local const number* sums, int k) {
  number total = ZERO;
  UNROLLED for (int warp = 0; warp < WARPS; ++warp) { total += sums[warp * LEAF + k]; }
  return total;
}

// A group posts the inner products of a column with itself and those after it, over its tiles.
// They give both the reflector and its effect on the other columns.
KERNEL qr_panel(PANEL_PARAMETERS, ulong above, MATRIX(a), MATRIX(r)) {
  DECLARE_TILE;
  local number sums[WARPS * LEAF], multiples[LEAF];
  local number* const own_sums = sums + ITEM / WARP * LEAF;
  // A group with only one tile keeps it from step to step.
  const bool stays = rows <= GROUPS * tile_rows;

  if (first_step == 0) {
    ROLLED_ON_GPU for (ulong n = get_global_id(0); n < above * cols; n += get_global_size(0)) {
      AT(r, n % above, n / above) = AT(a, n % above, n / above);
      AT(a, n % above, n / above) = ZERO;
    }
  }

  ROLLED_ON_GPU for (int step = first_step; step < end_step; ++step) {
    GRID_BARRIER_BEFORE(step);
    const bool reflects = step > 0;
    const int j = max(step - 1, 0);
    const int reflected_end = ONLY_IF(reflects, cols);

    // The posted sums give the reflector of column j, and its multiple for each later column.
    global const partial* const posted = PARTIALS(j);
    const number head = reflects ? posted[GROUPS].row[j] : ONE;
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, j, cols) {
      number sum = ZERO;
      ADD_UP(sum, 8, WARPS, group, ITEM / WARP, ONLY_IF(reflects, GROUPS), posted[group].row[k])
      own_sums[k] = sum;
    }
    SYNC;
    const reflector h = reflector_for(head, real_part(sum_of_warps(sums, j)));
    ROLLED_ON_GPU FOR_ITEMS(k, j, reflected_end) {
      const number first = posted[GROUPS].row[k];
      multiples[k] = h.weight * (first + times(conjugate(h.scale), sum_of_warps(sums, k)));
      if (get_group_id(0) == 0) {
        AT(r, above + j, k) = k == j ? h.image : first - multiples[k];
      }
    }
    SYNC;
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, step, cols) { own_sums[k] = ZERO; }

    const bool loads = !stays || step == first_step;
    const bool stores = !stays || step + 1 == end_step;
    const int first_changed = stays ? max((int)first_step - 1, 0) : j;
    ulong top = get_group_id(0) * tile_rows;
    do {
      const int height = min(rows - top, tile_rows);
      const bool has_diagonal = top == 0;
      FOR_WARPS(k, j, ONLY_IF(loads, cols)) {
        global const number* const column = &AT(a, above + top, k);
        STREAMING FOR_WARP_ITEMS(i, 0, height) { tile[k * pitch + i] = column[i]; }
      }
      SYNC;

      // Column j becomes the reflector's vector, which then reflects the later columns.
      TILE_SPACE number* const v = tile + j * pitch;
      const int below_head = has_diagonal ? step : 0;
      ROLLED_ON_GPU FOR_ITEMS(i, below_head, ONLY_IF(reflects, height)) {
        v[i] = times(v[i], h.scale);
      }
      ROLLED_ON_GPU FOR_ITEMS(k, j, ONLY_IF(has_diagonal, reflected_end)) {
        tile[k * pitch + j] = k == j ? ONE : ZERO;
      }
      SYNC;
      subtract_multiples(tile, pitch, below_head, height, j, reflected_end, multiples);

      // The inner products that the next reflector needs.
      TILE_SPACE const number* const x = tile + step * pitch;
      const int below_next_head = has_diagonal ? step + 1 : 0;
      ROLLED_ON_GPU FOR_WARP_ITEMS(k, step, cols) {
        TILE_SPACE const number* const column = tile + k * pitch;
        number sum = ZERO;
        ADD_UP(sum, 8, WARPS, i, below_next_head + ITEM / WARP, height,
               times(conjugate(x[i]), column[i]))
        own_sums[k] += sum;
        if (has_diagonal && ITEM < WARP) {
          PARTIALS(step)[GROUPS].row[k] = column[step];
        }
      }
      FOR_WARPS(k, first_changed, ONLY_IF(stores, cols)) {
        global number* const column = &AT(a, above + top, k);
        FOR_WARP_ITEMS(i, 0, height) { column[i] = tile[k * pitch + i]; }
      }
      SYNC;
      top += GROUPS * tile_rows;
    } while (top < rows);
    ROLLED_ON_GPU FOR_ITEMS(k, step, cols) {
      PARTIALS(step)[get_group_id(0)].row[k] = sum_of_warps(sums, k);
    }
  }
}
)cl"
