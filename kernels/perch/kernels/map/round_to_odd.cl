R"cl(
// The float beside x whose last bit is set, unless x is a float. Rounding that to 16 bits is like
// rounding x itself, where the nearest float might fall on a tie. `back` converts to x's type A.
#define ROUNDED_TO_ODD(x, back)                                                 \
  odd_neighbour(NEAREST(x), WIDE(convert_int)(back(NEAREST(x)) != x && x == x), \
                WIDE(convert_int)(x < (A)(0) ? back(NEAREST(x)) < x : back(NEAREST(x)) > x))
#define NEAREST(x) WIDE(convert_float)(x)

INLINE WIDE(float)
    odd_neighbour(WIDE(float) nearest, WIDE(int) is_inexact, WIDE(int) is_too_large) {
  const WIDE(int) bits = WIDE(as_int)(nearest);
  const WIDE(int) towards_zero = is_too_large ? bits - 1 : bits;
  return WIDE(as_float)(is_inexact ? towards_zero | 1 : bits);
}
)cl"
