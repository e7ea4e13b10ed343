R"cl(
// Gaussian elimination in one work-item of a CPU.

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
INLINE void eliminate(ulong size, bool pivoting, MATRIX(a), ARRAY(uint, exchanges)) {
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
)cl"
