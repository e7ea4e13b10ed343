R"cl(
// The portable product for GPUs.
//
// A group walks along the depth, DEPTH at a time, with the factors' panels in one of two local
// buffers while the next are on their way through registers. A work-item sums PART_ROWS x PART_COLS
// elements, in blocks of 4 x 4 that are spread over the tile so that its local reads are vectors
// without bank conflicts.

typedef JOIN(WORKING(FACTOR), 4) element4;

#define ITEMS_DOWN (TILE_ROWS / PART_ROWS)
#define ITEMS_ACROSS (TILE_COLS / PART_COLS)

// A panel is DEPTH lines of `side` elements. The padding spreads transposing stores over the banks.
#define PITCH(side) ((side) + 4)
#define LEFT_PANEL (DEPTH * PITCH(TILE_ROWS))
#define BUFFER (LEFT_PANEL + DEPTH * PITCH(TILE_COLS))
#define QUADS(side) (((side) * DEPTH / 4 + GROUP - 1) / GROUP)

// Where quad `number` of a panel starts, as (side, depth). Along the depth, two neighbouring
// work-items share a line, which is one memory sector of floats.
INLINE uint2 quad_start(uint number, const uint side, const bool along_depth) {
  return along_depth ? (uint2)(number / 2 % side, 4 * (number % 2 + number / (2 * side) * 2))
                     : (uint2)(number % (side / 4) * 4, number / (side / 4));
}

INLINE bool has_quad(uint n, const uint side) {
  return side * DEPTH / 4 % GROUP == 0 || get_local_id(0) + n * GROUP < side * DEPTH / 4;
}

INLINE factor at_own_quad(factor from, const uint side, const bool along_depth) {
  const uint2 start = quad_start(get_local_id(0), side, along_depth);
  return advanced(from, start.x, start.y);
}

// Loads this work-item's quads of a panel that lies wholly inside the factor.
INLINE void fetch(element4* to, factor from, const uint side, const bool along_depth,
                  const bool aligned) {
  UNROLLED for (uint n = 0; n < QUADS(side); ++n) {
    const uint2 start = quad_start(n * GROUP, side, along_depth);
    const factor at = advanced(from, start.x, start.y);
    if (!has_quad(n, side)) {
      continue;
    }
    if (aligned) {
      const JOIN(STORED(FACTOR), 4) bits = *(global const JOIN(STORED(FACTOR), 4)*)at.data;
      DECODE(FACTOR)(4, bits, to[n]);
    } else {
      const uint ds = !along_depth, dk = along_depth;
      to[n] = (element4)(element_at(at, 0, 0), element_at(at, ds, dk),
                         element_at(at, 2 * ds, 2 * dk), element_at(at, 3 * ds, 3 * dk));
    }
  }
}

// The same at an edge, with zeros for what lies beyond `sides` or `depth`.
INLINE void fetch_checked(element4* to, factor from, const uint side, const bool along_depth,
                          int sides, int depth) {
  const uint2 own = quad_start(get_local_id(0), side, along_depth);
  UNROLLED for (uint n = 0; n < QUADS(side); ++n) {
    const uint2 start = quad_start(n * GROUP, side, along_depth);
    const factor at = advanced(from, start.x, start.y);
    const int sides_left = sides - (int)(own.x + start.x),
              depth_left = depth - (int)(own.y + start.y);
    const int count =
        along_depth ? (sides_left > 0 ? depth_left : 0) : (depth_left > 0 ? sides_left : 0);
    const uint ds = !along_depth, dk = along_depth;
    to[n].x = count > 0 ? element_at(at, 0, 0) : 0;
    to[n].y = count > 1 ? element_at(at, ds, dk) : 0;
    to[n].z = count > 2 ? element_at(at, 2 * ds, 2 * dk) : 0;
    to[n].w = count > 3 ? element_at(at, 3 * ds, 3 * dk) : 0;
  }
}

