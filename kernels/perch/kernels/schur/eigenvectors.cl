R"cl(
// The eigenvectors of a Schur form t, whose largest element is about one. A work-item takes one.
//
// A real form has a block of two rows for each pair of complex eigenvalues. The pair's two columns
// hold the real and the imaginary part of the first one's vector.

// A complex number, whatever the type of the matrix is.
#if DOUBLE
typedef double2 pair;
#else
typedef float2 pair;
#endif

#if COMPLEX
INLINE pair widened(number a) { return a; }
INLINE pair scaled_by(number a, pair b) { return times(a, b); }
#else
INLINE pair widened(number a) { return (pair)(a, 0); }
INLINE pair scaled_by(number a, pair b) { return a * b; }
#endif

INLINE real pair_size(pair a) { return fabs(a.x) + fabs(a.y); }
INLINE pair pair_times(pair a, pair b) { return a.x * b + a.y * (pair)(-b.y, b.x); }

INLINE pair pair_over(pair a, pair b) {
  const real size = pair_size(b);
  const pair unit = b / size;
  return pair_times(a / size, (pair)(unit.x, -unit.y)) / (unit.x * unit.x + unit.y * unit.y);
}

// Whether row i of t is the second of a block.
INLINE bool continues_block(int i, int size, MATRIX(t)) {
#if COMPLEX
  return false;
#else
  return i > 0 && i < size && AT(t, i, i - 1) != 0;
#endif
}

// Element i of the vector that starts in column j.
INLINE pair element_of(MATRIX(x), int i, int j, bool is_pair) {
  return is_pair ? (pair)(real_part(AT(x, i, j)), real_part(AT(x, i, j + 1)))
                 : widened(AT(x, i, j));
}

INLINE void set_element(MATRIX(x), int i, int j, bool is_pair, pair value) {
#if COMPLEX
  AT(x, i, j) = value;
#else
  AT(x, i, j) = value.x;
  if (is_pair) {
    AT(x, i, j + 1) = value.y;
  }
#endif
}

// No element of a vector grows beyond this, so no sum of their products with t overflows.
#define LARGE two_to(GREATEST_POWER / 2)

// The right side divided by `pivot`, which is first raised to `least` if it is smaller. If the
// quotient would be too large, it is that times `*scale`, by which all else must then be
// multiplied.
INLINE pair guarded_quotient(pair side, pair pivot, real least, real side_size, real* scale) {
  const pair divisor = pair_size(pivot) < least ? (pair)(least, 0) : pivot;
  const real size = pair_size(divisor);
  const bool overflows = side_size > LARGE * size;
  *scale = overflows ? size / side_size : 1;
  return overflows ? pair_over(side / side_size, divisor / size) : pair_over(side, divisor);
}

// Overwrites x with the solution for the block of two rows at i, less `value` on its diagonal, by
// elimination with complete pivoting. Returns the scale, as above.
INLINE real solve_two_rows(MATRIX(t), int i, pair value, real least, pair* x) {
  pair m[4];
  int best = 0;
  FOR_EVERY(1, n, 0, 4) {
    m[n] = widened(AT(t, i + n / 2, i + n % 2)) - (n % 3 == 0 ? value : (pair)(0));
    best = pair_size(m[n]) > pair_size(m[best]) ? n : best;
  }
  const int row = best / 2, column = best % 2;
  const pair pivot = pair_size(m[best]) < least ? (pair)(least, 0) : m[best];
  const pair multiple = pair_over(m[best ^ 2], pivot), ratio = pair_over(m[best ^ 1], pivot);
  const pair first_side = x[row], second_side = x[1 - row] - pair_times(multiple, first_side);
  const real side_size = fmax(pair_size(first_side), pair_size(second_side));
  const pair second_pivot = m[best ^ 3] - pair_times(multiple, m[best ^ 1]);

  // The first unknown's own quotient is found with the second pivot's scale, which is the stricter.
  real scale;
  const pair second = guarded_quotient(second_side, second_pivot, least, side_size, &scale);
  const real smaller = fmax(pair_size(second_pivot), least);
  const pair side = scale == 1 ? first_side : first_side / side_size * smaller;
  x[column] = pair_over(side, pivot) - pair_times(ratio, second);
  x[1 - column] = second;
  return scale;
}

