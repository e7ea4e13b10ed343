R"cl(
// What every product kernel shares.
//
// The two factors are treated alike: each has a `side`, which is the result's rows for the left
// one and its columns for the right one, and a `depth`, along which the sums run.

#define FACTOR FIRST_ARRAY

typedef STORED(FACTOR) stored;
typedef WORKING(FACTOR) element;

typedef struct {
  global const stored* data;
  ulong side_stride, depth_stride;
} factor;

// Tells the compiler of a unit stride, so that it can load whole vectors.
INLINE factor make_factor(global const stored* data, ulong side_stride, ulong depth_stride,
                          const bool along_depth, const bool unit) {
  const factor made = {data, unit && !along_depth ? 1 : side_stride,
                       unit && along_depth ? 1 : depth_stride};
  return made;
}

INLINE factor advanced(factor from, ulong side, ulong depth) {
  from.data += side * from.side_stride + depth * from.depth_stride;
  return from;
}

DEFINE_LOAD(load_elements_1, FACTOR, , 1)

INLINE element element_at(factor from, ulong side, ulong depth) {
  return load_elements_1(advanced(from, side, depth).data, 0, 1);
}

// The sizes are those of one product. In a batch, the next has its factors `left_step` and
// `right_step` elements further on, and its result `row_step` rows and `col_step` columns.
#define PRODUCT_PARAMETERS                                                                   \
  ulong rows, ulong cols, ulong depth, ulong batches, ulong left_step, ulong right_step,     \
      ulong row_step, ulong col_step, global uint *verdict, ulong turn, global void *states, \
      global element *scratch, global const stored *left_data, window left_at,               \
      global const stored *right_data, window right_at
#define LEFT_FACTOR(batch, unit)                                                              \
  make_factor(left_data + left_at.offset + (batch) * left_step, left_at.down, left_at.across, \
              LEFT_ALONG_DEPTH, unit)
#define RIGHT_FACTOR(batch, unit)                                                                  \
  make_factor(right_data + right_at.offset + (batch) * right_step, right_at.across, right_at.down, \
              RIGHT_ALONG_DEPTH, unit)

// Several methods may be enqueued for one product, of which only one stores it. The verdict says
// whose turn it is, and a method that meets data which it cannot take passes the turn on.
#define HAS_TURN (!verdict || *verdict == turn)
#define PASS_TURN_ON *verdict = turn + 1

// Whether a rectangle of sums lies wholly outside the TRIANGLE that is wanted: 0 for all of the
// result, 1 for its lower triangle, and 2 for its upper one.
INLINE bool is_unwanted(ulong top, ulong left, ulong rows, ulong cols) {
  return TRIANGLE == 1 ? left / PARTS >= top + rows : TRIANGLE == 2 && top >= (left + cols) / PARTS;
}

// The sums from `p` on, as the result's formula takes them. Two columns make a complex number.
#if PARTS == 2
#define FUSED(p) vload2(0, p)
#elif LANES == 1
#define FUSED(p) *(p)
#else
#define FUSED(p) WIDE(vload)(0, p)
#endif
)cl"
