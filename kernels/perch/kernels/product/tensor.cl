R"cl(
// Products on NVIDIA's tensor cores by mma.sync: of double, TF32, 16-bit floats and 8-bit integers.
//
// A warp sums PART_ROWS x PART_COLS elements, in squares of 16. In each step it reads blocks of the
// two panels, which have 16 sides and 32 bytes of depth whatever the type.

#define WARPS_DOWN (TILE_ROWS / PART_ROWS)
#define WARPS_ACROSS (TILE_COLS / PART_COLS)
#define BLOCKS_DOWN (PART_ROWS / 16)
#define BLOCKS_ACROSS (PART_COLS / 16)
#define STEP (32 / SIZE)
#define STEPS (DEPTH / STEP)
#define SLAB_PITCH (TILE_COLS + 8)

// A thread's share of a block. Its even parts belong to the first 8 sides.
#if SIZE == 8
typedef double2 block;
#else
typedef uint4 block;
#endif

// Whether ldmatrix reads the blocks. It can transpose only pairs of bytes.
#define BY_MATRIX(along_depth) (SIZE < 4 || (SIZE == 4 && (along_depth)))

// Where in a block this lane starts to read.
INLINE uint lane_offset(const uint side, const bool along_depth) {
  const uint lane = get_local_id(0) % 32;
  if (!BY_MATRIX(along_depth)) {
    return in_panel(lane / 4, lane % 4, side, along_depth);
  }
  if (along_depth) {
    return in_panel(lane % 16, lane / 16 * STEP / 2, side, true);
  }
  return SIZE == 2 ? in_panel(lane & 8, lane % 8 + lane / 16 * 8, side, false)
                   : in_panel(0, (lane & 17) + (lane & 6) * 2 + (lane & 8) / 4, side, false);
}

// The side that a place in a block has. Bytes that were transposed in pairs have the even ones
// first.
INLINE uint side_at(uint place, const bool along_depth) {
  return SIZE == 1 && !along_depth ? place % 8 * 2 + place / 8 : place;
}

INLINE uint bytes_of(uint first, uint second, const uint chosen) {
  uint bytes;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(first), "r"(second), "r"(chosen));
  return bytes;
}

INLINE block read_block(local const stored* at, const uint side, const bool along_depth) {
#define AT(s, k) at[in_panel(s, k, side, along_depth)]
#if SIZE == 8
  return (double2)(AT(0, 0), AT(8, 0));
#else
  uint a, b, c, d;
  if (along_depth) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"((uint)(size_t)at));
  } else if (BY_MATRIX(false)) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"((uint)(size_t)at));
  }
#if SIZE == 4
  const float4 read = along_depth ? as_float4((uint4)(a, b, c, d))
                                  : (float4)(AT(0, 0), AT(8, 0), AT(0, 4), AT(8, 4));
  return as_uint4(to_tf32(read));
#else
  return SIZE == 2 || along_depth ? (uint4)(a, b, c, d)
                                  : (uint4)(bytes_of(a, b, 0x6420), bytes_of(a, b, 0x7531),
                                            bytes_of(c, d, 0x6420), bytes_of(c, d, 0x7531));
#endif
#endif
}

typedef struct {
  block left[BLOCKS_DOWN], right[BLOCKS_ACROSS];
} operands;

// `left` and `right` point at the lane's first element. The warps' blocks alternate down the tile,
// so that one block from each makes a slab of adjacent rows.
INLINE void read_operands(operands* to, local const stored* left, local const stored* right,
                          const uint step) {
  UNROLLED for (uint n = 0; n < BLOCKS_DOWN; ++n) {
    to->left[n] =
        read_block(left + in_panel(n * 16 * WARPS_DOWN, step * STEP, TILE_ROWS, LEFT_ALONG_DEPTH),
                   TILE_ROWS, LEFT_ALONG_DEPTH);
  }
  UNROLLED for (uint n = 0; n < BLOCKS_ACROSS; ++n) {
    to->right[n] = read_block(right + in_panel(n * 16, step * STEP, TILE_COLS, RIGHT_ALONG_DEPTH),
                              TILE_COLS, RIGHT_ALONG_DEPTH);
  }
}

#if SIZE == 4
#define MMA_SHAPE "m16n8k8"
#elif SIZE == 2
#define MMA_SHAPE "m16n8k16"
#elif SIZE == 1
#define MMA_SHAPE "m16n8k32"
#endif

// Adds to a thread's 8 sums of a square, with one instruction for each 8 columns.
INLINE void multiply_blocks(element* sums, block left, block right) {
  UNROLLED for (uint n = 0; n < 2; ++n) {
#if SIZE == 8
    asm volatile("mma.sync.aligned.m16n8k4.row.col" TYPES "." SUMS_TYPE
                 " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : TIE_4(sums + 4 * n)
                 : "d"(left.x), "d"(left.y), "d"(n ? right.y : right.x));
#else
    asm volatile("mma.sync.aligned." MMA_SHAPE ".row.col" TYPES "." SUMS_TYPE
                 " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : TIE_4(sums + 4 * n)
                 : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(n ? right.y : right.x),
                   "r"(n ? right.w : right.z));
#endif
  }
}

