R"cl(
// A product of doubles or floats from exact products of bytes, by the Chinese remainder theorem.
// The scheme is that of Ozaki, Uchino and Imamura (arXiv 2504.08009).
//
// Each line of a factor is scaled by a power of two, to a Euclidean norm just under 2^BITS, and is
// rounded to whole numbers. By the Cauchy-Schwarz inequality each sum is then under half the
// product of the MODULI, so its remainders determine it.

// For each modulus, the inverse of the product of the others.
#if MODULI == 15
#define BITS 58
constant uint inverses[MODULI] = {225, 137, 191, 181, 120, 1, 140, 80, 65, 63, 95, 80, 48, 128, 91};
#else
#define BITS 31
constant uint inverses[MODULI] = {225, 83, 180, 158, 68, 132, 33, 115};
#endif

#define REAL_NUMBER WORKING(FIRST_ARRAY)

INLINE int scale_for(REAL_NUMBER norm) {
  return norm > 0 && isfinite(norm) ? BITS - 1 - ilogb(norm) : 0;
}
)cl"
