R"cl(
// Arithmetic on the complex type T, whose parts are x and y.

#define R OP(part)

INLINE T OP(multiply)(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// Smith's method, which never squares the divisor and so overflows only when it must.
INLINE T OP(divide)(T a, T b) {
  if (fabs(b.x) >= fabs(b.y)) {
    const R ratio = b.y == 0 ? 0 : b.y / b.x;
    return (T)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  }
  const R ratio = b.x / b.y;
  return (T)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.x * ratio + b.y);
}

INLINE T OP(times_i)(T a) { return (T)(-a.y, a.x); }
INLINE T OP(over_i)(T a) { return (T)(a.y, -a.x); }

INLINE T OP(exp)(T a) { return a.y == 0 ? (T)(exp(a.x), a.y) : exp(a.x) * (T)(cos(a.y), sin(a.y)); }
INLINE T OP(log)(T a) { return (T)(log(hypot(a.x, a.y)), atan2(a.y, a.x)); }

INLINE T OP(pow)(T a, T b) {
  if (a.x == 0 && a.y == 0 && b.x >= 0) {
    return (T)(b.x == 0 && b.y == 0 ? 1 : 0, 0);
  }
  return OP(exp)(OP(multiply)(b, OP(log)(a)));
}

// Finds the larger part of the root first, which involves no cancellation.
INLINE T OP(sqrt)(T a) {
  const R larger = sqrt(fabs(a.x) / 2 + hypot(a.x / 2, a.y / 2));
  const R smaller = larger == 0 ? 0 : fabs(a.y) / (2 * larger);
  return a.x >= 0 ? (T)(larger, copysign(smaller, a.y)) : (T)(smaller, copysign(larger, a.y));
}

INLINE T OP(sinh)(T a) { return (T)(sinh(a.x) * cos(a.y), cosh(a.x) * sin(a.y)); }
INLINE T OP(cosh)(T a) { return (T)(cosh(a.x) * cos(a.y), sinh(a.x) * sin(a.y)); }

// The addition formula stays finite where sinh and cosh would overflow.
INLINE T OP(tanh)(T a) {
  const R x = tanh(a.x);
  const R y = tan(a.y);
  return OP(divide)((T)(x, y), (T)(1, x * y));
}

INLINE T OP(sin)(T a) { return OP(over_i)(OP(sinh)(OP(times_i)(a))); }
INLINE T OP(cos)(T a) { return OP(cosh)(OP(times_i)(a)); }
INLINE T OP(tan)(T a) { return OP(over_i)(OP(tanh)(OP(times_i)(a))); }

#undef R
)cl"