INLINE void write_square(local element* corner, const element* sums) {
  const uint lane = get_local_id(0) % 32;
  UNROLLED for (uint n = 0; n < 8; ++n) {
    const uint row = side_at(lane / 4 + n / 2 % 2 * 8, LEFT_ALONG_DEPTH);
    const uint col = side_at(lane % 4 * 2 + n % 2 + n / 4 * 8, RIGHT_ALONG_DEPTH);
    corner[row * SLAB_PITCH + col] = sums[n];
  }
}

KERNEL product_tensor(DEALING_PARAMETERS, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local uint4 memory[STAGES * STAGE * SIZE / 16];
  local stored* const ring = (local stored*)memory;

  const uint warp = get_local_id(0) / 32;
  const uint first_row = warp / WARPS_ACROSS * 16, first_col = warp % WARPS_ACROSS * PART_COLS;
  local const stored* const own_left = ring + in_panel(first_row, 0, TILE_ROWS, LEFT_ALONG_DEPTH) +
                                       lane_offset(TILE_ROWS, LEFT_ALONG_DEPTH);
  local const stored* const own_right = ring + LEFT_PANEL +
                                        in_panel(first_col, 0, TILE_COLS, RIGHT_ALONG_DEPTH) +
                                        lane_offset(TILE_COLS, RIGHT_ALONG_DEPTH);

  TAKE_PIECE((uint)get_group_id(0));
  if (!is_wanted(own) || !HAS_TURN) {
    return;
  }
  factor left =
      at_own_chunk(advanced(LEFT_FACTOR(own.batch, LEFT_ALIGNED || SIZE < 4), own.top, own.first_k),
                   LEFT_PANEL_FORM);
  factor right = at_own_chunk(
      advanced(RIGHT_FACTOR(own.batch, RIGHT_ALIGNED || SIZE < 4), own.left, own.first_k),
      RIGHT_PANEL_FORM);

  element sums[BLOCKS_DOWN][BLOCKS_ACROSS][8];
  UNROLLED for (uint r = 0; r < BLOCKS_DOWN; ++r) {
    UNROLLED for (uint c = 0; c < BLOCKS_ACROSS; ++c) {
      UNROLLED for (uint n = 0; n < 8; ++n) { sums[r][c][n] = 0; }
    }
  }

  ROLLED for (uint n = 0; n < STAGES - 1; ++n) {
    fill_stage(ring + n * STAGE, &left, &right, own, own.depth - n * DEPTH);
  }
  await_stage(ring, left, right);
  operands held[2];
  read_operands(&held[0], own_left, own_right, 0);

  uint in_use = 0, vacant = (STAGES - 1) * STAGE;
  ROLLED for (long depth_left = own.depth; depth_left > 0; depth_left -= DEPTH) {
    UNROLLED for (uint step = 0; step < STEPS; ++step) {
      // The stage changes one step early, so the last multiplications hide the first read.
      if (step == STEPS - 1) {
        vacant = in_use;
        in_use = in_use == (STAGES - 1) * STAGE ? 0 : in_use + STAGE;
        await_stage(ring + in_use, left, right);
      }
      read_operands(&held[(step + 1) % 2], own_left + in_use, own_right + in_use,
                    (step + 1) % STEPS);
      UNROLLED for (uint r = 0; r < BLOCKS_DOWN; ++r) {
        UNROLLED for (uint c = 0; c < BLOCKS_ACROSS; ++c) {
          multiply_blocks(sums[r][c], held[step % 2].left[r], held[step % 2].right[c]);
        }
      }
      if (step == 0) {
        fill_stage(ring + vacant, &left, &right, own, depth_left - (STAGES - 1) * DEPTH);
      }
    }
  }

  local element* const slab_sums = (local element*)memory;
  barrier(CLK_LOCAL_MEM_FENCE);
  BEGIN_SLABS;
  ROLLED for (uint number = 0; number < BLOCKS_DOWN; ++number) {
    UNROLLED for (uint r = 0; r < BLOCKS_DOWN; ++r) {
      UNROLLED for (uint c = 0; c < BLOCKS_ACROSS; ++c) {
        if (IS_SLAB(r, number)) {
          write_square(slab_sums + first_row * SLAB_PITCH + first_col + c * 16, sums[r][c]);
        }
      }
    }
    const slab part = {slab_sums, SLAB_PITCH, number * 16 * WARPS_DOWN, 1, 16 * WARPS_DOWN,
                       0,         TILE_COLS};
    FINISH_SLAB(part);
  }
  END_SLABS;
}
)cl"
