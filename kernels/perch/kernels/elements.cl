R"cl(
// The element types. Every program starts with this file.
//
// A type such as f16 has a form in memory (f16_stored), a form to compute in (f16_one), and a form
// for LANES neighbours of a row (f16). LANES is 1 on a GPU and a register's worth on a CPU.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// OF(f16, stored) is f16_stored. In a function's code, OP(x) is that of its result's type.
#define OF(type, member) JOIN(type, _##member)
#define OP(member) JOIN(T, _##member)

#if LANES == 1
#define WIDTH
#else
#define WIDTH LANES
#endif
#define WIDE(name) JOIN(name, WIDTH)

// Element (i, j) is at offset + i * down + j * across.
typedef struct {
  ulong offset, down, across;
} window;

// Conversions between the two forms of a variable that has N lanes. N is empty for one.
#define AS_IS(N, from, to) to = from
#define TO_INT(N, from, to) to = JOIN(convert_int, N)(from)
#define TO_CHAR(N, from, to) to = JOIN(convert_char, N)(from)
#define TO_UCHAR(N, from, to) to = JOIN(convert_uchar, N)(from)
#define TO_SHORT(N, from, to) to = JOIN(convert_short, N)(from)
#define TO_USHORT(N, from, to) to = JOIN(convert_ushort, N)(from)
#define FROM_HALF(N, from, to) to = JOIN(vload_half, N)(0, (const half*)&from)
#define TO_HALF(N, from, to) JOIN(JOIN(vstore_half, N), _rte)(from, 0, (half*)&to)
#define FROM_BFLOAT(N, from, to) to = JOIN(as_float, N)(JOIN(convert_uint, N)(from) << 16)
#define TO_BFLOAT(N, from, to)                                              \
  const JOIN(uint, N) bits = JOIN(as_uint, N)(from);                        \
  const JOIN(uint, N) to_nearest_even = bits + 0x7fffu + (bits >> 16 & 1u); \
  to = JOIN(convert_ushort, N)((from != from ? bits | 0x400000u : to_nearest_even) >> 16)

// clang-format off
//              stored   working  decode       encode     lowest     highest
#define f32_row  float,   float,   AS_IS,       AS_IS,     -INFINITY, INFINITY
#define f64_row  double,  double,  AS_IS,       AS_IS,     -INFINITY, INFINITY
#define f16_row  ushort,  float,   FROM_HALF,   TO_HALF,   -INFINITY, INFINITY
#define bf16_row ushort,  float,   FROM_BFLOAT, TO_BFLOAT, -INFINITY, INFINITY
#define c32_row  float2,  float2,  AS_IS,       AS_IS,     0,         0
#define c64_row  double2, double2, AS_IS,       AS_IS,     0,         0
#define i8_row   char,    int,     TO_INT,      TO_CHAR,   INT_MIN,   INT_MAX
#define u8_row   uchar,   int,     TO_INT,      TO_UCHAR,  INT_MIN,   INT_MAX
#define i16_row  short,   int,     TO_INT,      TO_SHORT,  INT_MIN,   INT_MAX
#define u16_row  ushort,  int,     TO_INT,      TO_USHORT, INT_MIN,   INT_MAX
#define i32_row  int,     int,     AS_IS,       AS_IS,     INT_MIN,   INT_MAX
#define u32_row  uint,    uint,    AS_IS,       AS_IS,     0,         UINT_MAX
#define i64_row  long,    long,    AS_IS,       AS_IS,     LONG_MIN,  LONG_MAX
#define u64_row  ulong,   ulong,   AS_IS,       AS_IS,     0,         ULONG_MAX

// The parts of the complex types, and their range.
#define c32_part         float
#define c32_least_normal FLT_MIN
#define c32_moderate     0x1p50f
#define c32_log_of_most  88
#define c32_log_of_2     M_LN2_F
#define c64_part         double
#define c64_least_normal DBL_MIN
#define c64_moderate     0x1p480
#define c64_log_of_most  709
#define c64_log_of_2     M_LN2

