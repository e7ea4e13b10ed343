R"cl(
// How a CPU works along short lines.

#if GROUP == 1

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

// The lines that one pass takes together. A multiple of PIECE.
#define AT_ONCE 8

// Subtracts from `count` elements of `x`, from `top` on, their rows of `t` times the `known`
// elements from `first` on, which are whole pieces.
INLINE void subtract_along_rows(number* x, int top, int count, int first, int known,
                                bool conjugated, MATRIX(t)) {
  piece sums[AT_ONCE] = {(piece)(0)};
  ROLLED for (long k = first; k < first + known; k += PIECE) {
    const piece factors = *(const piece*)(x + k);
    UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
      const piece part = PIECE_AT(&AT(t, top + min(n, count - 1), 0), k);
      sums[n] += TIMES(conjugated ? CONJUGATED(part) : part, factors);
    }
  }
  UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
    x[top + min(n, count - 1)] -= n < count ? sum_of_piece(sums[n]) : ZERO;
  }
}

// Subtracts from `x`, from `first` up to `end`, AT_ONCE columns of `t` from `left` on, each times
// its own element of `x`.
INLINE void subtract_columns(number* x, int left, int first, int end, bool conjugated, MATRIX(t)) {
  int i = first;
  ROLLED for (; t_at.down == 1 && i + PIECE <= end; i += PIECE) {
    piece sum = (piece)(0);
    UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
      const piece part = PIECE_AT(&AT(t, 0, left + n), i);
      sum += TIMES(conjugated ? CONJUGATED(part) : part, x[left + n]);
    }
    *(piece*)(x + i) -= sum;
  }
  ROLLED for (; i < end; ++i) {
    number sum = ZERO;
    UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
      sum += times(conjugate_if(conjugated, AT(t, i, left + n)), x[left + n]);
    }
    x[i] -= sum;
  }
}

// Overwrites `x` with the solution for a triangle, which is read along memory.
INLINE void substitute_line(number* x, int size, bool upper, bool conjugated, ulong diagonal,
                            MATRIX(t)) {
  const bool by_rows = t_at.across == 1;
  ROLLED for (int known = 0; known < size; known += AT_ONCE) {
    const int count = min(size - known, AT_ONCE);
    const int top = upper ? size - known - count : known, end = top + count;
    if (by_rows) {
      subtract_along_rows(x, top, count, upper ? end : 0, known, conjugated, t_data, t_at);
    }
    ROLLED for (int step = 0; step < count; ++step) {
      const int k = upper ? end - 1 - step : top + step;
      if (diagonal != UNIT_DIAGONAL) {
        x[k] = over(x[k], divisor_of(conjugate_if(conjugated, AT(t, k, k)), diagonal));
      }
      ROLLED for (int i = upper ? top : k + 1; i < (upper ? k : end); ++i) {
        x[i] -= times(conjugate_if(conjugated, AT(t, i, k)), x[k]);
      }
    }
    if (!by_rows) {
      subtract_columns(x, top, upper ? 0 : end, upper ? top : size, conjugated, t_data, t_at);
    }
  }
}

#endif
)cl"
