R"cl(
// LU of a real row-major matrix by stripes.

INLINE void swap_rows(global stripe_row* x, int i, int other) {
  const stripe_row held = x[i];
  x[i] = x[other];
  x[other] = held;
}

// Gives `x` the rows of U that lie beside the finished stripe at `top`.
INLINE void find_known_rows(global stripe_row* x, int top, MATRIX(a), ARRAY(uint, exchanges)) {
  for (int i = top; i < top + LEAF; ++i) {
    swap_rows(x, i, top + AT(exchanges, i, 0));
  }
  for (int i = top + 1; i < top + LEAF; ++i) {
    x[i] = with_earlier_rows(x + top, i - top, -1, &AT(a, i, top), a_at.across);
  }
}

// Gaussian elimination of the rows from `left` on. Each pass also finds the next pivot.
INLINE void eliminate_stripe(global stripe_row* x, int left, int width, int size, bool pivoting,
                             ARRAY(uint, exchanges)) {
  candidate best = NO_CANDIDATE;
  for (int i = left; i < size; ++i) {
    const candidate next = candidate_at(x[i].at[0], i);
    best = next.size > best.size ? next : best;
  }
  for (int j = 0; j < width; ++j) {
    const int chosen = pivoting ? best.row : left + j;
    swap_rows(x, left + j, chosen);
    AT(exchanges, left + j, 0) = chosen - left;
    stripe_row above = x[left + j];
    const number pivot = above.at[j] != 0 ? above.at[j] : 1;
    for (int c = 0; c <= j; ++c) {
      above.at[c] = 0;
    }

    best.size = -1;
    ROLLED for (int i = left + j + 1; i < size; ++i) {
      const number multiplier = x[i].at[j] / pivot;
      FOR_VECTORS(v) {
        if ((v + 1) * VECTOR > j) {
          x[i].part[v] -= multiplier * above.part[v];
        }
      }
      x[i].at[j] = multiplier;
      const candidate next = candidate_at(x[i].at[min(j + 1, LEAF - 1)], i);
      best = next.size > best.size ? next : best;
    }
  }
}

INLINE void store_stripe(global const stripe_row* x, int left, int width, int size, MATRIX(a)) {
  for (int i = 0; i < size; ++i) {
    global number* const row = &AT(a, i, left);
    PREFETCH(row + 16 * a_at.down);
    for (int c = 0; c < width; ++c) {
      row[c] = x[i].at[c];
    }
  }
}

// A stripe's `exchanges` count from its first row, and are not made in the stripes before it.
KERNEL eliminate_stripes(STRIPE_PARAMETERS, ulong pivoting, ARRAY(uint, exchanges)) {
  global stripe_row* const x = OWN_STRIPE;
  FOR_OWN_STRIPES(left, cols) {
    const int width = min((int)cols - left, LEAF);
    clear_narrow_stripe(x, width, rows);
    load_rows(x, 0, rows, left, width, a_data, a_at);
    for (int top = 0; top < left; top += LEAF) {
      await_stripe(counters_data, top);
      find_known_rows(x, top, a_data, a_at, exchanges_data, exchanges_at);
      subtract_stripe(x, top + LEAF, rows, top, x + top, a_data, a_at);
    }
    eliminate_stripe(x, left, width, rows, pivoting, exchanges_data, exchanges_at);
    store_stripe(x, left, width, rows, a_data, a_at);
    finish_stripe(counters_data, left);
  }
}

// Makes the exchanges of each stripe in all columns before it. `a` has the rows of the stripes, and
// `skipped` columns before the first. A group takes every few stripes of all those columns.
KERNEL exchange_before_stripes(ulong size, ulong skipped, MATRIX(a), ARRAY(uint, exchanges)) {
  const int stripes = (skipped + size + LEAF - 1) / LEAF;
  FOR_EVERY(get_num_groups(0), stripe, get_group_id(0), stripes - 1) {
    for (int i = max((stripe + 1) * LEAF - (int)skipped, 0); i < size; ++i) {
      global number* const upper = &AT(a, i, stripe * LEAF);
      global number* const lower = &AT(a, i / LEAF * LEAF + AT(exchanges, i, 0), stripe * LEAF);
      FOR_VECTORS(v) {
        const vector held = JOIN(vload, VECTOR)(v, upper);
        JOIN(vstore, VECTOR)(JOIN(vload, VECTOR)(v, lower), v, upper);
        JOIN(vstore, VECTOR)(held, v, lower);
      }
    }
  }
}
)cl"