#define PICK_STORED(stored, working, decode, encode, lowest, highest) stored
#define PICK_WORKING(stored, working, decode, encode, lowest, highest) working
#define PICK_DECODE(stored, working, decode, encode, lowest, highest) decode
#define PICK_ENCODE(stored, working, decode, encode, lowest, highest) encode
#define PICK_LOWEST(stored, working, decode, encode, lowest, highest) lowest
#define PICK_HIGHEST(stored, working, decode, encode, lowest, highest) highest
// clang-format on
#define PICK(picker, row) picker(row)
#define STORED(type) PICK(PICK_STORED, OF(type, row))
#define WORKING(type) PICK(PICK_WORKING, OF(type, row))
#define DECODE(type) PICK(PICK_DECODE, OF(type, row))
#define ENCODE(type) PICK(PICK_ENCODE, OF(type, row))
#define LOWEST(type) (type)((WORKING(type))PICK(PICK_LOWEST, OF(type, row)))
#define HIGHEST(type) (type)((WORKING(type))PICK(PICK_HIGHEST, OF(type, row)))
#define CONVERT(type) WIDE(JOIN(convert_, WORKING(type)))
#define SATURATE(type, x) CONVERT(type)(JOIN(WIDE(JOIN(convert_, STORED(type))), _sat)(x))

// Integer arithmetic of the type T that wraps, which signed arithmetic need not.
#define unsigned_int uint
#define unsigned_uint uint
#define unsigned_long ulong
#define unsigned_ulong ulong
#define UNSIGNED(x) WIDE(JOIN(as_, JOIN(unsigned_, WORKING(T))))(x)
#define WRAPPING(a, operator, b) CONVERT(T)(UNSIGNED(a) operator UNSIGNED(b))

// A vector of a type's stored form that needs only the alignment of its elements.
#define LOOSE(type, N, name) \
  typedef JOIN(STORED(type), N) __attribute__((aligned(sizeof(STORED(type))))) name

#define FIRST_NUMBERS 0
#define FIRST2_NUMBERS 0, 1
#define FIRST4_NUMBERS FIRST2_NUMBERS, 2, 3
#define FIRST8_NUMBERS FIRST4_NUMBERS, 4, 5, 6, 7
#define FIRST16_NUMBERS FIRST8_NUMBERS, 8, 9, 10, 11, 12, 13, 14, 15
#define COUNTING(type, N) (JOIN(type, N))(JOIN(JOIN(FIRST, N), _NUMBERS))
#define LANE_NUMBERS(type) COUNTING(type, WIDTH)

// On x86, a vector that starts in an array can be read whole unless it reaches into the next page.
// And strided elements must go SINGLY, since gathers and scatters are far slower on many of its
// CPUs.
#ifdef __x86_64__
#define SINGLY volatile
#define CAN_READ_WHOLE(p, bytes) ((size_t)(p) % 4096 <= 4096 - (bytes))
#else
#define SINGLY
#define CAN_READ_WHOLE(p, bytes) false
#endif

// N elements, together or one by one. The compiler keeps a union in registers only if all its
// indices are constants, so each way of loading or storing has its own.
#define BY_LANE(type, N, COUNT) \
  union {                       \
    JOIN(STORED(type), N) all;  \
    STORED(type) each[COUNT];   \
  }