INLINE void stash(local element* panel, const element4* from, const uint side,
                  const bool along_depth) {
  const uint2 own = quad_start(get_local_id(0), side, along_depth);
  UNROLLED for (uint n = 0; n < QUADS(side); ++n) {
    const uint2 start = quad_start(n * GROUP, side, along_depth);
    local element* to = panel + (own.y * PITCH(side) + own.x) + (start.y * PITCH(side) + start.x);
    if (!has_quad(n, side)) {
      continue;
    }
    if (along_depth) {
      to[0] = from[n].x;
      to[PITCH(side)] = from[n].y;
      to[2 * PITCH(side)] = from[n].z;
      to[3 * PITCH(side)] = from[n].w;
    } else {
      *(local element4*)to = from[n];
    }
  }
}

typedef struct {
  element4 left[QUADS(TILE_ROWS)], right[QUADS(TILE_COLS)];
} panels_in_flight;

INLINE void fetch_panels(panels_in_flight* to, factor left, factor right, tile own, bool inside,
                         long depth_left) {
  if (inside) {
    fetch(to->left, left, TILE_ROWS, LEFT_ALONG_DEPTH, LEFT_ALIGNED);
    fetch(to->right, right, TILE_COLS, RIGHT_ALONG_DEPTH, RIGHT_ALIGNED);
  } else {
    const int depth = min(depth_left, (long)DEPTH);
    fetch_checked(to->left, left, TILE_ROWS, LEFT_ALONG_DEPTH, own.rows, depth);
    fetch_checked(to->right, right, TILE_COLS, RIGHT_ALONG_DEPTH, own.cols, depth);
  }
}

INLINE void stash_panels(local element* buffer, const panels_in_flight* from) {
  stash(buffer, from->left, TILE_ROWS, LEFT_ALONG_DEPTH);
  stash(buffer + LEFT_PANEL, from->right, TILE_COLS, RIGHT_ALONG_DEPTH);
  barrier(CLK_LOCAL_MEM_FENCE);
}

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

KERNEL product_tiled(ulong depth_each, ulong token, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local element4
      memory[(2 * BUFFER > ITEMS_DOWN * TILE_COLS ? 2 * BUFFER : ITEMS_DOWN * TILE_COLS) / 4];
  local element* const buffers = (local element*)memory;

  // 32 neighbouring work-items form a patch of 4 x 8, which reads the fewest distinct quads.
  const uint item = get_local_id(0), patch = item / 32;
  const uint y = patch / (ITEMS_ACROSS / 8) * 4 + item / 16 % 2 * 2 + item % 2;
  const uint x = patch % (ITEMS_ACROSS / 8) * 8 + item / 2 % 8;

  TAKE_OWN_TILE;
  const bool whole = is_whole(own);
  factor left = at_own_quad(advanced(LEFT_FACTOR(batch, LEFT_ALIGNED), own.top, first_k), TILE_ROWS,
                            LEFT_ALONG_DEPTH);
  factor right = at_own_quad(advanced(RIGHT_FACTOR(batch, RIGHT_ALIGNED), own.left, first_k),
                             TILE_COLS, RIGHT_ALONG_DEPTH);

  element4 sums[PART_ROWS][PART_COLS / 4];
  UNROLLED for (uint r = 0; r < PART_ROWS; ++r) {
    UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) { sums[r][c] = (element4)(0); }
  }

  panels_in_flight next;
  lines held[2];
  uint buffer = 0;
  fetch_panels(&next, left, right, own, whole && own_depth >= DEPTH, own_depth);
  stash_panels(buffers, &next);
  read_lines(&held[0], buffers, 0, y, x);

  ROLLED for (long depth_left = own_depth - DEPTH; depth_left > -DEPTH; depth_left -= DEPTH) {
    left = advanced(left, 0, DEPTH);
    right = advanced(right, 0, DEPTH);
    fetch_panels(&next, left, right, own, whole && depth_left >= DEPTH, depth_left);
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

  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint r = 0; r < PART_ROWS; ++r) {
    UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) {
      memory[y * (TILE_COLS / 4) + c * ITEMS_ACROSS + x] = sums[r][c];
    }
    const slab part = {buffers, TILE_COLS, r / 4 * 4 * ITEMS_DOWN + r % 4, 4, ITEMS_DOWN,
                       0,       TILE_COLS};
    emit_slab_as_group(part, own RESULT_ARGUMENTS);
  }
}
)cl"