// Solves for the rows from `top` up to `end` of each vector that reaches them. The later rows are
// known, and their products with t have been subtracted from the others, which began as zeros.
KERNEL_OF(WARP)
solve_vector_rows(ulong size, ulong top, ulong end, MATRIX(t), MATRIX(x)) {
  const int j = top + get_global_id(0);
  if (j >= (int)size || continues_block(j, size, t_data, t_at)) {
    return;
  }
  const bool is_pair = continues_block(j + 1, size, t_data, t_at);
  const int length = j + 1 + is_pair;
  const int unknown = min(j, (int)end) - (int)top, height = min(length, (int)end) - (int)top;
  pair rows[VECTOR_BLOCK + 1];
  FOR_EVERY(1, n, 0, height) {
    rows[n] = n < unknown ? element_of(x_data, x_at, top + n, j, is_pair) : (pair)(1, 0);
  }
  pair value = widened(AT(t, j, j));
  if (is_pair) {
    const real above = real_part(AT(t, j, j + 1)), below = real_part(AT(t, j + 1, j));
    value.y = sqrt(fabs(above)) * sqrt(fabs(below));
    if (j < (int)end) {
      const bool leads = fabs(above) >= fabs(below);
      rows[unknown + leads] = (pair)(0, value.y / (leads ? above : below));
    }
  }

  // A repeated eigenvalue is moved by its rounding error.
  const real least = fmax(EPSILON * pair_size(value), SMALL);
  real whole_scale = 1;
  for (int after = unknown; after > 0;) {
    const int count = continues_block(top + after - 1, size, t_data, t_at) ? 2 : 1;
    const int first = after - count;
    pair solved[2];
    FOR_EVERY(1, n, 0, count) {
      pair side = rows[first + n];
      UNROLLED_ON_GPU(4) FOR_EVERY(1, k, after, height) {
        side -= scaled_by(AT(t, top + first + n, top + k), rows[k]);
      }
      solved[n] = side;
    }
    real scale;
    if (count == 2) {
      scale = solve_two_rows(t_data, t_at, top + first, value, least, solved);
    } else {
      const pair pivot = widened(AT(t, top + first, top + first)) - value;
      solved[0] = guarded_quotient(solved[0], pivot, least, pair_size(solved[0]), &scale);
    }
    FOR_EVERY(1, n, 0, scale == 1 ? 0 : height) { rows[n] *= scale; }
    FOR_EVERY(1, n, 0, count) { rows[first + n] = solved[n]; }
    whole_scale *= scale;
    after = first;
  }

  FOR_EVERY(1, i, 0, whole_scale == 1 ? 0 : length) {
    set_element(x_data, x_at, i, j, is_pair, whole_scale * element_of(x_data, x_at, i, j, is_pair));
  }
  FOR_EVERY(1, n, 0, height) { set_element(x_data, x_at, top + n, j, is_pair, rows[n]); }
}

INLINE pair pair_shifted(pair a, int power) {
  return (pair)(real_part(shifted(from_real(a.x), power)),
                real_part(shifted(from_real(a.y), power)));
}

// Undoes the balancing of the vectors x: row i gets two to the power `exponents(i)`, and goes to
// row `order(i)`. Each vector gets the length one, and its largest element becomes real and
// positive.
KERNEL_OF(WARP)
finish_vectors(ulong size, MATRIX(t), MATRIX(x), ARRAY(uint, order), ARRAY(int, exponents),
               ARRAY(pair, to)) {
  const int column = get_global_id(0);
  if (column >= (int)size) {
    return;
  }
  const bool is_second = continues_block(column, size, t_data, t_at);
  const bool is_pair = is_second || continues_block(column + 1, size, t_data, t_at);
  const int j = column - is_second;

  int power = INT_MIN;
  UNROLLED_ON_GPU(8) FOR_EVERY(1, i, 0, size) {
    const real part = pair_size(element_of(x_data, x_at, i, j, is_pair));
    power = max(power, part == 0 ? INT_MIN : ilogb(part) + AT(exponents, i, 0));
  }
#define UNBALANCED(i) \
  pair_shifted(element_of(x_data, x_at, i, j, is_pair), AT(exponents, i, 0) - power)

  real squares = 0, excess = 0, most = 0;  // The sum is Kahan's.
  int largest = 0;
  UNROLLED_ON_GPU(8) FOR_EVERY(1, i, 0, size) {
    const pair value = UNBALANCED(i);
    const real square = value.x * value.x + value.y * value.y;
    const real term = square - excess, sum = squares + term;
    excess = (sum - squares) - term;
    squares = sum;
    largest = square > most ? i : largest;
    most = fmax(most, square);
  }

  const pair turn = UNBALANCED(largest) * (pair)(1, -1) / (sqrt(most) * sqrt(squares));
  UNROLLED_ON_GPU(8) FOR_EVERY(1, i, 0, size) {
    const pair value = pair_times(UNBALANCED(i), turn);
    const real imaginary = i == largest || value.y == 0 ? 0 : is_second ? -value.y : value.y;
    AT(to, AT(order, i, 0), column) = (pair)(value.x, imaginary);
  }
}
)cl"
