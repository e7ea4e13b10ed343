R"cl(
// How the portable product passes the sums in its registers on, to the result or to a reduction.

#define ITEMS_DOWN (TILE_ROWS / PART_ROWS)
#define ITEMS_ACROSS (TILE_COLS / PART_COLS)

// The row of a tile that a work-item's sums[r] belong to.
#define ROW_OF(r, y) ((r) / 4 * 4 * ITEMS_DOWN + 4 * (y) + (r) % 4)

// A cheap formula may stand in the code once for each sum, and so a reduction needs no slabs.
#if REDUCED && !IS_COSTLY

#define STRIP (4 * ITEMS_ACROSS)  // The columns in which each work-item has one quad.
#define FINISHING_ROOM (ITEMS_DOWN * STRIP * sizeof(state) / sizeof(element))

// Each work-item reduces its own rows of a strip, and only those states meet in local memory.
INLINE void finish_tile(element4 sums[PART_ROWS][PART_COLS / 4], uint y, uint x, tile own,
                        local element4* memory, ulong cols, global void* states RESULT_PARAMETERS) {
  local state* const shared = (local state*)memory;
  BEGIN_SLABS;
  UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) {
    state parts[4] = {nothing(), nothing(), nothing(), nothing()};
    UNROLLED for (uint r = 0; r < PART_ROWS; ++r) {
      if (ROW_OF(r, y) < own.rows) {
        const element quad[4] = {sums[r][c].x, sums[r][c].y, sums[r][c].z, sums[r][c].w};
        UNROLLED for (uint n = 0; n < 4; ++n) {
          const ulong j = own.left + min(c * STRIP + 4 * x + n, own.cols - 1);
          const state next =
              from(result_compute(quad[n], own.top + ROW_OF(r, y), j, 1 RESULT_ARGUMENTS));
          parts[n] = r == 0 ? next : MERGE_IN_ORDER(parts[n], next);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint n = 0; n < 4; ++n) { shared[y * STRIP + n * ITEMS_ACROSS + x] = parts[n]; }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLLED for (uint n = 0; n < OWN_COLUMNS; ++n) {
      const uint col = OWN_FILE + n * GROUP, at = col % 4 * ITEMS_ACROSS + col % STRIP / 4;
      if (col / STRIP == c) {
        totals[n] = shared[OWN_RANK * STRIP + at];
        UNROLLED for (uint rank = GROUP_RANKS; rank < ITEMS_DOWN; rank += GROUP_RANKS) {
          totals[n] = merge(totals[n], shared[(OWN_RANK + rank) * STRIP + at]);
        }
      }
    }
  }
  END_SLABS;
}

#else

// A slab has this many rows of each work-item: four neighbours if the panels leave room for them.
#define ROWS_AT_ONCE (4 * ITEMS_DOWN * TILE_COLS <= 2 * BUFFER ? 4 : 1)
#define SLAB_ROWS (ROWS_AT_ONCE * ITEMS_DOWN)
#define FINISHING_ROOM (SLAB_ROWS * TILE_COLS)

INLINE void finish_tile(element4 sums[PART_ROWS][PART_COLS / 4], uint y, uint x, tile own,
                        local element4* memory, ulong cols, global void* states RESULT_PARAMETERS) {
  barrier(CLK_LOCAL_MEM_FENCE);
  BEGIN_SLABS;
  ROLLED for (uint number = 0; number < PART_ROWS / ROWS_AT_ONCE; ++number) {
    UNROLLED for (uint r = 0; r < PART_ROWS; ++r) {
      UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) {
        if (IS_SLAB(r / ROWS_AT_ONCE, number)) {
          const uint row = y * ROWS_AT_ONCE + r % ROWS_AT_ONCE;
          memory[row * (TILE_COLS / 4) + c * ITEMS_ACROSS + x] = sums[r][c];
        }
      }
    }
    const uint top = ROW_OF(number * ROWS_AT_ONCE, 0), step = 4 / ROWS_AT_ONCE;
    const slab part = {(local element*)memory, TILE_COLS, top, step, SLAB_ROWS, 0, TILE_COLS};
    FINISH_SLAB(part);
  }
  END_SLABS;
}

#endif
)cl"
