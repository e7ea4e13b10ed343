R"cl(
// How the product kernels for GPUs deal out their work.
//
// The first `whole` tiles are a piece of work each. The others would leave compute units idle, so
// each is split along the depth, into pieces whose sums a second kernel adds.

// Only wgmma has a use for `all_maps`.
#define DEALING_PARAMETERS global uint *all_maps, ulong whole, ulong splits, ulong depth_each

// Groups go down bands of this many tiles, so that those running together share factors in L2.
#define BAND 8
#define TILE_SIZE (TILE_ROWS * TILE_COLS)
#define TILES_DOWN (uint)((rows + TILE_ROWS - 1) / TILE_ROWS)
#define TILES_ACROSS (uint)((cols + TILE_COLS - 1) / TILE_COLS)
#define SPLIT_TILES (TILES_DOWN * TILES_ACROSS * (uint)batches - (uint)whole)

typedef struct {
  uint batch;
  ulong top, left;  // In its own product.
  uint rows, cols;  // Fewer than a tile's at the edges.
  ulong result_top, result_left;
  ulong first_k;
  long depth;
  global element* partial;  // Where the sums go instead, if they are not the whole depth's.
} tile;

INLINE tile tile_at(uint number, ulong rows, ulong cols, ulong row_step, ulong col_step) {
  tile own;
  own.batch = number / (TILES_DOWN * TILES_ACROSS);
  number -= own.batch * TILES_DOWN * TILES_ACROSS;
  const uint band_top = number / (BAND * TILES_ACROSS) * BAND;
  const uint in_band = number - band_top * TILES_ACROSS;
  const uint height = min(TILES_DOWN - band_top, (uint)BAND);
  own.top = (ulong)(band_top + in_band % height) * TILE_ROWS;
  own.left = (ulong)(in_band / height) * TILE_COLS;
  own.result_top = own.top + own.batch * row_step;
  own.result_left = own.left / PARTS + own.batch * col_step;
  own.rows = min(rows - own.top, (ulong)TILE_ROWS);
  own.cols = min(cols - own.left, (ulong)TILE_COLS);
  return own;
}

// Declares `own`, the piece of work that has this number.
#define TAKE_PIECE(number)                                                            \
  const bool is_split = (number) >= whole;                                            \
  const uint split = is_split ? ((number) - (uint)whole) / SPLIT_TILES : 0;           \
  tile own = tile_at((number) - split * SPLIT_TILES, rows, cols, row_step, col_step); \
  own.first_k = split * depth_each;                                                   \
  own.depth = is_split ? min(depth - own.first_k, depth_each) : depth;                \
  own.partial = is_split ? scratch + ((number) - whole) * TILE_SIZE : 0

// The arguments that tell a function how a factor's panels are made.
#define LEFT_PANEL_FORM TILE_ROWS, LEFT_ALONG_DEPTH, LEFT_ALIGNED
#define RIGHT_PANEL_FORM TILE_COLS, RIGHT_ALONG_DEPTH, RIGHT_ALIGNED

INLINE bool is_wanted(tile own) { return !is_unwanted(own.top, own.left, own.rows, own.cols); }

#define SPLITS_AT_ONCE 8  // Whose loads are in flight together.

// Adds the splits of each element in their order, so that the result is the same on every run.
kernel void merge_splits(DEALING_PARAMETERS, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
#if !REDUCED
  const uint first = get_global_id(0) * PARTS, row = first % TILE_SIZE / TILE_COLS;
  const uint col = first % TILE_COLS;
  const tile own = tile_at(whole + first / TILE_SIZE, rows, cols, row_step, col_step);
  if (own.batch < batches && row < own.rows && col < own.cols && is_wanted(own) && HAS_TURN) {
    element sums[2] = {0, 0};
    ROLLED for (uint done = 0; done < splits; done += SPLITS_AT_ONCE) {
      element terms[SPLITS_AT_ONCE * PARTS];
      UNROLLED for (uint n = 0; n < SPLITS_AT_ONCE * PARTS; ++n) {
        const uint split = min(done + n / PARTS, (uint)splits - 1);
        terms[n] = scratch[split * SPLIT_TILES * TILE_SIZE + first + n % PARTS];
      }
      UNROLLED for (uint n = 0; n < SPLITS_AT_ONCE * PARTS; ++n) {
        sums[n % PARTS] += done + n / PARTS < splits ? terms[n] : 0;
      }
    }
    const ulong i = own.result_top + row, j = own.result_left + col / PARTS;
    result_store(result_compute(FUSED(sums), i, j, 1 RESULT_ARGUMENTS), i, j, 1 RESULT_ARGUMENTS);
  }
#endif
}
)cl"
