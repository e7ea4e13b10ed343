R"cl(
// The words that all kernels share. They come after the formulas, so that a user's element function
// is free to use the same names. These are defined just before:
//
//   NUMBER            the element type that the kernels compute with: that of the body formula, or
//                     else of the result formula, or else the one type of the program
//   COMPLEX, INTEGER  whether NUMBER is of that kind
//   ON_CPU, ON_GPU    the kind of device. One that is simulated on the other kind is neither

// GROUP, where a family sets it, is the number of work-items in a group.
#define KERNEL_OF(size) kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#define KERNEL KERNEL_OF(GROUP)

// The mask changes nothing. Without it, PoCL 5 can lose the quotients of this number at barriers.
#define LOCAL_ID (uint)(get_local_id(0) & 0xffff)

#define ZERO (NUMBER)(0)

#if COMPLEX
#define REAL OF(NUMBER, part)
#define ONE (NUMBER)(1, 0)
#define TIMES(a, b) OF(NUMBER, multiply)(a, b)
#define OVER(a, b) OF(NUMBER, divide)(a, b)
#define MODULUS(a) hypot((a).x, (a).y)
#else
#define REAL OF(NUMBER, one)
#define ONE (NUMBER)(1)
#define TIMES(a, b) ((a) * (b))
#define OVER(a, b) ((a) / (b))
#define MODULUS(a) fabs(a)
#endif

// Starts to bring an address into a CPU's cache. Any address will do.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(p) __builtin_prefetch((const void*)(size_t)(p), 0, 2)
#else
#define PREFETCH(p)
#endif

// Unless told, clang splits 512-bit vectors in two on Intel's CPUs, and a function's sums then
// spill.
#ifdef __clang__
#define WHOLE_VECTORS __attribute__((min_vector_width(512)))
#else
#define WHOLE_VECTORS
#endif

// Transposes a square of N vectors. Each round separates the even lanes from the odd ones.
#define TRANSPOSE(type, square, N)                                          \
  UNROLLED for (uint round = 1; round < N; round *= 2) {                    \
    type sorted[N];                                                         \
    UNROLLED for (uint n = 0; n < N / 2; ++n) {                             \
      sorted[n] = (type)(square[2 * n].even, square[2 * n + 1].even);       \
      sorted[n + N / 2] = (type)(square[2 * n].odd, square[2 * n + 1].odd); \
    }                                                                       \
    UNROLLED for (uint n = 0; n < N; ++n) { square[n] = sorted[n]; }        \
  }
)cl"
