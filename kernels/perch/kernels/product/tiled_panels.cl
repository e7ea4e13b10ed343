R"cl(
// How the portable product brings its factors' panels through registers into local memory.

typedef JOIN(WORKING(FACTOR), 4) element4;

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
)cl"
