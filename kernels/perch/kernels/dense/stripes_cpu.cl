R"cl(
// What the factorizations share that take all cores of a CPU in one launch.
//
// A core takes a stripe of LEAF columns into its own memory. It applies each earlier stripe as soon
// as that is finished, and then factorizes its own. So one core works on a panel while the others
// update the next ones. Stripes are handed out in order, so a core waits only for work that has
// started.

typedef JOIN(WORKING(NUMBER), VECTOR) vector;
#define VECTORS (LEAF / VECTOR)
#define FOR_VECTORS(v) UNROLLED for (int v = 0; v < VECTORS; ++v)

typedef union {
  number at[LEAF];
  vector part[VECTORS];
} stripe_row;

// The counters have a line of the cache each.
enum { STARTED, FINISHED = 16 };

// Some drivers take a fence to concern only one group.
#ifdef __clang__
#define FENCE __sync_synchronize()
#else
#define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// `scratch` has `rows` rows and LEAF more for each work-item, and `counters` start as zeros.
#define STRIPE_PARAMETERS \
  ulong rows, ulong cols, MATRIX(a), ARRAY(stripe_row, scratch), ARRAY(volatile uint, counters)
#define OWN_STRIPE (scratch_data + get_group_id(0) * (rows + LEAF))

#define FOR_OWN_STRIPES(left, cols) \
  for (int left; (left = atomic_add(counters_data + STARTED, LEAF)) < (cols);)

// Linux may put the awaited thread on the same core, where it would lose a whole time slice.
INLINE void give_way(void) {
#if defined(__linux__) && defined(__x86_64__)
  long sched_yield = 24;
  __asm__ volatile("syscall" : "+a"(sched_yield) : : "rcx", "r11", "memory");
#endif
}

INLINE void await_stripe(global volatile uint* counters, int left) {
  for (uint looks = 1; counters[FINISHED] <= left; ++looks) {
    if (looks % 2048 == 0) {
      give_way();
    }
  }
  FENCE;
}

INLINE void finish_stripe(global volatile uint* counters, int left) {
  FENCE;
  counters[FINISHED] = left + LEAF;
}

// The last stripe may lack columns, whose lanes are computed all the same.
INLINE void clear_narrow_stripe(global stripe_row* x, int width, int rows) {
  const stripe_row zeros = {{0}};
  for (int i = 0; i < ONLY_IF(width < LEAF, rows); ++i) {
    x[i] = zeros;
  }
}

// From a matrix whose rows lie along memory.
INLINE void load_rows(global stripe_row* x, int top, int end, int left, int width, MATRIX(a)) {
  for (int i = top; i < end; ++i) {
    global const number* const row = &AT(a, i, left);
    UNROLLED for (int line = 0; line <= sizeof(stripe_row); line += 64) {
      PREFETCH((global const char*)(row + 16 * a_at.down) + line);
    }
    for (int c = 0; c < width; ++c) {
      x[i].at[c] = row[c];
    }
  }
}

// Goes through some rows of a stripe a square at a time, which is the way to turn them.
#define FOR_SQUARES(i, c, first, end)                      \
  for (int square = first; square < (end); square += LEAF) \
    for (int c = 0; c < width; ++c)                        \
      for (int i = square; i < min(square + LEAF, (int)(end)); ++i)

// A step of forward substitution: row `i` of `x`, plus `sign` times the earlier rows times their
// `multipliers`.
INLINE stripe_row with_earlier_rows(global const stripe_row* x, int i, const number sign,
                                    global const number* multipliers, ulong stride) {
  stripe_row own = x[i];
  ROLLED for (int k = 0; k < i; ++k) {
    FOR_VECTORS(v) { own.part[v] += sign * multipliers[k * stride] * x[k].part[v]; }
  }
  return own;
}

#define BLOCK_ROWS 6
#define FOR_BLOCK                                        \
  UNROLLED for (int r = 0; r < BLOCK_ROWS; ++r) UNROLLED \
    for (int v = 0; v < BLOCK_VECTORS; ++v)

// Subtracts BLOCK_ROWS rows of the factor `l`, times the `known` rows, but for the first `skipped`.
INLINE void subtract_block(global stripe_row* x, int skipped, global const number* l, ulong pitch,
                           bool column_major, global const stripe_row* known) {
  ROLLED for (int first = 0; first < VECTORS; first += BLOCK_VECTORS) {
    vector sums[BLOCK_ROWS][BLOCK_VECTORS];
    FOR_BLOCK {
      sums[r][v] = (vector)(0);
    }
    _Pragma("unroll 4") for (ulong k = 0; k < LEAF; ++k) {
      PREFETCH(column_major ? l + k * pitch + 4 * BLOCK_ROWS
                            : l + (2 * BLOCK_ROWS + k / 4) * pitch + k % 4 * LEAF / 4);
      FOR_BLOCK {
        sums[r][v] += l[column_major ? r + k * pitch : r * pitch + k] * known[k].part[first + v];
      }
    }
    FOR_BLOCK {
      if (r >= skipped) {
        x[r].part[first + v] -= sums[r][v];
      }
    }
  }
}

// Subtracts the product of `l`, which has LEAF columns, and the `known` rows from rows `top` up to
// `end`. There are at least BLOCK_ROWS before that.
INLINE void subtract_known(global stripe_row* x, int top, int end, global const number* l,
                           ulong pitch, bool column_major, global const stripe_row* known) {
  ROLLED for (int i = top; i < end; i += BLOCK_ROWS) {
    const int first = min(i, end - BLOCK_ROWS);
    subtract_block(x + first, i - first, l + (column_major ? first : first * pitch), pitch,
                   column_major, known);
  }
}

// The same with the stripe of `a` that starts at column `left`. Apart from the kernel, its sums get
// the registers.
static __attribute__((noinline)) WHOLE_VECTORS void subtract_stripe(global stripe_row* x, int top,
                                                                    int end, int left,
                                                                    global const stripe_row* known,
                                                                    MATRIX(a)) {
  subtract_known(x, top, end, &AT(a, 0, left), COLUMN_MAJOR ? a_at.across : a_at.down, COLUMN_MAJOR,
                 known);
}
)cl"
