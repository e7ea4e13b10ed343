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

// A work-item fetches quads of four elements. An aligned quad is one vector. Any other lies across
// the lines of the factor, so that neighbouring work-items still read neighbouring elements.
INLINE bool quads_run_deep(const bool along_depth, const bool aligned) {
  return along_depth == aligned;
}

// Where quad `number` of a panel starts, as (side, depth). Two vectors along the depth share a
// line, which is one memory sector of floats.
INLINE uint2 quad_start(uint number, const uint side, const bool along_depth, const bool aligned) {
  if (!aligned) {
    return along_depth ? (uint2)(number / DEPTH * 4, number % DEPTH)
                       : (uint2)(number % side, number / side * 4);
  }
  return along_depth ? (uint2)(number / 2 % side, 4 * (number % 2 + number / (2 * side) * 2))
                     : (uint2)(number % (side / 4) * 4, number / (side / 4));
}

INLINE bool has_quad(uint n, const uint side) {
  return side * DEPTH / 4 % GROUP == 0 || get_local_id(0) + n * GROUP < side * DEPTH / 4;
}

INLINE factor at_own_quad(factor from, const uint side, const bool along_depth,
                          const bool aligned) {
  const uint2 start = quad_start(get_local_id(0), side, along_depth, aligned);
  return advanced(from, start.x, start.y);
}

// Loads the first `count` elements of a quad, and zeros for the others.
INLINE element4 part_of_quad(factor at, const bool runs_deep, int count) {
  const uint ds = !runs_deep, dk = runs_deep;
  return (element4)(count > 0 ? element_at(at, 0, 0) : 0, count > 1 ? element_at(at, ds, dk) : 0,
                    count > 2 ? element_at(at, 2 * ds, 2 * dk) : 0,
                    count > 3 ? element_at(at, 3 * ds, 3 * dk) : 0);
}

INLINE element4 whole_quad(factor at, const bool along_depth, const bool aligned) {
  if (!aligned) {
    return part_of_quad(at, !along_depth, 4);
  }
  const JOIN(STORED(FACTOR), 4) bits = *(global const JOIN(STORED(FACTOR), 4)*)at.data;
  element4 quad;
  DECODE(FACTOR)(4, bits, quad);
  return quad;
}

// What the edge of a factor does to the quads of a panel.
#define NO_EDGE 0
#define LEAVES_OUT 1
#define CUTS 2

// Loads this work-item's quads of a panel, with zeros for what lies beyond `sides` or `depth`.
INLINE void fetch_quads(element4* to, factor from, const uint side, const bool along_depth,
                        const bool aligned, const uint edge, int sides, int depth) {
  const bool runs_deep = quads_run_deep(along_depth, aligned);
  const uint2 own = quad_start(get_local_id(0), side, along_depth, aligned);
  UNROLLED for (uint n = 0; n < QUADS(side); ++n) {
    const uint2 start = quad_start(n * GROUP, side, along_depth, aligned);
    const factor at = advanced(from, start.x, start.y);
    const int sides_left = sides - (int)(own.x + start.x),
              depth_left = depth - (int)(own.y + start.y);
    if (!has_quad(n, side)) {
      continue;
    }
    if (edge == CUTS) {
      to[n] = part_of_quad(
          at, runs_deep,
          runs_deep ? (sides_left > 0 ? depth_left : 0) : (depth_left > 0 ? sides_left : 0));
    } else {
      to[n] =
          edge == NO_EDGE || sides_left > 0 ? whole_quad(at, along_depth, aligned) : (element4)(0);
    }
  }
}

// For a panel of the whole DEPTH.
INLINE void fetch_at_edge(element4* to, factor from, const uint side, const bool along_depth,
                          const bool aligned, int sides) {
  if (quads_run_deep(along_depth, aligned) || (aligned && sides % 4 == 0)) {
    fetch_quads(to, from, side, along_depth, aligned, LEAVES_OUT, sides, DEPTH);
  } else {
    fetch_quads(to, from, side, along_depth, aligned, CUTS, sides, DEPTH);
  }
}

INLINE void stash(local element* panel, const element4* from, const uint side,
                  const bool along_depth, const bool aligned) {
  const uint2 own = quad_start(get_local_id(0), side, along_depth, aligned);
  UNROLLED for (uint n = 0; n < QUADS(side); ++n) {
    const uint2 start = quad_start(n * GROUP, side, along_depth, aligned);
    local element* to = panel + (own.y * PITCH(side) + own.x) + (start.y * PITCH(side) + start.x);
    if (!has_quad(n, side)) {
      continue;
    }
    if (quads_run_deep(along_depth, aligned)) {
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

INLINE void fetch_panels(panels_in_flight* to, factor left, factor right, tile own,
                         long depth_left) {
  if (own.rows == TILE_ROWS && own.cols == TILE_COLS && depth_left >= DEPTH) {
    fetch_quads(to->left, left, LEFT_PANEL_FORM, NO_EDGE, 0, 0);
    fetch_quads(to->right, right, RIGHT_PANEL_FORM, NO_EDGE, 0, 0);
  } else if (depth_left >= DEPTH) {
    fetch_at_edge(to->left, left, LEFT_PANEL_FORM, own.rows);
    fetch_at_edge(to->right, right, RIGHT_PANEL_FORM, own.cols);
  } else {
    fetch_quads(to->left, left, LEFT_PANEL_FORM, CUTS, own.rows, depth_left);
    fetch_quads(to->right, right, RIGHT_PANEL_FORM, CUTS, own.cols, depth_left);
  }
}

INLINE void stash_panels(local element* buffer, const panels_in_flight* from) {
  stash(buffer, from->left, LEFT_PANEL_FORM);
  stash(buffer + LEFT_PANEL, from->right, RIGHT_PANEL_FORM);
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

#define FINISHING_ROOM (ITEMS_DOWN * TILE_COLS)

INLINE void finish_tile(element4 sums[PART_ROWS][PART_COLS / 4], uint y, uint x, tile own,
                        local element4* memory, ulong cols, global void* states RESULT_PARAMETERS) {
  barrier(CLK_LOCAL_MEM_FENCE);
  BEGIN_SLABS;
  ROLLED for (uint number = 0; number < PART_ROWS; ++number) {
    UNROLLED for (uint r = 0; r < PART_ROWS; ++r) {
      UNROLLED for (uint c = 0; c < PART_COLS / 4; ++c) {
        if (IS_SLAB(r, number)) {
          memory[y * (TILE_COLS / 4) + c * ITEMS_ACROSS + x] = sums[r][c];
        }
      }
    }
    const slab part = {
        (local element*)memory, TILE_COLS, ROW_OF(number, 0), 4, ITEMS_DOWN, 0, TILE_COLS};
    FINISH_SLAB(part);
  }
  END_SLABS;
}

#endif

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
