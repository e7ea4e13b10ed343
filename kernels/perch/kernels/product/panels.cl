R"cl(
// Streams the panels of both factors, from where they lie, into a ring of STAGES local buffers. The
// copies are asynchronous, and take a chunk of 16 bytes each where they can.
//
// They take nothing under 4 bytes, and nothing that is not aligned. So a line of narrower elements
// that starts anywhere is copied with the bytes before it, and shifted into place when it is there.

// A panel keeps its factor's orientation. Its padding lets a warp read from different banks.
#define LINE(side, along_depth) ((along_depth) ? DEPTH : (side))
#define PADDING(along_depth) (SIZE == 8 || (SIZE == 4 && !(along_depth)) ? 32 : 16)
#define PITCH(side, along_depth) (LINE(side, along_depth) + PADDING(along_depth) / SIZE)
#define PANEL(side, along_depth) \
  ((side) * DEPTH / LINE(side, along_depth) * PITCH(side, along_depth))
#define LEFT_PANEL PANEL(TILE_ROWS, LEFT_ALONG_DEPTH)
#define STAGE (LEFT_PANEL + PANEL(TILE_COLS, RIGHT_ALONG_DEPTH))

#define CHUNK(aligned) ((aligned) || SIZE < 4 ? 16 / SIZE : 1)
#define IS_SHIFTED(aligned) (!(aligned) && SIZE < 4)

INLINE uint in_panel(uint s, uint k, const uint side, const bool along_depth) {
  return along_depth ? s * PITCH(side, true) + k : k * PITCH(side, false) + s;
}

// Where chunk `number` of a panel starts, as (side, depth).
INLINE uint2 chunk_start(uint number, const uint side, const bool along_depth, const bool aligned) {
  const uint first = number * CHUNK(aligned), line = LINE(side, along_depth);
  return along_depth ? (uint2)(first / line, first % line) : (uint2)(first % line, first / line);
}

INLINE factor at_own_chunk(factor from, const uint side, const bool along_depth,
                           const bool aligned) {
  const uint2 start = chunk_start(get_local_id(0), side, along_depth, aligned);
  return advanced(from, start.x, start.y);
}

// Runs a statement for each of this work-item's chunks: from `source` to `to`, at `place`.
#define FOR_OWN_CHUNKS(statement)                                                        \
  const uint2 own = chunk_start(get_local_id(0), side, along_depth, aligned);            \
  const uint chunks = side * DEPTH / CHUNK(aligned);                                     \
  UNROLLED for (uint n = 0; n < chunks; n += GROUP) {                                    \
    const uint2 start = chunk_start(n, side, along_depth, aligned), place = own + start; \
    global const stored* const source = advanced(from, start.x, start.y).data;           \
    local stored* const to = panel + in_panel(own.x, own.y, side, along_depth) +         \
                             in_panel(start.x, start.y, side, along_depth);              \
    if (chunks >= GROUP || get_local_id(0) < chunks) {                                   \
      statement;                                                                         \
    }                                                                                    \
  }

// Copies up to `bytes` of a chunk that has `size`, and fills the rest of it with zeros. Going
// through L1 is up to 15% quicker than going round it.
INLINE void copy_bytes(local stored* to, ulong from, const int size, int bytes) {
  const uint address = (uint)(size_t)to, count = clamp(bytes, 0, size);
  if (size == 16) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(count));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from),
                 "n"(SIZE < 4 ? 4 : SIZE), "r"(count));
  }
}

// `sides` and `depth` are what the factor has from the panel's start on. A chunk beyond the depth
// becomes zeros. One beyond the sides is left as it is, since its sums are never stored.
INLINE void copy_chunk(local stored* to, global const stored* source, uint2 place, const uint side,
                       const bool along_depth, const bool aligned, const bool checked, int sides,
                       int depth) {
  const int sides_left = sides - (int)place.x, depth_left = depth - (int)place.y;
  const int shift = IS_SHIFTED(aligned) ? (ulong)source % 16 : 0;
  const int wanted = !checked         ? 16 + shift
                     : along_depth    ? depth_left * SIZE + shift
                     : depth_left > 0 ? sides_left * SIZE + shift
                                      : 0;
  if (checked && sides_left * SIZE + (along_depth ? 0 : shift) <= 0) {
    return;
  }
  copy_bytes(to, (ulong)source - shift, CHUNK(aligned) * SIZE, wanted);
  const bool ends_line =
      (along_depth ? place.y : place.x) + CHUNK(aligned) == LINE(side, along_depth);
  if (IS_SHIFTED(aligned) && ends_line) {
    copy_bytes(to + 16 / SIZE, (ulong)source - shift + 16, 16, wanted - 16);
  }
}

INLINE void copy_panel(local stored* panel, factor from, const uint side, const bool along_depth,
                       const bool aligned, uint sides, long depth_left) {
  if (sides == side && depth_left >= DEPTH) {
    FOR_OWN_CHUNKS(copy_chunk(to, source, place, side, along_depth, aligned, false, 0, 0))
  } else if (depth_left >= DEPTH) {
    FOR_OWN_CHUNKS(copy_chunk(to, source, place, side, along_depth, aligned, true, sides, DEPTH))
  } else if (depth_left > 0) {
    FOR_OWN_CHUNKS(
        copy_chunk(to, source, place, side, along_depth, aligned, true, sides, depth_left))
  }
}

// Starts the copies for one stage, as one group of copies even when nothing is left to copy.
INLINE void fill_stage(local stored* stage, factor* left, factor* right, tile own,
                       long depth_left) {
  copy_panel(stage, *left, LEFT_PANEL_FORM, own.rows, depth_left);
  copy_panel(stage + LEFT_PANEL, *right, RIGHT_PANEL_FORM, own.cols, depth_left);
  asm volatile("cp.async.commit_group;");
  *left = advanced(*left, 0, DEPTH);
  *right = advanced(*right, 0, DEPTH);
}

// A line is copied by one warp, and has the same shift in every stage.
INLINE void shift_panel(local stored* panel, factor from, const uint side, const bool along_depth,
                        const bool aligned) {
  if (!IS_SHIFTED(aligned)) {
    return;
  }
  uint4 moved[((TILE_ROWS > TILE_COLS ? TILE_ROWS : TILE_COLS) * DEPTH * SIZE / 16 + GROUP - 1) /
              GROUP];
  SYNC_WARP;
  {FOR_OWN_CHUNKS(moved[n / GROUP] = shifted(((local uint4*)to)[0], ((local uint4*)to)[1],
                                             (ulong)source))} SYNC_WARP;
  FOR_OWN_CHUNKS(*(local uint4*)to = moved[n / GROUP])
}

INLINE void await_stage(local stored* oldest, factor left, factor right) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  shift_panel(oldest, left, LEFT_PANEL_FORM);
  shift_panel(oldest + LEFT_PANEL, right, RIGHT_PANEL_FORM);
  barrier(CLK_LOCAL_MEM_FENCE);
}
)cl"
