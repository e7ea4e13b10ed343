R"cl(
// Euclidean norms by Blue's method: small, middling and large values are squared apart, the first
// and last scaled by a power of two, so no square leaves the range. NaN counts as middling.

#define float_small_below 0x1p-63f
#define float_large_above 0x1p40f
#define float_norm_scale 0x1p86f
#define double_small_below 0x1p-511
#define double_large_above 0x1p480
#define double_norm_scale 0x1p563

#define NORM_SCALE(type) OF(WORKING(type), norm_scale)
#define IS_SMALL(type, x) (fabs(x) < OF(WORKING(type), small_below))
#define IS_LARGE(type, x) (fabs(x) > OF(WORKING(type), large_above))
#define SQUARED(x) ((x) * (x))

// A plain sum of a few squares is middling if none is large, and any small ones are lost in it.
#define MOST_SQUARE(type) SQUARED(OF(WORKING(type), large_above))
#define IS_MIDDLING_SUM(type, sum) ((sum) >= 1 / MOST_SQUARE(type) && (sum) <= MOST_SQUARE(type))

#define SMALL_SQUARE(type, x) SQUARED((IS_SMALL(type, x) ? (x) : (type)(0)) * NORM_SCALE(type))
#define MIDDLING_SQUARE(type, x) SQUARED(IS_SMALL(type, x) || IS_LARGE(type, x) ? (type)(0) : (x))
#define LARGE_SQUARE(type, x) \
  SQUARED((IS_LARGE(type, x) ? (x) : (type)(0)) * (1 / NORM_SCALE(type)))

#define NORM_OF_SQUARES(type, small, middling, large)               \
  ((middling) != (middling) ? (middling)                            \
                            : hypot(sqrt(large) * NORM_SCALE(type), \
                                    hypot(sqrt(middling), sqrt(small) * (1 / NORM_SCALE(type)))))
)cl"
