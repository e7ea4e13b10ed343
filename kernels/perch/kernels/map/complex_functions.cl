R"cl(
// The elementary functions of the complex type T. Infinities, NaN and the signs of zeros follow C's
// Annex G, and a part overflows only if its true value does.

#define R OP(part)
#define IS_FINITE(x) (fabs(x) < INFINITY)

// Beyond this size, sinh and cosh are half the exponential, and tanh is 1.
#define ONE_SIDED 20

// Scales subnormal numbers up by an even power of two, so that their hypotenuse keeps its digits.
#define TINY (OP(least_normal) * 0x1p60f)
#define LIFT_EXPONENT 120

// Each part of `a` times e^x, where that alone may overflow.
INLINE T OP(times_exp)(T a, R x, R scale) {
  if (x < OP(log_of_most)) {
    return a * (scale * exp(x));
  }
  const R root = exp(x / 4);
  return a * root * (scale * root) * root * root;
}

INLINE T OP(cis)(R angle) { return (T)(cos(angle), sin(angle)); }

INLINE T OP(exp)(T a) {
  if (a.y == 0) {
    return (T)(exp(a.x), a.y);
  }
  if (fabs(a.x) == INFINITY && !IS_FINITE(a.y)) {
    return a.x < 0 ? (T)(0, copysign((R)0, a.y)) : (T)(INFINITY, NAN);
  }
  return OP(times_exp)(OP(cis)(a.y), a.x, 1);
}

// x^2 + y^2 - 1, summed together with all its rounding errors, since most of it may cancel. The
// squares go through fma so that the compiler fuses them with no addition.
INLINE R OP(norm_less_one)(R larger, R smaller) {
  const R first = fma(larger, larger, (R)0), second = fma(smaller, smaller, (R)0);
  const R terms[4] = {first, second, fma(larger, larger, -first), fma(smaller, smaller, -second)};
  R sum = -1, lost = 0;
  UNROLLED for (int n = 0; n < 4; ++n) {
    const R next = sum + terms[n];
    lost += ROUNDING_ERROR(sum, terms[n], next);
    sum = next;
  }
  return sum + lost;
}

INLINE R OP(log_of_size)(T a) {
  const T size = fabs(a);
  const R larger = size.x < size.y ? size.y : size.x, smaller = size.x < size.y ? size.x : size.y;
  if (larger >= 0.5f && larger <= 2) {
    return log1p(OP(norm_less_one)(larger, smaller)) / 2;
  }
  const int shift = larger < TINY ? LIFT_EXPONENT : larger > 1 / TINY ? -1 : 0;
  const R scale = ldexp((R)1, shift);
  return log(hypot(scale * a.x, scale * a.y)) - shift * OP(log_of_2);
}

INLINE T OP(log)(T a) { return (T)(OP(log_of_size)(a), atan2(a.y, a.x)); }

// By squaring, so that small whole powers are as exact as the products.
static T OP(whole_power)(T base, int exponent) {
  base = exponent < 0 ? OP(divide)((T)(1, 0), base) : base;
  T power = base;
  const uint count = abs(exponent);
  for (int bit = 30 - clz(count); bit >= 0; --bit) {
    power = OP(product)(power, power);
    power = (count >> bit & 1) != 0 ? OP(product)(power, base) : power;
  }
  return power;
}

