R"cl(
// How the product kernels for GPUs finish a tile. Its sums pass through local memory, a slab at a
// time. That makes the formula's loads and stores coalesce, whichever way a kernel holds its sums,
// and keeps the formula out of the kernel's unrolled code.

// Part of a tile: `rows` rows that are `step` apart from `top` on.
typedef struct {
  local const element* sums;
  uint pitch, top, step, rows, left, cols;
} slab;

// Those of its rows that the result has.
INLINE uint rows_in(const slab part, tile own) {
  return min((own.rows - min(own.rows, part.top) + part.step - 1) / part.step, part.rows);
}

// A rolled loop picks the sums of slab `number` from an unrolled one. Told that the two are equal,
// a compiler would index the sums by `number`, and could not keep them in registers.
#define IS_SLAB(unrolled, number) ((1u << (number) & 1u << (unrolled)) != 0)

// A `team` of work-items stands side by side on a slab's columns, and in ranks if it is wider.
#define FILE_OF(member, team, width) ((member) % min(team, width))
#define RANK_OF(member, team, width) ((member) / min(team, width))
#define RANKS(team, width) max((team) / (width), 1u)

#define SLAB_UNROLL 8

// Unrolled further, this slows the products that are not split, which only pass it by.
INLINE void keep_partial_sums(const slab part, uint member, const uint team, tile own) {
  ROLLED for (uint x = FILE_OF(member, team, part.cols); x < part.cols; x += team) {
    _Pragma("unroll 2") for (uint n = 0; n < part.rows; n += RANKS(team, part.cols)) {
      const uint y = RANK_OF(member, team, part.cols) + n;
      const uint row = part.top + y * part.step, col = part.left + x;
      if (y < part.rows && row < own.rows && col < own.cols) {
        own.partial[row * TILE_COLS + col] = part.sums[y * part.pitch + x];
      }
    }
  }
}

// Stores `count` elements of the slab's column `x`, from its row `y` on and `ranks` apart. All are
// computed before any is stored, since a load may not pass a store.
INLINE void emit_elements(const slab part, uint x, uint y, const uint ranks, const uint count,
                          tile own RESULT_PARAMETERS) {
  const ulong i = own.result_top + (part.top + y * part.step);
  const ulong j = own.result_left + (part.left + x) / PARTS;
  result_values values[SLAB_UNROLL];
  UNROLLED for (uint n = 0; n < count; ++n) {
    values[n] = result_compute(FUSED(part.sums + (y + n * ranks) * part.pitch + x),
                               i + n * ranks * part.step, j, 1 RESULT_ARGUMENTS);
  }
  UNROLLED for (uint n = 0; n < count; ++n) {
    result_store(values[n], i + n * ranks * part.step, j, 1 RESULT_ARGUMENTS);
  }
}

INLINE void emit_slab(const slab part, uint member, const uint team, tile own RESULT_PARAMETERS) {
  if (own.partial) {
    keep_partial_sums(part, member, team, own);
  }
  const uint width = part.cols / PARTS, ranks = RANKS(team, width);
  const uint at_once = min((part.rows + ranks - 1) / ranks, (uint)SLAB_UNROLL);
  const uint rows = own.partial ? 0 : rows_in(part, own);  // A `return` would crash PoCL 5.
  ROLLED for (uint x = FILE_OF(member, team, width) * PARTS;
              x < part.cols && part.left + x < own.cols; x += team * PARTS) {
    uint y = RANK_OF(member, team, width);
    ROLLED for (; y + (at_once - 1) * ranks < rows; y += at_once * ranks) {
      emit_elements(part, x, y, ranks, at_once, own RESULT_ARGUMENTS);
    }
    ROLLED for (; y < rows; y += ranks) {
      emit_elements(part, x, y, ranks, 1, own RESULT_ARGUMENTS);
    }
  }
}

#if REDUCED

// What a work-item has made of its columns so far.
#define OWN_COLUMNS ((TILE_COLS + GROUP - 1) / GROUP)
#define BEGIN_SLABS          \
  state totals[OWN_COLUMNS]; \
  UNROLLED for (uint n = 0; n < OWN_COLUMNS; ++n) { totals[n] = nothing(); }
#define TAKE_SLAB(part) reduce_slab(totals, part, own RESULT_ARGUMENTS)
#define END_SLABS keep_states(totals, states, cols, own)

#define OWN_FILE FILE_OF((uint)get_local_id(0), (uint)GROUP, (uint)TILE_COLS)
#define OWN_RANK RANK_OF((uint)get_local_id(0), (uint)GROUP, (uint)TILE_COLS)
#define GROUP_RANKS RANKS((uint)GROUP, (uint)TILE_COLS)

INLINE state state_at(const slab part, uint y, uint below, uint x, tile own RESULT_PARAMETERS) {
  return from(result_compute(part.sums[(y + below) * part.pitch + x],
                             own.top + (part.top + y * part.step) + below * part.step, own.left + x,
                             1 RESULT_ARGUMENTS));
}

INLINE void reduce_slab(state* totals, const slab part, tile own RESULT_PARAMETERS) {
  const uint at_once = min((part.rows + GROUP_RANKS - 1) / GROUP_RANKS, (uint)SLAB_UNROLL);
  UNROLLED for (uint n = 0; n < OWN_COLUMNS; ++n) {
    const uint x = OWN_FILE + n * GROUP, rows = x < own.cols ? rows_in(part, own) : 0;
    uint y = OWN_RANK;
    ROLLED for (; y + (at_once - 1) * GROUP_RANKS < rows; y += at_once * GROUP_RANKS) {
      state run = state_at(part, y, 0, x, own RESULT_ARGUMENTS);
      UNROLLED for (uint next = 1; next < at_once; ++next) {
        run = MERGE_IN_ORDER(run, state_at(part, y, next * GROUP_RANKS, x, own RESULT_ARGUMENTS));
      }
      totals[n] = merge(totals[n], run);
    }
    ROLLED for (; y < rows; y += GROUP_RANKS) {
      totals[n] = merge(totals[n], state_at(part, y, 0, x, own RESULT_ARGUMENTS));
    }
  }
}

INLINE void keep_states(const state* totals, global state* states, ulong cols, tile own) {
  UNROLLED for (uint n = 0; n < OWN_COLUMNS; ++n) {
    const uint x = OWN_FILE + n * GROUP;
    if (x < own.cols) {
      states[(own.top / TILE_ROWS * GROUP_RANKS + OWN_RANK) * cols + own.left + x] = totals[n];
    }
  }
}

#else

#define BEGIN_SLABS
#define TAKE_SLAB(part) emit_slab(part, get_local_id(0), GROUP, own RESULT_ARGUMENTS)
#define END_SLABS

#endif

// For a slab as wide as the tile, which the whole group has just written.
#define FINISH_SLAB(part)       \
  barrier(CLK_LOCAL_MEM_FENCE); \
  TAKE_SLAB(part);              \
  barrier(CLK_LOCAL_MEM_FENCE)
)cl"
