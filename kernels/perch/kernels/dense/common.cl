R"cl(
// What the kernels of the dense solvers share: arithmetic on the real or complex type NUMBER, and
// loops that share work among a group.
//
// A group is WARPS warps of WARP neighbouring work-items. Only on NVIDIA does any code count on a
// warp running in step, and there that macro is the compute capability. On a CPU a group is one
// work-item, so the same loops run over adjacent elements there, and the compiler vectorises them.

typedef NUMBER number;
typedef REAL real;

#if DOUBLE
#define LIMITS DBL
#else
#define LIMITS FLT
#endif

#define EPSILON JOIN(LIMITS, _EPSILON)
#define SMALL (JOIN(LIMITS, _MIN) / EPSILON)

#if COMPLEX
INLINE number from_real(real a) { return (number)(a, 0); }
INLINE real real_part(number a) { return a.x; }
INLINE number conjugate(number a) { return (number)(a.x, -a.y); }
INLINE real squared(number a) { return a.x * a.x + a.y * a.y; }
INLINE real rough_size(number a) { return fabs(a.x) + fabs(a.y); }
INLINE real larger_part(number a) { return fmax(fabs(a.x), fabs(a.y)); }
#else
INLINE number from_real(real a) { return a; }
INLINE real real_part(number a) { return a; }
INLINE number conjugate(number a) { return a; }
INLINE real squared(number a) { return a * a; }
INLINE real rough_size(number a) { return fabs(a); }
INLINE real larger_part(number a) { return fabs(a); }
#endif

// As functions, these evaluate each argument once.
INLINE number times(number a, number b) { return TIMES(a, b); }
INLINE number over(number a, number b) { return OVER(a, b); }
INLINE real modulus(number a) { return MODULUS(a); }

INLINE number conjugate_if(bool wanted, number a) { return wanted ? conjugate(a) : a; }

// In the order of `dense::diagonal_kind`.
enum { STORED_DIAGONAL, UNIT_DIAGONAL, HALVED_DIAGONAL };

INLINE number divisor_of(number stored, ulong diagonal) {
  if (diagonal == HALVED_DIAGONAL) {
    return from_real(real_part(stored) / 2);
  }
  return diagonal == UNIT_DIAGONAL ? ONE : stored;
}

// A number by which several are divided in turn, each waiting for the one before. A moderate real
// one has its inverse at hand, and one correction rounds that quotient as a division would.
typedef struct {
  number value;
  real inverse;
} divisor;

INLINE divisor as_divisor(number value) {
  const real size = rough_size(value);
  const bool is_moderate = !COMPLEX && size > 0x1p-30f && size < 0x1p30f;
  const divisor made = {value, is_moderate ? 1 / real_part(value) : 0};
  return made;
}

INLINE number corrected(number rough, number a, real by, real inverse) {
  return fma(fma(-rough, (number)(by), a), (number)(inverse), rough);
}

INLINE number divided(number a, divisor by) {
#if !COMPLEX && ON_GPU
  const real rough = a * by.inverse;
  if (by.inverse != 0 && isfinite(rough)) {
    return corrected(rough, a, by.value, by.inverse);
  }
#endif
  return over(a, by.value);
}

// The exponents of normal numbers.
#define LEAST_POWER (JOIN(LIMITS, _MIN_EXP) - 1)
#define GREATEST_POWER (JOIN(LIMITS, _MAX_EXP) - 1)

#if GREATEST_POWER == 127
INLINE real two_to(int power) { return as_float((power + GREATEST_POWER) << 23); }
#else
INLINE real two_to(int power) { return as_double((long)(power + GREATEST_POWER) << 52); }
#endif

// ldexp for a real or complex number. The largest step comes last, so only it can round.
INLINE number shifted(number a, int power) {
  const int last = clamp(power, LEAST_POWER, GREATEST_POWER);
  const int middle = clamp(power - last, LEAST_POWER, GREATEST_POWER);
  const int first = clamp(power - last - middle, LEAST_POWER, GREATEST_POWER);
  return a * two_to(first) * two_to(middle) * two_to(last);
}

// Every buffer is passed with a window.
#define ARRAY(type, name) global type *name##_data, window name##_at
#define MATRIX(name) ARRAY(number, name)
#define AT(name, i, j) name##_data[name##_at.offset + (i) * name##_at.down + (j) * name##_at.across]

// A warp sends a number for each of its work-items, as `messages.cl` describes. The mailboxes
// follow two words that are left for other uses. Two sets of them can take turns.
#define WORD_STRIDE LEAF
#define MAILBOX(step, box, boxes) \
  (mailboxes_data + 2 + ((step) % 2 * (boxes) + (box)) * WORDS * LEAF + ITEM % WARP)

