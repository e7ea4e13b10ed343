R"cl(
// Whole factorizations in one work-item of a CPU, for matrices so small that launches would take
// longer than their arithmetic.

KERNEL whole_lu(ulong size, ulong pivoting, MATRIX(a), ARRAY(uint, exchanges)) {
  eliminate(size, pivoting, a_data, a_at, exchanges_data, exchanges_at);
}

// As `factorize_cholesky`. A pivot that is not positive stays on the diagonal.
KERNEL whole_cholesky(ulong size, MATRIX(a)) {
#define MIRRORED(i, j) conjugate(AT(a, j, i))
  for (int i = 0; i < size; ++i) {
    UPDATE_ROW(i, i, 0, i, MIRRORED)
    global number* const row = &AT(a, i, 0);
    const real pivot = real_part(row[i]);
    const real root = sqrt(pivot);
    row[i] = from_real(pivot > 0 ? root : pivot);
    FOR_PIECES(k, i + 1, size) {
      PIECE_AT(row, k) = FROM(i + 1, k, PIECE_AT(row, k) / root, PIECE_AT(row, k));
    }
    FOR_REST(k, i + 1, size) { row[k] /= root; }
  }
}

// `adjoint(v) column`, from row `first` on.
INLINE number inner_product(global const number* v, global const number* column, int first,
                            int size) {
  piece sums = (piece)(0);
  FOR_PIECES(i, first, size) {
    sums += FROM(first, i, TIMES(CONJUGATED(PIECE_AT(v, i)), PIECE_AT(column, i)), (piece)(0));
  }
  number sum = sum_of_piece(sums);
  FOR_REST(i, first, size) { sum += times(conjugate(v[i]), column[i]); }
  return sum;
}

// Subtracts a multiple of `line` from `column`, from row `first` on.
INLINE void subtract_line(global number* column, global const number* line, number multiple,
                          int first, int size) {
  subtract_rows(column, line, 0, &multiple, 1, first, size);
}

// Turns a line into a reflector's vector from `head` on, with zeros above.
INLINE reflector reflect_line(global number* line, int head, int size) {
  const reflector h = reflector_for(head < size ? line[head] : ZERO,
                                    real_part(inner_product(line, line, head + 1, size)));
  for (int i = 0; i < size; ++i) {
    const number unit = i == head ? ONE : ZERO;
    line[i] = i > head ? times(line[i], h.scale) : unit;
  }
  return h;
}

// As `householder`, for a column-major matrix and blocks of `width` reflectors.
KERNEL whole_qr(ulong rows, ulong cols, ulong width, MATRIX(a), MATRIX(corners), MATRIX(grams)) {
  for (int j = 0; j < min(rows, cols); ++j) {
    const int start = j / width * width;
    global number* const v = &AT(a, 0, j);
    for (int i = start; i < j; ++i) {
      AT(corners, i, j) = v[i];
    }
    const reflector h = reflect_line(v + start, j - start, rows - start);
    AT(corners, j, j) = h.image;
    for (int k = start; k < cols; ++k) {
      const number product = inner_product(v, &AT(a, 0, k), j, rows);
      if (k <= j) {
        AT(grams, j - start, k) = product;
      } else {
        subtract_line(&AT(a, 0, k), v, h.weight * product, j, rows);
      }
    }
  }
}

// Makes the update `v adjoint(z) + z adjoint(v)` in column k of a Hermitian matrix, from its
// diagonal down, and adds to `y` what the column and its mirror image give in the product with `u`.
INLINE void update_and_multiply(global number* column, global const number* v,
                                global const number* z, global const number* u, global number* y,
                                int k, int size) {
  const number of_v = conjugate(z[k]), of_z = conjugate(v[k]), factor = u[k];
  const real diagonal = real_part(column[k]) - 2 * real_part(times(v[k], of_v));
  piece mirrored = (piece)(0);
  FOR_PIECES(i, k + 1, size) {
    const piece updated =
        PIECE_AT(column, i) - TIMES(PIECE_AT(v, i), of_v) - TIMES(PIECE_AT(z, i), of_z);
    const piece value = FROM(k + 1, i, updated, (piece)(0));
    PIECE_AT(column, i) = value;
    PIECE_AT(y, i) += TIMES(value, factor);
    mirrored += TIMES(CONJUGATED(value), PIECE_AT(u, i));
  }
  number sum = diagonal * factor + sum_of_piece(mirrored);
  FOR_REST(i, k + 1, size) {
    column[i] -= times(v[i], of_v) + times(z[i], of_z);
    y[i] += times(column[i], factor);
    sum += times(conjugate(column[i]), u[i]);
  }
  column[k] = from_real(diagonal);
  y[k] += sum;
}

// As `tridiagonalize`, from the lower triangle of a column-major matrix. Each reflection's update
// waits for the product with the next vector, so that both take one pass. `scratch` has two
// columns.
KERNEL whole_tridiagonalize(ulong size, MATRIX(a), MATRIX(band), MATRIX(scratch)) {
  global number* const z = &AT(scratch, 0, 0);
  global number* const y = &AT(scratch, 0, 1);
  for (int i = 0; i < size; ++i) {
    z[i] = ZERO;
  }
  for (int j = 0; j < size; ++j) {
    global const number* const v = j > 0 ? &AT(a, 0, j - 1) : z;
    global number* const u = &AT(a, 0, j);
    for (int i = j; i < size; ++i) {
      u[i] -= times(v[i], conjugate(z[j])) + times(z[i], conjugate(v[j]));
    }
    AT(band, 2 * j, 0) = from_real(real_part(u[j]));
    const reflector h = reflect_line(u, j + 1, size);
    AT(band, 2 * j + 1, 0) = h.image;
    for (int i = 0; i < size; ++i) {
      y[i] = ZERO;
    }

    for (int k = j + 1; k < size; ++k) {
      update_and_multiply(&AT(a, 0, k), v, z, u, y, k, size);
    }
    real overlap = 0;
    for (int i = j + 1; i < size; ++i) {
      overlap += real_part(times(conjugate(u[i]), y[i]));
    }
    for (int i = j + 1; i < size; ++i) {
      z[i] = h.weight * (y[i] - h.weight / 2 * overlap * u[i]);
    }
  }
}

// As `bidiagonalize`, but the `adjoint` is only written. The update from the right, which is `z`
// times the adjoint of that vector, waits for the next pass from the left.
KERNEL whole_bidiagonalize(ulong size, MATRIX(a), MATRIX(adjoint), MATRIX(band), MATRIX(z)) {
  for (int j = 0; j < size; ++j) {
    global number* const v = &AT(a, 0, j);
    global number* const u = &AT(adjoint, 0, j);
    reflector h;
    for (int k = j; k < size; ++k) {
      global number* const column = &AT(a, 0, k);
      if (j > 0) {
        subtract_line(column, z_data, conjugate(AT(adjoint, k, j - 1)), j, size);
      }
      if (k == j) {
        h = reflect_line(v, j, size);
      } else {
        subtract_line(column, v, h.weight * inner_product(v, column, j, size), j, size);
        u[k] = conjugate(column[j]);
      }
    }
    AT(band, 2 * j, 0) = h.image;
    h = reflect_line(u, j + 1, size);
    AT(band, 2 * j + 1, 0) = h.image;

    for (int i = 0; i < size; ++i) {
      z_data[i] = ZERO;
    }
    for (int k = j + 1; k < size; ++k) {
      subtract_line(z_data, &AT(a, 0, k), -h.weight * u[k], j + 1, size);
    }
  }
}
)cl"
