R"cl(
// Arithmetic on the complex type T, whose parts are x and y.

#define R OP(part)

// The schoolbook product, for the sums of matrix products and factorizations.
INLINE T OP(multiply)(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

INLINE T OP(times_i)(T a) { return (T)(-a.y, a.x); }
INLINE T OP(over_i)(T a) { return (T)(a.y, -a.x); }

INLINE bool OP(is_finite)(T a) { return fabs(a.x) < INFINITY && fabs(a.y) < INFINITY; }
INLINE bool OP(is_infinite)(T a) { return fabs(a.x) == INFINITY || fabs(a.y) == INFINITY; }

// a.x b.x + a.y b.y by Kahan's method, which recovers the rounding error of one product, so that
// cancellation does no harm.
INLINE R OP(dot)(T a, T b) {
  const R rounded = a.y * b.y;
  const R excess = fma(-a.y, b.y, rounded);
  return fma(a.x, b.x, rounded) - excess;
}

// The same for any finite numbers, as a fraction times 2^exponent.
static R OP(wide_dot)(T a, T b, int* exponent) {
  const int least = -5000, negligible = -100;
  int2 of_a, of_b;
  const T a_fraction = frexp(a, &of_a);
  const T b_fraction = frexp(b, &of_b);
  const int first = a.x == 0 || b.x == 0 ? least : of_a.x + of_b.x;
  const int second = a.y == 0 || b.y == 0 ? least : of_a.y + of_b.y;
  *exponent = max(first, second);
  const T aligned = (T)(ldexp(a_fraction.x, max(first - *exponent, negligible)),
                        ldexp(a_fraction.y, max(second - *exponent, negligible)));
  return OP(dot)(aligned, b_fraction);
}

// By C's Annex G, a number with an infinite part is infinite even if the other is NaN. This gives
// its direction, with parts of 0 and 1.
INLINE T OP(direction)(T a) {
  return (T)(copysign((R)(fabs(a.x) == INFINITY), a.x), copysign((R)(fabs(a.y) == INFINITY), a.y));
}

// A finite factor of an infinite one, whose size does not matter, and in which NaN counts as zero.
INLINE T OP(beside_infinity)(T a) {
  if (OP(is_infinite)(a)) {
    return OP(direction)(a);
  }
  return (T)(a.x == a.x ? a.x : 0, a.y == a.y ? a.y : 0);
}

static T OP(extreme_product)(T a, T b) {
  if (OP(is_finite)(a) && OP(is_finite)(b)) {
    int of_real, of_imaginary;
    const R real = OP(wide_dot)(a, (T)(b.x, -b.y), &of_real);
    const R imaginary_part = OP(wide_dot)(a, b.yx, &of_imaginary);
    return (T)(ldexp(real, of_real), ldexp(imaginary_part, of_imaginary));
  }
  const T plain = OP(multiply)(a, b);
  if (OP(is_infinite)(plain) || !(OP(is_infinite)(a) || OP(is_infinite)(b))) {
    return plain;
  }
  return INFINITY * OP(multiply)(OP(beside_infinity)(a), OP(beside_infinity)(b));
}

// The product with each part accurate, over the whole range.
INLINE T OP(product)(T a, T b) {
  const T usual = (T)(OP(dot)(a, (T)(b.x, -b.y)), OP(dot)(a, b.yx));
  return OP(is_finite)(usual) ? usual : OP(extreme_product)(a, b);
}

static T OP(extreme_quotient)(T a, T b) {
  if (OP(is_finite)(a) && OP(is_finite)(b)) {
    int of_real, of_imaginary, of_norm;
    const R norm = OP(wide_dot)(b, b, &of_norm);
    const R real = OP(wide_dot)(a, b, &of_real) / norm;
    const R imaginary_part = OP(wide_dot)(a, OP(times_i)(b), &of_imaginary) / norm;
    return (T)(ldexp(real, of_real - of_norm), ldexp(imaginary_part, of_imaginary - of_norm));
  }
  if (OP(is_finite)(b) && OP(is_infinite)(a)) {
    return INFINITY * OP(multiply)(OP(direction)(a), (T)(b.x, -b.y));
  }
  if (OP(is_finite)(a) && OP(is_infinite)(b)) {
    const T direction = OP(direction)(b);
    return 0 * OP(multiply)(a / 2, (T)(direction.x, -direction.y));
  }
  return (T)(NAN, NAN);
}

// Whether products of such parts, and their rounding errors, stay within the range.
INLINE bool OP(is_moderate)(T a) {
  const R limit = OP(moderate);
  const T size = fabs(a);
  return size.x < limit && (size.x > 1 / limit || size.x == 0) &&  //
         size.y < limit && (size.y > 1 / limit || size.y == 0);
}

// The quotient with each part accurate, over the whole range.
INLINE T OP(divide)(T a, T b) {
  if (b.y == 0) {
    return a / b.x;
  }
  if (OP(is_moderate)(a) && OP(is_moderate)(b)) {
    return (T)(OP(dot)(a, b), OP(dot)(a, OP(times_i)(b))) / OP(dot)(b, b);
  }
  return OP(extreme_quotient)(a, b);
}

#undef R
)cl"
