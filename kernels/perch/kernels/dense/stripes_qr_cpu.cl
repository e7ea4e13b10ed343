R"cl(
// QR of a real column-major matrix that is not wide, by stripes, with the results of `householder`.

// Gives `minus` the negated products of the vectors from column `left` on with the rows from `top`.
static __attribute__((noinline)) WHOLE_VECTORS void project(global stripe_row* minus,
                                                            global const stripe_row* x, int top,
                                                            int rows, int left, MATRIX(a)) {
  for (int k = 0; k < LEAF; ++k) {
    FOR_VECTORS(v) { minus[k].part[v] = (vector)(0); }
  }
  int i = top;
  ROLLED for (; i + LEAF <= rows; i += LEAF) {
    subtract_known(minus, 0, LEAF, &AT(a, i, left), a_at.across, false, x + i);
  }
  ROLLED for (; i < rows; ++i) {
    ROLLED for (int k = 0; k < LEAF; ++k) {
      FOR_VECTORS(v) { minus[k].part[v] -= AT(a, i, left + k) * x[i].part[v]; }
    }
  }
}

// Turns what `project` gave into the multiples of those vectors that their reflectors subtract.
INLINE void solve_with_gram(global stripe_row* weights, int top, int left, MATRIX(grams)) {
  ROLLED for (int i = 0; i < LEAF; ++i) {
    const stripe_row own =
        with_earlier_rows(weights, i, 1, &AT(grams, top + i, left), grams_at.across);
    const number factor = -2 / AT(grams, top + i, left + i);
    FOR_VECTORS(v) { weights[i].part[v] = factor * own.part[v]; }
  }
}

// The rows by which the sums trail the updates, so that they do not wait for those stores.
#define LAG 4

// Subtracts `scale` times column j times the `multiples` from the rows from `top` on, where that
// column then stays scaled. Gives the products of column `next` with all columns, below row `top`.
static __attribute__((noinline)) WHOLE_VECTORS stripe_row reflect_rows(
    global stripe_row* x, int top, int rows, int j, number scale, stripe_row multiples, int next) {
  stripe_row sums = {{0}};
  ROLLED for (int i = top; i < rows; ++i) {
    const number own = scale * x[i].at[j];
    FOR_VECTORS(v) { x[i].part[v] -= own * multiples.part[v]; }
    x[i].at[j] = own;
    if (i - LAG > top) {
      FOR_VECTORS(v) { sums.part[v] += x[i - LAG].at[next] * x[i - LAG].part[v]; }
    }
  }
  ROLLED for (int i = max(top + 1, rows - LAG); i < rows; ++i) {
    FOR_VECTORS(v) { sums.part[v] += x[i].at[next] * x[i].part[v]; }
  }
  return sums;
}

// Leaves the vectors below the diagonal, and R in the rest. The products that give a reflector also
// give its row of G, for the block that starts at column `start`.
INLINE void reflect_stripe(global stripe_row* x, int start, int left, int width, int rows,
                           MATRIX(grams)) {
  stripe_row multiples = {{0}};
  stripe_row sums = reflect_rows(x, left, rows, 0, 1, multiples, 0);
  for (int j = 0; j < width; ++j) {
    global number* const heads = x[left + j].at;
    const reflector h = reflector_for(heads[j], sums.at[j]);
    for (int c = 0; c < LEAF; ++c) {
      const number product = heads[c] + h.scale * sums.at[c];
      if (c < j) {
        AT(grams, left + j - start, left + c) = product;
      }
      multiples.at[c] = c > j ? h.weight * product : 0;
      heads[c] -= multiples.at[c];
    }
    heads[j] = h.image;
    AT(grams, left + j - start, left + j) = 2 / h.weight;
    sums = reflect_rows(x, left + j + 1, rows, j, h.scale, multiples, min(j + 1, LEAF - 1));
  }
}

// A block has `block` reflectors.
KERNEL reflect_stripes(STRIPE_PARAMETERS, ulong block, MATRIX(corners), MATRIX(grams)) {
  global stripe_row* const x = OWN_STRIPE;
  global stripe_row* const weights = x + rows;
  FOR_OWN_STRIPES(left, cols) {
    const int width = min((int)cols - left, LEAF), start = left / block * block;
    clear_narrow_stripe(x, width, rows);
    FOR_SQUARES(i, c, 0, rows) { x[i].at[c] = (&AT(a, 0, left + c))[i]; }
    for (int earlier = 0; earlier < left; earlier += LEAF) {
      await_stripe(counters_data, earlier);
      project(weights, x, earlier, rows, earlier, a_data, a_at);
      solve_with_gram(weights, earlier % block, earlier, grams_data, grams_at);
      subtract_stripe(x, earlier, rows, earlier, weights, a_data, a_at);
    }
    reflect_stripe(x, start, left, width, rows, grams_data, grams_at);
    for (int c = 0; c < width; ++c) {
      for (int i = start; i <= left + c; ++i) {
        AT(corners, i, left + c) = x[i].at[c];
        x[i].at[c] = i == left + c;
      }
    }
    FOR_SQUARES(i, c, 0, rows) { (&AT(a, 0, left + c))[i] = x[i].at[c]; }
    finish_stripe(counters_data, left);

    // No later stripe needs the rest of G.
    for (int earlier = start; earlier < left; earlier += LEAF) {
      project(weights, x, left, rows, earlier, a_data, a_at);
      for (int k = 0; k < LEAF; ++k) {
        for (int c = 0; c < width; ++c) {
          AT(grams, left + c - start, earlier + k) = -weights[k].at[c];
        }
      }
    }
  }
}
)cl"