INLINE T OP(pow)(T a, T b) {
  if (b.x == 0 && b.y == 0) {
    return (T)(1, 0);
  }
  if (a.x == 0 && a.y == 0 && b.x > 0) {
    return (T)(0, 0);
  }
  // Near 1, the logarithm is small and gives the more accurate power.
  const bool is_whole = b.y == 0 && fabs(b.x) <= 64 && b.x == trunc(b.x);
  const bool is_near_one = fabs(a.x - 1) + fabs(a.y) < 0.5f;
  if (is_whole && OP(is_finite)(a) && (fabs(b.x) <= 2 || !is_near_one)) {
    return OP(whole_power)(a, (int)b.x);
  }
  // A real power of the size is accurate, where the exponential would magnify the logarithm's
  // error.
  const T logarithm = OP(log)(a);
  const R size = hypot(a.x, a.y), power = pow(size, b.x);
  const bool is_plain = b.y == 0 && (fabs(logarithm.x) > 1 || a.x == 0 || a.y == 0) &&
                        size >= OP(least_normal) && IS_FINITE(size) && IS_FINITE(power) &&
                        IS_FINITE(b.x * logarithm.y);
  if (is_plain) {
    return power * OP(cis)(b.x * logarithm.y);
  }
  return OP(exp)(b.y == 0 ? b.x * logarithm : OP(product)(b, logarithm));
}

// Finds the larger part of the root first, which involves no cancellation.
INLINE T OP(sqrt)(T a) {
  if (fabs(a.y) == INFINITY) {
    return (T)(INFINITY, a.y);
  }
  const int shift = fabs(a.x) < TINY && fabs(a.y) < TINY ? LIFT_EXPONENT : -2;
  const T scaled = a * ldexp((R)1, shift);
  const R larger = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) * ldexp((R)1, -shift / 2);
  const R smaller = larger == 0 ? 0 : fabs(a.y) / (2 * larger);
  return a.x >= 0 ? (T)(larger, copysign(smaller, a.y)) : (T)(smaller, copysign(larger, a.y));
}

// (sinh(x) a.x, cosh(x) a.y)
INLINE T OP(times_sinh_and_cosh)(T a, R x) {
  if (fabs(x) > ONE_SIDED) {
    return OP(times_exp)((T)(x < 0 ? -a.x : a.x, a.y), fabs(x), 0.5f);
  }
  return (T)(sinh(x), cosh(x)) * a;
}

INLINE T OP(sinh)(T a) {
  if (a.y == 0) {
    return (T)(sinh(a.x), a.y);
  }
  if (!IS_FINITE(a.y) && (a.x == 0 || fabs(a.x) == INFINITY)) {
    return (T)(a.x, NAN);
  }
  return OP(times_sinh_and_cosh)(OP(cis)(a.y), a.x);
}

INLINE T OP(cosh)(T a) {
  if (a.y == 0) {
    return (T)(cosh(a.x), copysign((R)1, a.x) * a.y);
  }
  if (!IS_FINITE(a.y) && (a.x == 0 || fabs(a.x) == INFINITY)) {
    return a.x == 0 ? (T)(NAN, 0) : (T)(INFINITY, NAN);
  }
  return OP(times_sinh_and_cosh)(OP(cis)(a.y).yx, a.x).yx;
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing cancels.
INLINE T OP(tanh)(T a) {
  if (a.y == 0) {
    return (T)(tanh(a.x), a.y);
  }
  if (!IS_FINITE(a.y) && (a.x == 0 || fabs(a.x) == INFINITY)) {
    return a.x == 0 ? (T)(a.x, NAN) : (T)(copysign((R)1, a.x), copysign((R)0, a.y));
  }
  const T turn = OP(cis)(a.y);
  if (fabs(a.x) > ONE_SIDED && IS_FINITE(a.y)) {
    const R decay = 2 * exp(-fabs(a.x));
    return (T)(copysign((R)1, a.x), turn.y * decay * (turn.x * decay));
  }
  const R odd = sinh(a.x), even = cosh(a.x);
  const R divisor = odd * odd + turn.x * turn.x;
  return (T)(odd * (even / divisor), turn.y * (turn.x / divisor));
}

INLINE T OP(sin)(T a) { return OP(over_i)(OP(sinh)(OP(times_i)(a))); }
INLINE T OP(cos)(T a) { return OP(cosh)(OP(times_i)(a)); }
INLINE T OP(tan)(T a) { return OP(over_i)(OP(tanh)(OP(times_i)(a))); }

#undef R
)cl"
