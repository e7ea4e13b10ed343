R"cl(
// Roots of unity. They are computed where they are used, so a transform needs no table, and those
// with constant arguments cost nothing.

// The quarter turn as the sum of two numbers.
#if IN_DOUBLE
#define QUARTER_TURN 0x1.921fb54442d18p+0
#define QUARTER_TURN_REST 0x1.1a62633145c07p-54
#else
#define QUARTER_TURN 0x1.921fb6p+0f
#define QUARTER_TURN_REST -0x1.777a5cp-25f
#endif

#define ONE_OVER(factorial) (1 / (REAL)factorial)

INLINE NUMBER conjugate(NUMBER a) { return (NUMBER)(a.x, -a.y); }

// Taylor's series of (sin x - x) / x^3 and (cos x - 1) / x^2 in the square of x, for |x| <= pi / 4.
INLINE NUMBER series(REAL square) {
  NUMBER sum = (NUMBER)(0, -ONE_OVER(3628800));
#if IN_DOUBLE
  sum = (NUMBER)(ONE_OVER(355687428096000), ONE_OVER(20922789888000));
  sum = sum * square - (NUMBER)(ONE_OVER(1307674368000), ONE_OVER(87178291200));
  sum = sum * square + (NUMBER)(ONE_OVER(6227020800), ONE_OVER(479001600));
  sum = sum * square - (NUMBER)(ONE_OVER(39916800), ONE_OVER(3628800));
#endif
  sum = sum * square + (NUMBER)(ONE_OVER(362880), ONE_OVER(40320));
  sum = sum * square - (NUMBER)(ONE_OVER(5040), ONE_OVER(720));
  sum = sum * square + (NUMBER)(ONE_OVER(120), ONE_OVER(24));
  return sum * square - (NUMBER)(ONE_OVER(6), ONE_OVER(2));
}

// exp(-2 pi i k / n), for k <= n. Whole quarter turns are taken off in integers, and the rest of
// the angle is kept to twice the precision, so the error is under a unit in the last place.
INLINE NUMBER root(uint k, uint n) {
  const REAL inverse = 1 / (REAL)n;
  const uint quarters = (uint)((float)k * (float)(4 * inverse) + 0.5f);
  const REAL rest = (int)(4 * k - quarters * n);
  const REAL fraction = rest * inverse;
  const REAL lost = fma(-fraction, (REAL)n, rest) * inverse;
  const REAL shift = fraction * QUARTER_TURN_REST + lost * QUARTER_TURN;

  const REAL x = fraction * QUARTER_TURN;
  const NUMBER tails = series(x * x);
  const REAL sine = fma(fraction, QUARTER_TURN, shift + x * x * x * tails.x);
  const REAL cosine = fma(x, x * tails.y - shift, (REAL)1);
  const NUMBER turned = (quarters & 1) != 0 ? (NUMBER)(-sine, -cosine) : (NUMBER)(cosine, -sine);
  return (quarters & 2) != 0 ? -turned : turned;
}

// Sets powers[r] to root(r * k, n), for 0 < r < count. Most are products, of so few factors that
// their errors stay at a few units.
INLINE void powers_of_root(NUMBER* powers, uint count, uint k, uint n) {
  UNROLLED for (uint r = 1; r < count; ++r) {
    const uint low = r < 4 ? 1 : r % 4 != 0 ? r % 4 : 4;
    powers[r] = r == low || r % 16 == 0 ? root(r * k, n) : TIMES(powers[r - low], powers[low]);
  }
}
)cl"
