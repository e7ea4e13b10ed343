R"cl(
// The double product on NVIDIA's tensor cores, through inline PTX.
//
// The factors' panels stream into a ring of STAGES local buffers by asynchronous copies. A warp
// sums PART_ROWS x PART_COLS elements as fragments of 16 x 8, the shape of one mma instruction.

#define WARPS_DOWN (TILE_ROWS / PART_ROWS)
#define WARPS_ACROSS (TILE_COLS / PART_COLS)
#define FRAGMENTS_DOWN (PART_ROWS / 16)
#define FRAGMENTS_ACROSS (PART_COLS / 8)
#define MMA_DEPTH 4
#define STEPS (DEPTH / MMA_DEPTH)

// A panel keeps its factor's orientation. Lines that are 4 more than a multiple of 16 long let half
// a warp read its 4 x 4 elements from 16 different banks.
#define LINE(side, along_depth) ((along_depth) ? DEPTH : (side))
#define PITCH(side, along_depth) (LINE(side, along_depth) + 4)
#define PANEL(side, along_depth) \
  ((side) * DEPTH / LINE(side, along_depth) * PITCH(side, along_depth))
#define LEFT_PANEL PANEL(TILE_ROWS, LEFT_ALONG_DEPTH)
#define STAGE (LEFT_PANEL + PANEL(TILE_COLS, RIGHT_ALONG_DEPTH))
#define SLAB_PITCH (TILE_COLS + 8)

INLINE uint in_panel(uint s, uint k, const uint side, const bool along_depth) {
  return along_depth ? s * PITCH(side, true) + k : k * PITCH(side, false) + s;
}

// Where chunk `number` of a panel starts, as (side, depth). An aligned chunk has two elements.
INLINE uint2 chunk_start(uint number, const uint side, const bool along_depth, const bool aligned) {
  const uint first = number * (aligned ? 2 : 1), line = LINE(side, along_depth);
  return along_depth ? (uint2)(first / line, first % line) : (uint2)(first % line, first / line);
}

INLINE factor at_own_chunk(factor from, const uint side, const bool along_depth,
                           const bool aligned) {
  const uint2 start = chunk_start(get_local_id(0), side, along_depth, aligned);
  return advanced(from, start.x, start.y);
}

// Copies `count` elements of a chunk, and fills the rest of it with zeros.
INLINE void copy_chunk(local element* to, global const stored* from, const bool aligned,
                       int count) {
  const uint address = (uint)(size_t)to, bytes = count * sizeof(element);
  if (aligned) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(address), "l"(from),
                 "r"(bytes));
  }
}

INLINE void copy_panel(local element* panel, factor from, const uint side, const bool along_depth,
                       const bool aligned, const bool checked, int sides, int depth) {
  const int size = aligned ? 2 : 1;
  const uint2 own = chunk_start(get_local_id(0), side, along_depth, aligned);
  UNROLLED for (uint n = 0; n < side * DEPTH / size / GROUP; ++n) {
    const uint2 start = chunk_start(n * GROUP, side, along_depth, aligned);
    const int sides_left = sides - (int)(own.x + start.x),
              depth_left = depth - (int)(own.y + start.y);
    const int count =
        along_depth ? (sides_left > 0 ? depth_left : 0) : (depth_left > 0 ? sides_left : 0);
    copy_chunk(panel + in_panel(own.x, own.y, side, along_depth) +
                   in_panel(start.x, start.y, side, along_depth),
               advanced(from, start.x, start.y).data, aligned,
               checked ? clamp(count, 0, size) : size);
  }
}

// Starts the copies for one stage, as one group of copies even when nothing is left to copy.
INLINE void fill_stage(local element* stage, factor* left, factor* right, tile own, bool whole_tile,
                       long depth_left) {
  if (whole_tile && depth_left >= DEPTH) {
    copy_panel(stage, *left, TILE_ROWS, LEFT_ALONG_DEPTH, LEFT_ALIGNED, false, 0, 0);
    copy_panel(stage + LEFT_PANEL, *right, TILE_COLS, RIGHT_ALONG_DEPTH, RIGHT_ALIGNED, false, 0,
               0);
  } else if (depth_left > 0) {
    const int depth = min(depth_left, (long)DEPTH);
    copy_panel(stage, *left, TILE_ROWS, LEFT_ALONG_DEPTH, LEFT_ALIGNED, true, own.rows, depth);
    copy_panel(stage + LEFT_PANEL, *right, TILE_COLS, RIGHT_ALONG_DEPTH, RIGHT_ALIGNED, true,
               own.cols, depth);
  }
  asm volatile("cp.async.commit_group;");
  *left = advanced(*left, 0, DEPTH);
  *right = advanced(*right, 0, DEPTH);
}

INLINE void await_oldest_stage(void) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A thread's part of the operands for one step, in the order that mma takes them.
typedef struct {
  element left[FRAGMENTS_DOWN][MMA_DEPTH / 2], right[FRAGMENTS_ACROSS][MMA_DEPTH / 4];
} fragments;