// Defines name(p, stride, lanes), which loads COUNT elements. Those from `lanes` on repeat the
// last, so that they hold no value that could trap.
#define DEFINE_LOAD(name, type, N, COUNT)                                                       \
  INLINE JOIN(WORKING(type), N) name(global const STORED(type) * p, ulong stride, uint lanes) { \
    LOOSE(type, N, loose);                                                                      \
    BY_LANE(type, N, COUNT) read, few;                                                          \
    if (COUNT == 1 || (stride == 1 && lanes == COUNT)) {                                        \
      read.all = *(global const loose*)p;                                                       \
    } else if (stride == 0) {                                                                   \
      read.all = (JOIN(STORED(type), N))(*p);                                                   \
    } else if (stride == 1 && CAN_READ_WHOLE(p, sizeof read.all)) {                             \
      const JOIN(STORED(type), N) whole = *(global const loose*)p, last = p[lanes - 1];         \
      read.all = COUNTING(STORED(type), N) < (JOIN(STORED(type), N))(lanes) ? whole : last;     \
    } else if (stride == 1 || lanes < COUNT) {                                                  \
      for (uint lane = 0; lane < COUNT; ++lane) {                                               \
        few.each[lane] =                                                                        \
            ((global const SINGLY STORED(type)*)p)[(lane < lanes ? lane : lanes - 1) * stride]; \
      }                                                                                         \
      read.all = few.all;                                                                       \
    } else {                                                                                    \
      UNROLLED for (uint lane = 0; lane < COUNT; ++lane) {                                      \
        read.each[lane] = ((global const SINGLY STORED(type)*)p)[lane * stride];                \
      }                                                                                         \
    }                                                                                           \
    JOIN(WORKING(type), N) value;                                                               \
    DECODE(type)(N, read.all, value);                                                           \
    return value;                                                                               \
  }

#define DEFINE_STORE(name, type)                                                    \
  INLINE void name(type value, global STORED(type) * p, ulong stride, uint lanes) { \
    LOOSE(type, WIDTH, loose);                                                      \
    BY_LANE(type, WIDTH, LANES) written, few;                                       \
    ENCODE(type)(WIDTH, value, written.all);                                        \
    if (LANES == 1 || (stride == 1 && lanes == LANES)) {                            \
      *(global loose*)p = written.all;                                              \
    } else if (lanes == LANES) {                                                    \
      UNROLLED for (uint lane = 0; lane < LANES; ++lane) {                          \
        ((global SINGLY STORED(type)*)p)[lane * stride] = written.each[lane];       \
      }                                                                             \
    } else {                                                                        \
      few.all = written.all;                                                        \
      UNROLLED for (uint piece = LANES / 2; piece > 0; piece /= 2) {                \
        const ulong first = lanes & -2 * piece;                                     \
        if (lanes & piece) {                                                        \
          UNROLLED for (uint n = 0; n < piece; ++n) {                               \
            p[(first + n) * stride] = few.each[first + n];                          \
          }                                                                         \
        }                                                                           \
      }                                                                             \
    }                                                                               \
  }

#define DEFINE_ELEMENT(type)                      \
  typedef STORED(type) OF(type, stored);          \
  typedef WORKING(type) OF(type, one);            \
  typedef WIDE(WORKING(type)) type;               \
  DEFINE_LOAD(OF(type, load), type, WIDTH, LANES) \
  DEFINE_STORE(OF(type, store), type)             \
  INLINE type OF(type, as_stored)(type value) {   \
    WIDE(STORED(type)) stored;                    \
    ENCODE(type)(WIDTH, value, stored);           \
    DECODE(type)(WIDTH, stored, value);           \
    return value;                                 \
  }

DEFINE_ELEMENT(u64)

INLINE u64 positions(ulong first, ulong stride) { return first + LANE_NUMBERS(ulong) * stride; }

// Exactly what was lost when a + b was rounded to `sum`, by Knuth's method.
#define ROUNDING_ERROR(a, b, sum) (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))
// What of such a loss can be added back. Beside an infinity it is NaN, and counts as nothing.
#define REGAINED(type, lost) ((lost) - (lost) == (type)(0) ? (lost) : (type)(0))

// CHOOSE takes `then` in the lanes where a comparison holds, even one of a type of another size.
#if LANES == 1
#define IN_ALL_LANES(holds) (holds)
#define CHOOSE(type, holds, then, otherwise) ((holds) ? (then) : (otherwise))
#else
#define IN_ALL_LANES(holds) all(holds)
#define CHOOSE(type, holds, then, otherwise) \
  (CONVERT(type)(WIDE(convert_int)(holds)) != (type)(0) ? (then) : (otherwise))
#endif
)cl"
