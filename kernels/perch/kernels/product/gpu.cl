R"cl(
// What the product kernels for GPUs share: which tile a group takes, and how it is written.

// Groups go down bands of this many tiles, so that those running together share factors in L2.
#define BAND 8

typedef struct {
  ulong top, left;  // In its own product.
  uint rows, cols;  // Fewer than a tile's at the edges.
  uint layer;       // Which product of the batch, and which SPLIT of its depth.
  ulong result_top, result_left;
  global element* partial;  // With SPLIT, where its sums go instead, in rows of `partial_pitch`.
  ulong partial_pitch;
} tile;

INLINE tile tile_at(uint number, ulong rows, ulong cols) {
  const uint tiles_down = (rows + TILE_ROWS - 1) / TILE_ROWS;
  const uint tiles_across = (cols + TILE_COLS - 1) / TILE_COLS;
  tile own;
  own.layer = number / (tiles_down * tiles_across);
  number -= own.layer * tiles_down * tiles_across;
  const uint band_top = number / (BAND * tiles_across) * BAND;
  const uint in_band = number - band_top * tiles_across;
  const uint height = min(tiles_down - band_top, (uint)BAND);
  own.result_top = own.top = (ulong)(band_top + in_band % height) * TILE_ROWS;
  own.left = (ulong)(in_band / height) * TILE_COLS;
  own.result_left = own.left / PARTS;
  own.rows = min(rows - own.top, (ulong)TILE_ROWS);
  own.cols = min(cols - own.left, (ulong)TILE_COLS);
  return own;
}

// Declares the group's tile `own`, its `batch`, and the part of the depth that it sums. A GUARDED
// kernel runs only if the start of the scratch memory holds `token`.
#define TAKE_OWN_TILE                                                       \
  tile own = tile_at(get_group_id(0), rows, cols);                          \
  if (is_unwanted(own.top, own.left, own.rows, own.cols) ||                 \
      (GUARDED && *(global const ulong*)scratch != token)) {                \
    return;                                                                 \
  }                                                                         \
  const uint batch = SPLIT ? own.layer % (uint)batches : own.layer;         \
  const ulong first_k = SPLIT ? own.layer / (uint)batches * depth_each : 0; \
  const long own_depth = SPLIT ? min(depth - first_k, depth_each) : depth;  \
  own.result_top += batch * row_step;                                       \
  own.result_left += batch * col_step;                                      \
  own.partial = scratch + (own.layer * rows + own.top) * cols + own.left;   \
  own.partial_pitch = cols

INLINE bool is_whole(tile own) { return own.rows == TILE_ROWS && own.cols == TILE_COLS; }

// Part of a tile whose sums are in local memory: `rows` rows that are `step` apart from `top` on.
typedef struct {
  local const element* sums;
  uint pitch, top, step, rows, left, cols;
} slab;

#define SLAB_UNROLL 4

// Finishes a slab, as one `member` of a `team` of work-items. Passing through local memory makes
// the formula's loads and stores coalesce, whichever way the kernel holds its sums, and keeps the
// formula out of the kernel's unrolled code.
INLINE void emit_slab(const slab part, uint member, const uint team, tile own RESULT_PARAMETERS) {
  const uint width = SPLIT ? part.cols : part.cols / PARTS, spacing = part.cols / width;
  ROLLED for (uint start = member; start < part.rows * width; start += SLAB_UNROLL * team) {
    result_values values[SLAB_UNROLL];
    UNROLLED for (uint storing = SPLIT; storing < 2; ++storing) {
      UNROLLED for (uint n = 0; n < SLAB_UNROLL; ++n) {
        const uint y = (start + n * team) / width, x = (start + n * team) % width * spacing;
        const uint row = part.top + y * part.step, col = part.left + x;
        const ulong i = own.result_top + row, j = own.result_left + col / PARTS;
        local const element* const sum = part.sums + y * part.pitch + x;
        if (y >= part.rows || row >= own.rows || col >= own.cols) {
          continue;
        }
        if (SPLIT) {
          own.partial[row * own.partial_pitch + col] = *sum;
        } else if (storing) {
          result_store(values[n], i, j, 1 RESULT_ARGUMENTS);
        } else {
          values[n] = result_compute(FUSED(sum), i, j, 1 RESULT_ARGUMENTS);
        }
      }
    }
  }
}

INLINE void emit_slab_as_group(const slab part, tile own RESULT_PARAMETERS) {
  barrier(CLK_LOCAL_MEM_FENCE);
  emit_slab(part, get_local_id(0), GROUP, own RESULT_ARGUMENTS);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Adds the splits of each element in their order, so that the result is the same on every run.
kernel void merge_splits(ulong splits, ulong unused, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
#if SPLIT
  const ulong number = get_global_id(0), width = cols / PARTS, size = batches * rows * cols;
  if (number * PARTS < size) {
    element sums[2] = {0, 0};
    _Pragma("unroll 8") for (ulong split = 0; split < splits; ++split) {
      UNROLLED for (uint part = 0; part < PARTS; ++part) {
        sums[part] += scratch[split * size + number * PARTS + part];
      }
    }
    const ulong line = number / width, batch = line / rows;
    const ulong i = line - batch * rows + batch * row_step,
                j = number - line * width + batch * col_step;
    result_store(result_compute(FUSED(sums), i, j, 1 RESULT_ARGUMENTS), i, j, 1 RESULT_ARGUMENTS);
  }
#endif
}
)cl"
