R"cl(
// LU of a real row-major matrix by stripes, or Cholesky's L of a column-major one.

#define DEFINITE COLUMN_MAJOR

INLINE void swap_rows(global stripe_row* x, int i, int other) {
  const stripe_row held = x[i];
  x[i] = x[other];
  x[other] = held;
}

// Gives `x` the rows of U, or of the adjoint of L, that lie beside the finished stripe at `top`.
INLINE void find_known_rows(global stripe_row* x, int top, int left, int width, MATRIX(a),
                            ARRAY(uint, exchanges)) {
  for (int i = top; i < top + LEAF; ++i) {
    if (DEFINITE) {
      for (int c = 0; c < LEAF; ++c) {
        x[i].at[c] = c < width ? AT(a, left + c, i) : 0;
      }
    } else {
      swap_rows(x, i, top + AT(exchanges, i, 0));
    }
  }
  for (int i = top + 1; i < ONLY_IF(!DEFINITE, top + LEAF); ++i) {
    stripe_row own = x[i];
    ROLLED for (int k = top; k < i; ++k) {
      FOR_VECTORS(v) { own.part[v] -= AT(a, i, k) * x[k].part[v]; }
    }
    x[i] = own;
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
    const int chosen = pivoting && !DEFINITE ? best.row : left + j;
    swap_rows(x, left + j, chosen);
    if (!DEFINITE) {
      AT(exchanges, left + j, 0) = chosen - left;
    }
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

// Cholesky's matrix is turned a square at a time.
#define FOR_LOWER(i, c, below)                  \
  for (int top = left; top < size; top += LEAF) \
    for (int c = 0; c < width; ++c)             \
      for (int i = max(top, left + c + (below)); i < min(top + LEAF, size); ++i)

INLINE void load_stripe(global stripe_row* x, int left, int width, int size, MATRIX(a)) {
  clear_narrow_stripe(x, width, size);
#if DEFINITE
  FOR_LOWER(i, c, 0) { x[i].at[c] = (&AT(a, 0, left + c))[i]; }
  for (int i = 0; i < width; ++i) {
    for (int c = i + 1; c < width; ++c) {
      x[left + i].at[c] = x[left + c].at[i];
    }
  }
#else
  for (int i = 0; i < size; ++i) {
    global const number* const row = &AT(a, i, left);
    PREFETCH(row + 16 * a_at.down);
    for (int c = 0; c < width; ++c) {
      x[i].at[c] = row[c];
    }
  }
#endif
}

// Cholesky's columns are the multipliers times their pivots' roots. A pivot that is not positive
// stays on the diagonal.
INLINE void store_stripe(global const stripe_row* x, int left, int width, int size, MATRIX(a)) {
#if DEFINITE
  number roots[LEAF];
  for (int c = 0; c < width; ++c) {
    const number pivot = x[left + c].at[c];
    roots[c] = sqrt(pivot);
    AT(a, left + c, left + c) = pivot > 0 ? roots[c] : pivot;
  }
  FOR_LOWER(i, c, 1) { (&AT(a, 0, left + c))[i] = x[i].at[c] * roots[c]; }
#else
  for (int i = 0; i < size; ++i) {
    global number* const row = &AT(a, i, left);
    PREFETCH(row + 16 * a_at.down);
    for (int c = 0; c < width; ++c) {
      row[c] = x[i].at[c];
    }
  }
#endif
}

// `scratch` has `size` rows for each work-item. A stripe's `exchanges` count from its first row,
// and are not made in the stripes before it.
KERNEL factorize_stripes(ulong size, ulong pivoting, MATRIX(a), ARRAY(uint, exchanges),
                         ARRAY(stripe_row, scratch), ARRAY(volatile uint, counters)) {
  global stripe_row* const x = scratch_data + get_group_id(0) * size;
  FOR_OWN_STRIPES(left, size) {
    const int width = min((int)size - left, LEAF);
    load_stripe(x, left, width, size, a_data, a_at);
    for (int top = 0; top < left; top += LEAF) {
      await_stripe(counters_data, top);
      find_known_rows(x, top, left, width, a_data, a_at, exchanges_data, exchanges_at);
      subtract_stripe(x, DEFINITE ? left : top + LEAF, size, top, x + top, a_data, a_at);
    }
    eliminate_stripe(x, left, width, size, pivoting, exchanges_data, exchanges_at);
    store_stripe(x, left, width, size, a_data, a_at);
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
