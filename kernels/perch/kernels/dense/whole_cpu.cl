R"cl(
// Whole factorizations in one work-item of a CPU, for matrices so small that launches would take
// longer than their arithmetic.

// A piece of a line. The lines are too short for the loops that a compiler would vectorise.
#if COMPLEX
#define PIECE 1
typedef number piece;
#define CONJUGATED(a) conjugate(a)
#define FROM(start, k, then, otherwise) (then)
INLINE number sum_of_piece(piece a) { return a; }
#else
#define PIECE 8
typedef JOIN(WORKING(NUMBER), 8) __attribute__((aligned(sizeof(number)))) piece;
#define CONJUGATED(a) (a)
#define FROM(start, k, then, otherwise) \
  (COUNTING(WORKING(NUMBER), 8) >= (piece)((start) - (k)) ? (then) : (otherwise))
INLINE number sum_of_piece(piece a) { return dot(a.lo + a.hi, (JOIN(WORKING(NUMBER), 4))(1)); }
#endif

#define PIECE_AT(line, k) *(global piece*)((line) + (k))

// Pieces end with their line, so the one that has `start` begins before it, and FROM leaves those
// lanes alone. What a line has before its first piece is left to FOR_REST.
#define FOR_PIECES(k, start, size) \
  for (long k = (size) - PIECE; k >= 0 && k + PIECE > (start); k -= PIECE)
#define FOR_REST(k, start, size) for (int k = start; k < (size) % PIECE; ++k)

// The lines whose multiples are subtracted in one pass over another.
#define AT_ONCE 8

// Subtracts from a row, from column `start` on, the multiples of `count` rows that lie `pitch`
// apart.
INLINE void subtract_rows(global number* row, global const number* others, ulong pitch,
                          const number* multiples, const int count, int start, int size) {
  FOR_PIECES(k, start, size) {
    piece value = PIECE_AT(row, k);
    UNROLLED for (int n = 0; n < count; ++n) {
      value -= TIMES(multiples[n], PIECE_AT(others + n * pitch, k));
    }
    PIECE_AT(row, k) = FROM(start, k, value, PIECE_AT(row, k));
  }
  FOR_REST(k, start, size) {
    UNROLLED for (int n = 0; n < count; ++n) {
      row[k] -= TIMES(multiples[n], others[n * pitch + k]);
    }
  }
}

// Subtracts from row i of `a` its multiples of the rows from `first` up to `end`.
#define UPDATE_ROW(i, from, first, end, multiple_of)                                            \
  {                                                                                             \
    number multiples[AT_ONCE];                                                                  \
    int above = first;                                                                          \
    for (; above + AT_ONCE <= (end); above += AT_ONCE) {                                        \
      UNROLLED for (int n = 0; n < AT_ONCE; ++n) { multiples[n] = multiple_of(i, above + n); }  \
      subtract_rows(&AT(a, i, 0), &AT(a, above, 0), a_at.down, multiples, AT_ONCE, from, size); \
    }                                                                                           \
    for (; above < (end); ++above) {                                                            \
      multiples[0] = multiple_of(i, above);                                                     \
      subtract_rows(&AT(a, i, 0), &AT(a, above, 0), a_at.down, multiples, 1, from, size);       \
    }                                                                                           \
  }

// As `factorize_lu`, for a row-major matrix. Within AT_ONCE columns, a column and a row are brought
// up to date only when their turn comes.
KERNEL whole_lu(ulong size, ulong pivoting, MATRIX(a), ARRAY(uint, exchanges)) {
#define MULTIPLIER(i, j) AT(a, i, j)
  for (int first = 0; first < size; first += AT_ONCE) {
    const int end = min(first + AT_ONCE, (int)size);
    for (int j = first; j < end; ++j) {
      candidate best = NO_CANDIDATE;
      for (int i = j; i < size; ++i) {
        number value = AT(a, i, j);
        ROLLED for (int k = first; k < j; ++k) { value -= times(AT(a, i, k), AT(a, k, j)); }
        AT(a, i, j) = value;
        const candidate next = candidate_at(value, i);
        best = next.size > best.size && (pivoting || i == j) ? next : best;
      }
      AT(exchanges, j, 0) = best.row - j / LEAF * LEAF;
      global number* const upper = &AT(a, j, 0);
      global number* const lower = &AT(a, best.row, 0);
      FOR_PIECES(k, 0, size) {
        const piece held = PIECE_AT(upper, k);
        PIECE_AT(upper, k) = PIECE_AT(lower, k);
        PIECE_AT(lower, k) = held;
      }
      FOR_REST(k, 0, size) {
        const number held = upper[k];
        upper[k] = lower[k];
        lower[k] = held;
      }
      const number pivot = upper[j];
      for (int i = j + 1; i < ONLY_IF(rough_size(pivot) != 0, size); ++i) {
        AT(a, i, j) = over(AT(a, i, j), pivot);
      }
      UPDATE_ROW(j, j + 1, first, j, MULTIPLIER)
    }
    for (int i = end; i < size; ++i) {
      UPDATE_ROW(i, end, first, end, MULTIPLIER)
    }
  }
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
    real squares = 0;
    for (int i = j; i < size; ++i) {
      u[i] -= times(v[i], conjugate(z[j])) + times(z[i], conjugate(v[j]));
      squares += i > j + 1 ? squared(u[i]) : 0;
    }
    const reflector h = reflector_for(j + 1 < size ? u[j + 1] : ZERO, squares);
    AT(band, 2 * j, 0) = from_real(real_part(u[j]));
    AT(band, 2 * j + 1, 0) = h.image;
    for (int i = 0; i < size; ++i) {
      const number unit = i == j + 1 ? ONE : ZERO;
      u[i] = i > j + 1 ? times(u[i], h.scale) : unit;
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
)cl"
