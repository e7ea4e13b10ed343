R"cl(
// Cholesky's L of a real matrix by stripes. It is stored column-major.

// Lanes above the diagonal get whatever `given` has there, and are never stored.
INLINE void load_stripe(global stripe_row* x, int left, int width, int size, MATRIX(given)) {
  clear_narrow_stripe(x, width, size);
  if (given_at.across == 1) {
    load_rows(x, left, size, left, width, given_data, given_at);
  } else {
    FOR_SQUARES(i, c, left, size) { x[i].at[c] = AT(given, i, left + c); }
  }
}

// Turns a square of the stripe, and solves for its columns of L. The first square is on the
// diagonal, and gives the `roots`. A pivot that is not positive stays there.
INLINE void finish_square(global const stripe_row* x, global stripe_row* columns, number* roots,
                          int top, int left, int width, int size, MATRIX(a)) {
  const int height = min(size - top, LEAF);
  clear_narrow_stripe(columns, height, width);
  FOR_SQUARES(i, c, top, top + height) { columns[c].at[i - top] = x[i].at[c]; }
  ROLLED for (int c = 0; c < width; ++c) {
    columns[c] = with_earlier_rows(columns, c, -1, &AT(a, left + c, left), a_at.across);
    global number* const column = &AT(a, top, left + c);
    if (top == left) {
      const number pivot = columns[c].at[c];
      roots[c] = sqrt(pivot);
      column[c] = pivot > 0 ? roots[c] : pivot;
    }
    FOR_VECTORS(v) { columns[c].part[v] /= roots[c]; }
    for (int i = top == left ? c + 1 : 0; i < height; ++i) {
      column[i] = columns[c].at[i];
    }
  }
}

// `given` may be `a` itself.
KERNEL cholesky_stripes(STRIPE_PARAMETERS, MATRIX(given)) {
  global stripe_row* const x = OWN_STRIPE;
  FOR_OWN_STRIPES(left, cols) {
    const int width = min((int)cols - left, LEAF);
    load_stripe(x, left, width, rows, given_data, given_at);
    for (int top = 0; top < left; top += LEAF) {
      await_stripe(counters_data, top);
      for (int i = top; i < top + LEAF; ++i) {
        for (int c = 0; c < width; ++c) {
          x[i].at[c] = (&AT(a, left, i))[c];
        }
      }
      subtract_stripe(x, left, rows, top, x + top, a_data, a_at);
    }
    number roots[LEAF];
    for (int top = left; top < rows; top += LEAF) {
      finish_square(x, x + rows, roots, top, left, width, rows, a_data, a_at);
    }
    finish_stripe(counters_data, left);
  }
}
)cl"