// Unrolling keeps a GPU's arrays in registers and several of its loads in flight. But a GPU's
// compiler also unrolls loops that run only once or twice, which doubles the time of a first call.
// With an empty count, a loop is unrolled wholly.
#define PRAGMA(text) _Pragma(#text)
#if ON_GPU
#define UNROLLED_ON_GPU(count) PRAGMA(unroll count)
#define ROLLED_ON_GPU ROLLED
#else
#define UNROLLED_ON_GPU(count) ROLLED
#define ROLLED_ON_GPU
#endif

#if GROUP == 1
#define ITEM 0
#define SYNC
#else
#define ITEM ((int)LOCAL_ID)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#if NVIDIA
#define SYNC_WARP asm volatile("bar.warp.sync -1;" ::: "memory")
#else
#define SYNC_WARP SYNC
#endif

// For a loop along adjacent elements. On a CPU it may add in any order.
#if ON_CPU
#define STREAMING _Pragma("clang loop vectorize(enable) interleave_count(4)")
#else
#define STREAMING UNROLLED_ON_GPU(8)
#endif

#define WARPS (GROUP / WARP)
#define FOR_EVERY(step, n, from, to) for (int n = (from); n < (int)(to); n += (step))

// The end of a loop that runs only if `wanted`. Unlike an `if`, this keeps the barriers around the
// loop free of conditions.
#define ONLY_IF(wanted, end) ((wanted) ? (int)(end) : 0)

// These share a loop among the group's work-items, among its warps, and among a warp's work-items.
#define FOR_ITEMS(n, from, to) FOR_EVERY(GROUP, n, (from) + ITEM, to)
#define FOR_WARPS(n, from, to) FOR_EVERY(WARPS, n, (from) + ITEM / WARP, to)
#define FOR_WARP_ITEMS(n, from, to) FOR_EVERY(WARP, n, (from) + ITEM % WARP, to)

// The same among a LONE_GROUP.
#define FOR_ROWS(i, from, to) FOR_EVERY(LONE_GROUP, i, (from) + ITEM, to)

// A step of elimination on LEAF numbers in registers. They move up one as they lose a multiple of a
// `line`, so the loop around this needs no unrolling: code that runs only once waits for the
// instruction cache.
INLINE void move_up(number* x, number multiple, local const number* line) {
  UNROLLED for (int k = 1; k < LEAF; ++k) { x[k - 1] = x[k] - times(multiple, line[k]); }
}

// Adds `term` to `total` for each n of FOR_EVERY. A GPU takes `at_once` terms at a time even at the
// end, where the last steps of an unrolled loop would each wait for their loads.
#if ON_GPU
#define ADD_UP(total, at_once, step, n, from, to, term)     \
  ROLLED FOR_EVERY((at_once) * (step), base, from, to) {    \
    UNROLLED for (int turn = 0; turn < (at_once); ++turn) { \
      const bool inside = base + turn * (step) < (int)(to); \
      const int n = inside ? base + turn * (step) : base;   \
      const number value = term;                            \
      total += inside ? value : ZERO;                       \
    }                                                       \
  }
#else
#define ADD_UP(total, at_once, step, n, from, to, term) \
  STREAMING FOR_EVERY(step, n, from, to) { total += term; }
#endif

#if NVIDIA
// The value of the work-item whose number differs from this one's in the bits of `distance`.
INLINE int shuffle_xor_word(int word, int distance) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
  return word;
}

INLINE real shuffle_xor(real value, int distance) {
  union {
    real whole;
    int words[sizeof(real) / 4];
  } parts = {value};
  UNROLLED for (int n = 0; n < sizeof(real) / 4; ++n) {
    parts.words[n] = shuffle_xor_word(parts.words[n], distance);
  }
  return parts.whole;
}
#endif

// The whole group, of `size` work-items, must call this. `spare` has room for a value from each.
INLINE real sum_of_group(real sum, local real* spare, const int size) {
#if NVIDIA
  UNROLLED for (int round = 0; round < 2; ++round) {
    UNROLLED for (int distance = WARP / 2; distance > 0; distance /= 2) {
      sum += shuffle_xor(sum, distance);
    }
    if (round == 0) {
      if (ITEM % WARP == 0) {
        spare[ITEM / WARP] = sum;
      }
      SYNC;
      sum = ITEM % WARP < size / WARP ? spare[ITEM % WARP] : 0;
    }
  }
#elif defined(SUB_GROUPS)
  sum = sub_group_reduce_add(sum);
  if (LEADS_SUB_GROUP) {
    spare[get_sub_group_id()] = sum;
  }
  SYNC;
  sum = spare[0];
  FOR_LATER_SUB_GROUPS(other) { sum += spare[other]; }
#elif GROUP > 1
  spare[ITEM] = sum;
  SYNC;
  if (ITEM < WARP) {
    FOR_EVERY(WARP, other, ITEM + WARP, size) { sum += spare[other]; }
    spare[ITEM] = sum;
  }
  SYNC;
  sum = 0;
  FOR_EVERY(1, other, 0, WARP) { sum += spare[other]; }
#endif
  SYNC;
  return sum;
}

