R"cl(
// The portable product for GPUs.
//
// A group walks along the depth, DEPTH at a time, with the factors' panels in one of two local
// buffers while the next are on their way through registers. A work-item sums PART_ROWS x PART_COLS
// elements, in blocks of 4 x 4 that are spread over the tile so that its local reads are vectors
// without bank conflicts.

// What a work-item needs of the two panels at one depth.
typedef struct {
  element4 left[PART_ROWS / 4], right[PART_COLS / 4];
} lines;

INLINE void read_lines(lines* to, local const element* buffer, const uint k, uint y, uint x) {
  local const element4* left = (local const element4*)(buffer + k * PITCH(TILE_ROWS)) + y;
  local const element4* right =
      (local const element4*)(buffer + LEFT_PANEL + k * PITCH(TILE_COLS)) + x;
  UNROLLED for (uint n = 0; n < PART_ROWS / 4; ++n) { to->left[n] = left[n * ITEMS_DOWN]; }
  UNROLLED for (uint n = 0; n < PART_COLS / 4; ++n) { to->right[n] = right[n * ITEMS_ACROSS]; }
}

INLINE void multiply_lines(element4 sums[PART_ROWS][PART_COLS / 4], const lines* from) {
  UNROLLED for (uint r = 0; r < PART_ROWS / 4; ++r) {
    const element left[4] = {from->left[r].x, from->left[r].y, from->left[r].z, from->left[r].w};
    UNROLLED for (uint n = 0; n < 4; ++n) {
      UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) {
        sums[4 * r + n][c] += left[n] * from->right[c];
      }
    }
  }
}

KERNEL product_tiled(DEALING_PARAMETERS, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local element4 memory[(2 * BUFFER > FINISHING_ROOM ? 2 * BUFFER : FINISHING_ROOM) / 4];
  local element* const buffers = (local element*)memory;

  // 32 neighbouring work-items form a patch of 4 x 8, which reads the fewest distinct quads.
  const uint item = get_local_id(0), patch = item / 32, wide = ITEMS_ACROSS < 8 ? 4 : 8;
  const uint y =
      patch / (ITEMS_ACROSS / wide) * (32 / wide) + item % 32 / (2 * wide) * 2 + item % 2;
  const uint x = patch % (ITEMS_ACROSS / wide) * wide + item / 2 % wide;

  TAKE_PIECE((uint)get_group_id(0));
  if (!is_wanted(own) || !HAS_TURN) {
    return;
  }
  factor left = at_own_quad(advanced(LEFT_FACTOR(own.batch, LEFT_ALIGNED), own.top, own.first_k),
                            LEFT_PANEL_FORM);
  factor right = at_own_quad(
      advanced(RIGHT_FACTOR(own.batch, RIGHT_ALIGNED), own.left, own.first_k), RIGHT_PANEL_FORM);

  element4 sums[PART_ROWS][PART_COLS / 4];
  UNROLLED for (uint r = 0; r < PART_ROWS; ++r) {
    UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) { sums[r][c] = (element4)(0); }
  }

  panels_in_flight next;
  lines held[2];
  uint buffer = 0;
  fetch_panels(&next, left, right, own, own.depth);
  stash_panels(buffers, &next);
  read_lines(&held[0], buffers, 0, y, x);

  ROLLED for (long depth_left = own.depth - DEPTH; depth_left > -DEPTH; depth_left -= DEPTH) {
    left = advanced(left, 0, DEPTH);
    right = advanced(right, 0, DEPTH);
    fetch_panels(&next, left, right, own, depth_left);
    UNROLLED for (uint k = 0; k < DEPTH; ++k) {
      // The buffers change one line early, so the last multiplications hide the first read.
      if (k == DEPTH - 1) {
        buffer = BUFFER - buffer;
        stash_panels(buffers + buffer, &next);
      }
      read_lines(&held[(k + 1) % 2], buffers + buffer, (k + 1) % DEPTH, y, x);
      multiply_lines(sums, &held[k % 2]);
    }
  }

  finish_tile(sums, y, x, own, memory, cols, states RESULT_ARGUMENTS);
}
)cl"
