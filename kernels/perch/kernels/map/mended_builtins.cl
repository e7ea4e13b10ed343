R"cl(
// MENDED(name) is a built-in function or, on a driver where that is wrong, a way round it.

#ifdef POCL_DEVICE_ADDRESS_BITS

#define MENDED(name) mended_##name
#define OVERLOADED INLINE __attribute__((overloadable))

#ifdef cl_khr_fp64
#define IF_DOUBLE(code) code
#else
#define IF_DOUBLE(code)
#endif

// Far below zero, tgamma loses its digits before it underflows. The recurrence leads away from
// there.
#define DEFINE_TGAMMA(real, least_sound)                                 \
  OVERLOADED WIDE(real) mended_tgamma(WIDE(real) x) {                    \
    WIDE(real) factors = x;                                              \
    UNROLLED for (int n = 1; n < 16; ++n) { factors *= x + (real)n; }    \
    const WIDE(real) limit = least_sound, one = 1;                       \
    return tgamma(x < limit ? x + 16 : x) / (x < limit ? factors : one); \
  }

DEFINE_TGAMMA(float, -30)
IF_DOUBLE(DEFINE_TGAMMA(double, -165))

// A product within lgamma overflows just before its result does. That far out, two terms are all of
// it.
#define DEFINE_LGAMMA(real)                                   \
  OVERLOADED WIDE(real) mended_lgamma(WIDE(real) x) {         \
    return x > (real)0x1p100f ? x * (log(x) - 1) : lgamma(x); \
  }

DEFINE_LGAMMA(float)
IF_DOUBLE(DEFINE_LGAMMA(double))

#if LANES == 1

#define mended_sin sin
#define mended_cos cos
#define mended_tan tan
#define mended_pow pow
#define mended_fmod fmod
#define mended_remainder remainder

#else

// In a vector of floats, one angle of 2^23 or more spoils the smaller ones. So they go apart.
#define DEFINE_BY_SIZE(mended, name)                                   \
  OVERLOADED WIDE(float) mended(WIDE(float) angle) {                   \
    const WIDE(float) zero = 0, least_large = 0x1p23f;                 \
    const WIDE(int) is_small = fabs(angle) < least_large;              \
    const WIDE(float) of_small = name(is_small ? angle : zero);        \
    if (all(is_small)) {                                               \
      return of_small;                                                 \
    }                                                                  \
    return is_small ? of_small : name(is_small ? least_large : angle); \
  }                                                                    \
  IF_DOUBLE(OVERLOADED WIDE(double) mended(WIDE(double) angle) { return name(angle); })

DEFINE_BY_SIZE(mended_sin, sin)
DEFINE_BY_SIZE(mended_cos, cos)
DEFINE_BY_SIZE(mended_tan, tan)

// In a vector of doubles, a power may take another lane's special case, and a remainder may never
// end.
#define DEFINE_LANE_BY_LANE(mended, name)                                                 \
  OVERLOADED WIDE(float) mended(WIDE(float) a, WIDE(float) b) { return name(a, b); }      \
  IF_DOUBLE(OVERLOADED WIDE(double) mended(WIDE(double) a, WIDE(double) b) {              \
    ROLLED for (int lane = 0; lane < LANES; ++lane) { a[lane] = name(a[lane], b[lane]); } \
    return a;                                                                             \
  })

DEFINE_LANE_BY_LANE(mended_pow, pow)
DEFINE_LANE_BY_LANE(mended_fmod, fmod)
DEFINE_LANE_BY_LANE(mended_remainder, remainder)

#endif

#else

#define MENDED(name) name

#endif
)cl"
