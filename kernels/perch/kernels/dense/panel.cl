R"cl(
// What the panels of LU and QR share.
//
// A panel has up to LEAF columns, and is cut into tiles of rows. Each column needs a partial result
// from every tile, which the groups post for each other in global memory. So a panel takes one step
// more than it has columns: a step finishes one column from what was posted, and posts what the
// next one needs.
//
// The first and last steps run the same barriers as the others, around empty loops, because PoCL
// miscompiles barriers under a condition.

typedef struct {
  number row[LEAF];
  candidate best;
} partial;

#define PANEL_PARAMETERS                                                                          \
  STEP_PARAMETERS, ulong tile_rows, ARRAY(partial, partials), ARRAY(number, scratch), ulong rows, \
      ulong cols

// Two lists take turns, each with a partial result for every group and one for the row on the
// diagonal.
#define PARTIALS(column) (partials_data + (column) % 2 * (GROUPS + 1))

// A tile is stored by columns: in local memory on a GPU, and in scratch memory on a CPU.
#if GROUP == 1
#define TILE_SPACE global
#define DECLARE_TILE               \
  const int pitch = tile_rows + 8; \
  global number* const tile = scratch_data + get_group_id(0) * LEAF * pitch
#else
#define TILE_SPACE local
#define DECLARE_TILE               \
  const int pitch = TILE_ROWS + 1; \
  local number tile[LEAF * (TILE_ROWS + 1)]
#endif

// From the tile's row `from` on, subtracts from each column after `j` its multiple of column j.
INLINE void subtract_multiples(TILE_SPACE number* tile, int pitch, int from, int height, int j,
                               int cols, local const number* multiples) {
  TILE_SPACE const number* const x = tile + j * pitch;
#if GROUP == 1
  for (int k = j + 1; k < cols; ++k) {
    global number* const column = tile + k * pitch;
    const number multiple = multiples[k];
    STREAMING for (int r = from; r < height; ++r) { column[r] -= times(x[r], multiple); }
  }
#else
  // All loads come before all stores, which the compiler could not arrange by itself.
  ROLLED_ON_GPU FOR_WARPS(k, j + 1, cols) {
    number updated[TILE_ROWS / WARP];
    UNROLLED for (int n = 0; n < TILE_ROWS / WARP; ++n) {
      const int r = n * WARP + ITEM % WARP;
      updated[n] = tile[k * pitch + r] - times(x[r], multiples[k]);
    }
    UNROLLED for (int n = 0; n < TILE_ROWS / WARP; ++n) {
      const int r = n * WARP + ITEM % WARP;
      if (r >= from && r < height) {
        tile[k * pitch + r] = updated[n];
      }
    }
  }
#endif
  SYNC;
}
)cl"