// `left` and `right` point at the thread's first element. The warps' fragments alternate down the
// tile, so that one fragment from each makes a slab of adjacent rows.
INLINE void read_fragments(fragments* to, local const element* left, local const element* right,
                           const uint step) {
  UNROLLED for (uint f = 0; f < FRAGMENTS_DOWN; ++f) {
    UNROLLED for (uint n = 0; n < MMA_DEPTH / 2; ++n) {
      to->left[f][n] = left[in_panel(f * 16 * WARPS_DOWN + n % 2 * 8, step * MMA_DEPTH + n / 2 * 4,
                                     TILE_ROWS, LEFT_ALONG_DEPTH)];
    }
  }
  UNROLLED for (uint f = 0; f < FRAGMENTS_ACROSS; ++f) {
    UNROLLED for (uint n = 0; n < MMA_DEPTH / 4; ++n) {
      to->right[f][n] =
          right[in_panel(f * 8, step * MMA_DEPTH + n * 4, TILE_COLS, RIGHT_ALONG_DEPTH)];
    }
  }
}

INLINE void mma(element* sum, const element* a, const element* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
}

KERNEL product_tensor(ulong depth_each, ulong token, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local element ring[STAGES * STAGE] __attribute__((aligned(16)));

  const uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
  const uint row = warp / WARPS_ACROSS * 16 + lane / 4, first_col = warp % WARPS_ACROSS * PART_COLS;
  local const element* const own_left = ring + in_panel(row, lane % 4, TILE_ROWS, LEFT_ALONG_DEPTH);
  local const element* const own_right =
      ring + LEFT_PANEL + in_panel(first_col + lane / 4, lane % 4, TILE_COLS, RIGHT_ALONG_DEPTH);

  TAKE_OWN_TILE;
  const bool whole_tile = is_whole(own);
  factor left = at_own_chunk(advanced(LEFT_FACTOR(batch, LEFT_ALIGNED), own.top, first_k),
                             TILE_ROWS, LEFT_ALONG_DEPTH, LEFT_ALIGNED);
  factor right = at_own_chunk(advanced(RIGHT_FACTOR(batch, RIGHT_ALIGNED), own.left, first_k),
                              TILE_COLS, RIGHT_ALONG_DEPTH, RIGHT_ALIGNED);

  element sums[FRAGMENTS_DOWN][FRAGMENTS_ACROSS][4];
  UNROLLED for (uint r = 0; r < FRAGMENTS_DOWN; ++r) {
    UNROLLED for (uint c = 0; c < FRAGMENTS_ACROSS; ++c) {
      UNROLLED for (uint n = 0; n < 4; ++n) { sums[r][c][n] = 0; }
    }
  }

  ROLLED for (uint n = 0; n < STAGES - 1; ++n) {
    fill_stage(ring + n * STAGE, &left, &right, own, whole_tile, own_depth - n * DEPTH);
  }
  await_oldest_stage();
  fragments held[2];
  read_fragments(&held[0], own_left, own_right, 0);

  uint in_use = 0, vacant = (STAGES - 1) * STAGE;
  ROLLED for (long depth_left = own_depth; depth_left > 0; depth_left -= DEPTH) {
    UNROLLED for (uint step = 0; step < STEPS; ++step) {
      // The stage changes one step early, so the last multiplications hide the first read.
      if (step == STEPS - 1) {
        await_oldest_stage();
        vacant = in_use;
        in_use = in_use == (STAGES - 1) * STAGE ? 0 : in_use + STAGE;
      }
      read_fragments(&held[(step + 1) % 2], own_left + in_use, own_right + in_use,
                     (step + 1) % STEPS);
      UNROLLED for (uint r = 0; r < FRAGMENTS_DOWN; ++r) {
        UNROLLED for (uint c = 0; c < FRAGMENTS_ACROSS; ++c) {
          mma(sums[r][c], held[step % 2].left[r], held[step % 2].right[c]);
        }
      }
      if (step == 0) {
        fill_stage(ring + vacant, &left, &right, own, whole_tile,
                   depth_left - (STAGES - 1) * DEPTH);
      }
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint r = 0; r < FRAGMENTS_DOWN; ++r) {
    UNROLLED for (uint c = 0; c < FRAGMENTS_ACROSS; ++c) {
      local element* const pair = ring + row * SLAB_PITCH + first_col + c * 8 + lane % 4 * 2;
      *(local double2*)pair = (double2)(sums[r][c][0], sums[r][c][1]);
      *(local double2*)(pair + 8 * SLAB_PITCH) = (double2)(sums[r][c][2], sums[r][c][3]);
    }
    const slab part = {ring, SLAB_PITCH, r * 16 * WARPS_DOWN, 1, 16 * WARPS_DOWN, 0, TILE_COLS};
    emit_slab_as_group(part, own RESULT_ARGUMENTS);
  }
}
)cl"
