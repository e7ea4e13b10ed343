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

// The sum of the products of two lines, from element `from` up to `end`.
INLINE number inner_product(global const number* line, bool conjugated, const number* x, int from,
                            int end) {
  piece sums[2] = {(piece)(0), (piece)(0)};
  int k = from;
  for (; k + 2 * PIECE <= end; k += 2 * PIECE) {
    UNROLLED for (int n = 0; n < 2; ++n) {
      const piece part = PIECE_AT(line, k + n * PIECE);
      sums[n] += TIMES(conjugated ? CONJUGATED(part) : part, *(const piece*)(x + k + n * PIECE));
    }
  }
  number sum = ZERO;
  ROLLED for (; k < end; ++k) { sum += times(conjugate_if(conjugated, line[k]), x[k]); }
  return sum + sum_of_piece(sums[0] + sums[1]);
}

// Overwrites `x` with the solution for a triangle, which is read along memory.
INLINE void substitute_line(number* x, int size, bool upper, bool conjugated, ulong diagonal,
                            MATRIX(t)) {
  const bool by_rows = t_at.across == 1;
  for (int step = 0; step < size; ++step) {
    const int i = upper ? size - 1 - step : step;
    if (by_rows) {
      x[i] -= inner_product(&AT(t, i, 0), conjugated, x, upper ? i + 1 : 0, upper ? size : i);
    }
    const number known = x[i] =
        over(x[i], divisor_of(conjugate_if(conjugated, AT(t, i, i)), diagonal));
    global const number* const column = &AT(t, 0, i);
    const int first = upper ? 0 : i + 1, end = ONLY_IF(!by_rows, upper ? i : size);
    if (t_at.down == 1) {
      STREAMING for (int k = first; k < end; ++k) {
        x[k] -= times(conjugate_if(conjugated, column[k]), known);
      }
    } else {
      ROLLED for (int k = first; k < end; ++k) {
        x[k] -= times(conjugate_if(conjugated, column[k * t_at.down]), known);
      }
    }
  }
}

#endif
)cl"
