R"cl(
// What the product kernels for GPUs share: which tile a group takes, and how it is written.

// Groups go down bands of this many tiles, so that those running together share factors in L2.
#define BAND 8

typedef struct {
  ulong top, left;
  uint rows, cols;  // Fewer than a tile's at the edges of the result.
} tile;

INLINE tile own_tile(ulong rows, ulong cols) {
  const uint tiles_down = (rows + TILE_ROWS - 1) / TILE_ROWS;
  const uint tiles_across = (cols + TILE_COLS - 1) / TILE_COLS;
  const uint number = get_group_id(0);
  const uint band_top = number / (BAND * tiles_across) * BAND;
  const uint in_band = number - band_top * tiles_across;
  const uint height = min(tiles_down - band_top, (uint)BAND);
  tile own;
  own.top = (ulong)(band_top + in_band % height) * TILE_ROWS;
  own.left = (ulong)(in_band / height) * TILE_COLS;
  own.rows = min(rows - own.top, (ulong)TILE_ROWS);
  own.cols = min(cols - own.left, (ulong)TILE_COLS);
  return own;
}

// Up to this depth a tile's factors can be read without checking bounds.
INLINE long unchecked_depth(tile own, ulong depth) {
  return own.rows == TILE_ROWS && own.cols == TILE_COLS ? depth : 0;
}

#define SLAB_UNROLL 4

// Finishes `count` rows of the tile, `step` apart from `first` on, whose sums are in local memory.
// Passing through there makes the formula's loads and stores coalesce, whichever way the kernel
// holds its sums, and keeps the formula out of the kernel's unrolled code.
INLINE void emit_slab(local const element* slab, const uint pitch, const uint count, uint first,
                      const uint step, tile own RESULT_PARAMETERS) {
  const uint width = TILE_COLS / PARTS;
  barrier(CLK_LOCAL_MEM_FENCE);
  ROLLED for (uint start = get_local_id(0); start < count * width; start += SLAB_UNROLL * GROUP) {
    result_values values[SLAB_UNROLL];
    UNROLLED for (uint pass = 0; pass < 2; ++pass) {
      UNROLLED for (uint n = 0; n < SLAB_UNROLL; ++n) {
        const uint y = (start + n * GROUP) / width, x = (start + n * GROUP) % width;
        const ulong i = own.top + first + y * step, j = own.left / PARTS + x;
        if (y < count && first + y * step < own.rows && x * PARTS < own.cols) {
          if (pass == 0) {
            values[n] =
                result_compute(FUSED(slab + y * pitch + x * PARTS), i, j, 1 RESULT_ARGUMENTS);
          } else {
            result_store(values[n], i, j, 1 RESULT_ARGUMENTS);
          }
        }
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}
)cl"
