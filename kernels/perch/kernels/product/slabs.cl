R"cl(
// How the product kernels for GPUs finish a tile. Its sums pass through local memory, a slab at a
// time. That makes the formula's loads and stores coalesce, whichever way a kernel holds its sums,
// and keeps the formula out of the kernel's unrolled code.

// Part of a tile: `rows` rows that are `step` apart from `top` on.
typedef struct {
  local const element* sums;
  uint pitch, top, step, rows, left, cols;
} slab;

// A `team` of work-items stands side by side on a slab's columns, and in ranks if it is wider.
#define FILE_OF(member, team, width) ((member) % min(team, width))
#define RANK_OF(member, team, width) ((member) / min(team, width))
#define RANKS(team, width) max((team) / (width), 1u)

#define SLAB_UNROLL 8

INLINE void keep_partial_sums(const slab part, uint member, const uint team, tile own) {
  ROLLED for (uint x = FILE_OF(member, team, part.cols); x < part.cols; x += team) {
    UNROLLED for (uint n = 0; n < part.rows; n += RANKS(team, part.cols)) {
      const uint y = RANK_OF(member, team, part.cols) + n;
      const uint row = part.top + y * part.step, col = part.left + x;
      if (y < part.rows && row < own.rows && col < own.cols) {
        own.partial[row * TILE_COLS + col] = part.sums[y * part.pitch + x];
      }
    }
  }
}

// Stores some elements of the slab's column `x`, from its row `first` on and `ranks` apart. All are
// computed before any is stored, since a load may not pass a store.
INLINE void emit_elements(const slab part, uint x, uint first, const uint ranks,
                          tile own RESULT_PARAMETERS) {
  const uint count = min((part.rows + ranks - 1) / ranks, (uint)SLAB_UNROLL);
  const uint row = part.top + first * part.step;
  const int rows_left = min(own.rows, part.top + part.rows * part.step) - row;
  const ulong i = own.result_top + row, j = own.result_left + (part.left + x) / PARTS;
  result_values values[SLAB_UNROLL];
  UNROLLED for (uint storing = 0; storing < 2; ++storing) {
    UNROLLED for (uint n = 0; n < count; ++n) {
      const int below = n * ranks * part.step;
      if (below >= rows_left) {
        continue;
      }
      if (storing) {
        result_store(values[n], i + below, j, 1 RESULT_ARGUMENTS);
      } else {
        values[n] = result_compute(FUSED(part.sums + (first + n * ranks) * part.pitch + x),
                                   i + below, j, 1 RESULT_ARGUMENTS);
      }
    }
  }
}

INLINE void emit_slab(const slab part, uint member, const uint team, tile own RESULT_PARAMETERS) {
  if (own.partial) {
    keep_partial_sums(part, member, team, own);
    return;
  }
  const uint width = part.cols / PARTS, ranks = RANKS(team, width);
  ROLLED for (uint x = FILE_OF(member, team, width) * PARTS;
              x < part.cols && part.left + x < own.cols; x += team * PARTS) {
    ROLLED for (uint y = RANK_OF(member, team, width); y < part.rows; y += SLAB_UNROLL * ranks) {
      emit_elements(part, x, y, ranks, own RESULT_ARGUMENTS);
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

INLINE void reduce_slab(state* totals, const slab part, tile own RESULT_PARAMETERS) {
  UNROLLED for (uint n = 0; n < OWN_COLUMNS; ++n) {
    const uint x = OWN_FILE + n * GROUP;
    _Pragma("unroll 8") for (uint passed = 0; passed < part.rows; passed += GROUP_RANKS) {
      const uint y = OWN_RANK + passed, row = part.top + y * part.step;
      if (y < part.rows && row < own.rows && x < own.cols) {
        totals[n] =
            merge(totals[n], from(result_compute(part.sums[y * part.pitch + x], own.top + row,
                                                 own.left + x, 1 RESULT_ARGUMENTS)));
      }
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
