R"cl(
// The product for CPUs.
//
// There is one work-item for each core, with scratch memory of its own. For each DEPTH of a tile it
// packs the left factor once, and the right one a panel at a time. A block of the left factor then
// stays in L1 while the panel streams past from L2, and their sums stay in vector registers.

typedef JOIN(WORKING(FACTOR), VECTOR) vector;
DEFINE_LOAD(load_vector, FACTOR, VECTOR, VECTOR)

#define BLOCK_COLS (BLOCK_VECTORS * VECTOR)
#define FOR_BLOCK                                         \
  UNROLLED for (uint r = 0; r < BLOCK_ROWS; ++r) UNROLLED \
    for (uint v = 0; v < BLOCK_VECTORS; ++v)

// A packed block of the left factor keeps its orientation, since its elements are read one by one.
#define LEFT_BLOCK (BLOCK_ROWS * LEFT_PITCH)
#define LEFT_AT(r, k) (LEFT_ALONG_DEPTH ? (r) * LEFT_PITCH + (k) : (k) * BLOCK_ROWS + (r))

// Rows beyond the edge repeat the last. Their sums are never stored.
INLINE void pack_left(global element* to, factor from, uint rows, uint depth) {
#if LEFT_ALONG_DEPTH
  for (uint row = 0; row < (rows + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS; ++row) {
    global vector* line = (global vector*)(to + row * LEFT_PITCH);
    const factor source = advanced(from, min(row, rows - 1), 0);
    uint k = 0;
    for (; k + VECTOR <= depth; k += VECTOR) {
      *line++ = load_vector(advanced(source, 0, k).data, from.depth_stride, VECTOR);
    }
    if (k < depth) {
      *line = load_vector(advanced(source, 0, k).data, from.depth_stride, depth - k);
    }
  }
#else
  // Reads a few lines of the factor side by side, which fills whole cache lines of each block. A
  // vector that reaches past a block's line is overwritten by the next.
  typedef vector __attribute__((aligned(sizeof(element)))) loose_vector;
  for (uint first = 0; first < depth; first += 8) {
    for (uint top = 0; top < rows; top += BLOCK_ROWS) {
      global element* const block = to + top * LEFT_PITCH;
      for (uint k = first; k < min(first + 8, depth); ++k) {
        UNROLLED for (uint r = 0; r < BLOCK_ROWS; r += VECTOR) {
          const uint row = min(top + r, rows - 1);
          *(global loose_vector*)(block + LEFT_AT(r, k)) = load_vector(
              advanced(from, row, k).data, from.side_stride, min(rows - row, (uint)VECTOR));
        }
      }
    }
  }
#endif
}

// Packs squares of VECTOR columns that lie along the depth. Columns beyond the edge repeat the
// last.
INLINE void pack_turned(global vector* to, factor from, uint cols, uint depth) {
  for (uint k = 0; k < depth; k += VECTOR) {
    const uint start = min(k, depth - VECTOR);
    vector square[VECTOR];
    UNROLLED for (uint n = 0; n < VECTOR; ++n) {
      square[n] = load_vector(advanced(from, min(n, cols - 1), start).data, 1, VECTOR);
    }
    TRANSPOSE(vector, square, VECTOR)
    UNROLLED for (uint n = 0; n < VECTOR; ++n) { to[(start + n) * BLOCK_VECTORS] = square[n]; }
  }
}

// A packed block of the right factor is BLOCK_COLS wide, with one line after another.
INLINE void pack_right(global vector* to, factor from, uint cols, uint depth) {
  const uint vectors = (cols + BLOCK_COLS - 1) / BLOCK_COLS * BLOCK_VECTORS;
  const uint together = RIGHT_ALONG_DEPTH ? DEPTH : 8;
  for (uint first = 0; first < depth; first += together) {
    for (uint v = 0; v < vectors; ++v) {
      global vector* const column =
          to + v / BLOCK_VECTORS * BLOCK_VECTORS * DEPTH + v % BLOCK_VECTORS;
      const uint left = min(v * VECTOR, cols - 1), lanes = min(cols - left, (uint)VECTOR);
      const uint last = min(first + together, depth);
      if (RIGHT_ALONG_DEPTH && RIGHT_UNIT && depth >= VECTOR) {
        pack_turned(column, advanced(from, left, 0), lanes, depth);
      } else if (lanes == VECTOR) {
        for (uint k = first; k < last; ++k) {
          column[k * BLOCK_VECTORS] =
              load_vector(advanced(from, left, k).data, from.side_stride, VECTOR);
        }
      } else {
        for (uint k = first; k < last; ++k) {
          column[k * BLOCK_VECTORS] =
              load_vector(advanced(from, left, k).data, from.side_stride, lanes);
        }
      }
    }
  }
}

// Writes to `out` the product of two packed blocks, plus `earlier` unless that is null. Each DEPTH
// is summed from zero, which keeps the rounding error of a deep product small. A function of its
// own, so that nothing else competes for its registers.
static __attribute__((noinline)) WHOLE_VECTORS void multiply_blocks(global const element* left,
                                                                    global const vector* right,
                                                                    uint depth,
                                                                    global const vector* earlier,
                                                                    global vector* out) {
  vector sums[BLOCK_ROWS][BLOCK_VECTORS];
  FOR_BLOCK {
    sums[r][v] = (vector)(0);
  }
  _Pragma("unroll 4") for (ulong k = 0; k < depth; ++k) {
    FOR_BLOCK {
      sums[r][v] += left[LEFT_AT(r, k)] * right[k * BLOCK_VECTORS + v];
    }
  }
  if (earlier) {
    FOR_BLOCK {
      sums[r][v] += earlier[r * BLOCK_VECTORS + v];
    }
  }
  FOR_BLOCK {
    out[r * BLOCK_VECTORS + v] = sums[r][v];
  }
}

// In a very deep product, each block of sums is followed by one of totals. This moves the sums into
// those, and leaves what was lost to rounding for the next DEPTH to add to, as in Kahan's method.
// After the last DEPTH, the totals come back.
INLINE void carry_sums(global vector* sums, bool is_first, bool is_last) {
  global vector* const totals = sums + BLOCK_ROWS * BLOCK_VECTORS;
  ROLLED for (uint n = 0; n < BLOCK_ROWS * BLOCK_VECTORS; ++n) {
    const vector before = is_first ? (vector)(0) : totals[n], total = before + sums[n];
    const vector lost = ROUNDING_ERROR(before, sums[n], total);
    totals[n] = total;
    sums[n] = is_last ? total : REGAINED(vector, lost);
  }
}

#if REDUCED

// Merges the columns of the block at (top, left) into their `states`, or starts those.
INLINE void reduce_block(global const element* block, global state* states, bool is_first,
                         ulong top, ulong left, uint rows, uint cols RESULT_PARAMETERS) {
  ROLLED for (uint c = 0; c < cols; c += LANES) {
    const uint lanes = min(cols - c, (uint)LANES);
    state total = nothing();
    ROLLED for (uint r = 0; r < rows; ++r) {
      const state own = from(result_compute(FUSED(block + r * BLOCK_COLS + c), top + r, left + c,
                                            lanes RESULT_ARGUMENTS));
      if (r == 0) {
        total = own;
      } else {
        total = MERGE_IN_ORDER(total, own);
      }
    }
    global state* const kept = states + (left + c) / LANES;
    *kept = is_first ? total : merge(*kept, total);
  }
}

#endif

// Finishes the block at (top, left) of the result, of which `rows` x `cols` sums exist.
INLINE void emit_block(global const element* block, ulong top, ulong left, uint rows,
                       uint cols RESULT_PARAMETERS) {
  ROLLED for (uint r = 0; r < rows; ++r) {
    ROLLED for (uint c = 0; c < cols / PARTS; c += LANES) {
      const ulong i = top + r, j = left / PARTS + c;
      const uint lanes = min(cols / PARTS - c, (uint)LANES);
      result_store(
          result_compute(FUSED(block + r * BLOCK_COLS + c * PARTS), i, j, lanes RESULT_ARGUMENTS),
          i, j, lanes RESULT_ARGUMENTS);
    }
  }
}

kernel void product_packed(ulong tile_rows, ulong tile_cols, ulong scratch_each,
                           PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  global element* const right_panel = scratch + get_group_id(0) * scratch_each;
  global element* const left_panel = right_panel + DEPTH * min(tile_cols, (ulong)PANEL_COLS);
  global element* const tile_sums = left_panel + tile_rows * LEFT_PITCH;

  const ulong tiles_across = (cols + tile_cols - 1) / tile_cols;
  const ulong tiles = (rows + tile_rows - 1) / tile_rows * tiles_across;
  for (ulong number = get_group_id(0); number < tiles * batches; number += get_num_groups(0)) {
    const ulong batch = number / tiles, tile = number % tiles;
    const ulong top = tile / tiles_across * tile_rows, left = tile % tiles_across * tile_cols;
    const uint height = min(rows - top, tile_rows), width = min(cols - left, tile_cols);

    for (ulong k = 0; k < depth && !is_unwanted(top, left, height, width); k += DEPTH) {
      const uint deep = min(depth - k, (ulong)DEPTH);
      pack_left(left_panel, advanced(LEFT_FACTOR(batch, LEFT_UNIT), top, k), height, deep);
      global element* block = tile_sums;

      for (uint panel = 0; panel < width; panel += PANEL_COLS) {
        const uint panel_cols = min(width - panel, (uint)PANEL_COLS);
        pack_right((global vector*)right_panel,
                   advanced(RIGHT_FACTOR(batch, RIGHT_UNIT), left + panel, k), panel_cols, deep);

        for (uint r = 0; r < height; r += BLOCK_ROWS) {
          for (uint c = 0; c < panel_cols; c += BLOCK_COLS) {
            if (is_unwanted(top + r, left + panel + c, BLOCK_ROWS, BLOCK_COLS)) {
              continue;
            }
            multiply_blocks(left_panel + r * LEFT_PITCH,
                            (global const vector*)(right_panel + c * DEPTH), deep,
                            k > 0 ? (global const vector*)block : 0, (global vector*)block);
            if (VERY_DEEP) {
              carry_sums((global vector*)block, k == 0, k + deep == depth);
            }
            if (k + deep == depth) {
              const uint block_rows = min(height - r, (uint)BLOCK_ROWS);
              const uint block_cols = min(panel_cols - c, (uint)BLOCK_COLS);
#if REDUCED
              reduce_block(
                  block, (global state*)states + top / tile_rows * ((cols + LANES - 1) / LANES),
                  r == 0, top + r, left + panel + c, block_rows, block_cols RESULT_ARGUMENTS);
#else
              emit_block(block, batch * row_step + top + r,
                         batch * col_step * PARTS + left + panel + c, block_rows,
                         block_cols RESULT_ARGUMENTS);
#endif
            }
            // A product of a single DEPTH has no sums to keep, and reuses one block.
            block += depth > DEPTH ? (1 + VERY_DEEP) * BLOCK_ROWS * BLOCK_COLS : 0;
          }
        }
      }
    }
  }
}
)cl"