INLINE number total_of_group(number sum, local real* spare) {
#if COMPLEX
  const real imaginary = sum_of_group(sum.y, spare, GROUP);
  return (number)(sum_of_group(sum.x, spare, GROUP), imaginary);
#else
  return sum_of_group(sum, spare, GROUP);
#endif
}

// The whole group must call these two. `spare` has room for a number from each work-item.
#define WARP_SPARE(name, size) local number name[NVIDIA ? 1 : size]

INLINE number of_lane(number own, int lane, local number* spare) {
#if NVIDIA
  union {
    number whole;
    int words[sizeof(number) / 4];
  } parts = {own};
  UNROLLED for (int n = 0; n < sizeof(number) / 4; ++n) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(parts.words[n]) : "r"(lane));
  }
  return parts.whole;
#else
  spare[ITEM] = own;
  SYNC;
  const number taken = spare[ITEM / WARP * WARP + lane];
  SYNC;
  return taken;
#endif
}

INLINE number total_of_warp(number sum, local number* spare) {
#if NVIDIA
  UNROLLED for (int distance = WARP / 2; distance > 0; distance /= 2) {
#if COMPLEX
    sum += (number)(shuffle_xor(sum.x, distance), shuffle_xor(sum.y, distance));
#else
    sum += shuffle_xor(sum, distance);
#endif
  }
#else
  spare[ITEM] = sum;
  SYNC;
  sum = ZERO;
  FOR_EVERY(1, lane, 0, WARP) { sum += spare[ITEM / WARP * WARP + lane]; }
  SYNC;
#endif
  return sum;
}

// A row that might give the pivot of a column.
typedef struct {
  real size;
  int row;
} candidate;

#define NO_CANDIDATE {-1, INT_MAX}

// NaN wins, so that it ends on the diagonal.
INLINE candidate candidate_at(number value, int row) {
  const real size = rough_size(value);
  const candidate made = {size == size ? size : INFINITY, row};
  return made;
}

INLINE candidate better(candidate a, candidate b) {
  const bool wins_tie = b.size == a.size && b.row < a.row;
  return b.size > a.size || wins_tie ? b : a;
}

// The whole group must call this. `spare` has room for GROUP candidates.
INLINE candidate best_of_warp(candidate best, local candidate* spare) {
#if NVIDIA >= 80
  // Sizes are in the order of their bits, which the warp compares a word at a time.
#if DOUBLE
  const int2 own = as_int2(best.size);
  int low, high;
  asm volatile("redux.sync.max.s32 %0, %1, -1;" : "=r"(high) : "r"(own.y));
  asm volatile("redux.sync.max.u32 %0, %1, -1;" : "=r"(low) : "r"(own.y == high ? own.x : 0));
  const real size = as_double((int2)(low, high));
#else
  int most;
  asm volatile("redux.sync.max.s32 %0, %1, -1;" : "=r"(most) : "r"(as_int(best.size)));
  const real size = as_float(most);
#endif
  asm volatile("redux.sync.min.s32 %0, %1, -1;"
               : "=r"(best.row)
               : "r"(best.size == size ? best.row : INT_MAX));
  best.size = size;
#elif NVIDIA
  UNROLLED for (int distance = WARP / 2; distance > 0; distance /= 2) {
    const candidate other = {shuffle_xor(best.size, distance),
                             shuffle_xor_word(best.row, distance)};
    best = better(best, other);
  }
#elif WARP > 1
  spare[ITEM] = best;
  SYNC;
  for (int other = 0; other < WARP; ++other) {
    best = better(best, spare[ITEM / WARP * WARP + other]);
  }
  SYNC;
#endif
  return best;
}

// I - weight v adjoint(v) takes a column to `image` times the first unit vector. v is one, and then
// the rest of the column times `scale`. The weight is real, so the reflector is Hermitian.
typedef struct {
  number image, scale;
  real weight;
} reflector;

// Matrices are scaled to about one beforehand, so no square overflows, and a tail whose squares
// underflow is far below the rounding error.
INLINE reflector reflector_for(number head, real tail_squares) {
  const real size = modulus(head);
  const real norm = sqrt(size * size + tail_squares);
  const number phase = size < SMALL ? ONE : head / size;
  const reflector general = {-norm * phase, conjugate(phase) / (size + norm), 1 + size / norm};
  const reflector negation = {-head, ZERO, 2};
  return tail_squares < SMALL ? negation : general;
}
)cl"
