R"cl(
// Hopper's copy engine fills a ring of STAGES with both factors' panels, for wgmma.
//
// A panel arrives as lines of 128 bytes, swizzled. A PACKED factor is in that form already. Any
// other is read through a tensor map, and keeps its orientation. If its lines run along the side,
// it has a box for each 64 sides.

#define CONSUMER_WARPS (TILE_ROWS / 16)
#define BOX_BYTES (64 * 128)
#define LEFT_BYTES (TILE_ROWS * 128)
#define RIGHT_BYTES (TILE_COLS * 128)
#define STAGE_BYTES (TERMS * (LEFT_BYTES + RIGHT_BYTES))

// A place in the ring. Each stage has a barrier for being full and one for being empty, and a
// barrier's parity flips with each lap.
typedef struct {
  uint memory, stage, parity;
} ring;

INLINE uint stage_address(ring at) { return at.memory + at.stage * STAGE_BYTES; }
INLINE uint full_barrier(ring at) { return at.memory + STAGES * STAGE_BYTES + at.stage * 16; }
INLINE uint empty_barrier(ring at) { return full_barrier(at) + 8; }

INLINE ring next_stage(ring at) {
  at.stage = at.stage == STAGES - 1 ? 0 : at.stage + 1;
  at.parity ^= at.stage == 0;
  return at;
}

INLINE void await_parity(uint address, uint parity) {
  uint passed;
  do {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, "
        "p; }"
        : "=r"(passed)
        : "r"(address), "r"(parity)
        : "memory");
  } while (!passed);
}

INLINE void release_stage(ring at) {
  if (get_local_id(0) % 32 == 0) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty_barrier(at)) : "memory");
  }
}

// Where a tile's panels come from.
typedef struct {
  global const stored* packed;
  global uint* map;
  uint sides, first;
} origin;

INLINE uint panel_bytes(origin from, const uint side, const bool is_packed) {
  return 128 * (is_packed ? min(from.sides - from.first, side) : side);
}

// `stage` counts those of the whole batch.
INLINE void copy_panel(uint to, origin from, uint k, uint batch, ulong stage, ring at,
                       const uint side, const bool along_depth, const bool is_packed) {
  UNROLLED for (uint term = 0; is_packed && term < TERMS; ++term) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(to + term * side * 128),
        "l"(from.packed + ((stage * TERMS + term) * from.sides + from.first) * DEPTH),
        "r"(panel_bytes(from, side, true)), "r"(full_barrier(at))
        : "memory");
  }
  UNROLLED for (uint box = 0; !is_packed && box < (along_depth ? 1 : side / 64); ++box) {
    copy_box(to + box * BOX_BYTES, from.map, along_depth ? k : from.first + 64 * box,
             along_depth ? from.first : k, batch, full_barrier(at));
  }
}

INLINE ring supply_piece(ring at, origin left, origin right, tile own, uint stages_deep) {
  const uint bytes = TERMS * (panel_bytes(left, TILE_ROWS, LEFT_PACKED) +
                              panel_bytes(right, TILE_COLS, RIGHT_PACKED));
  ROLLED for (uint k = own.first_k; k < (uint)(own.first_k + own.depth);
              k += DEPTH, at = next_stage(at)) {
    const ulong stage = (ulong)own.batch * stages_deep + k / DEPTH;
    await_parity(empty_barrier(at), at.parity ^ 1);
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_barrier(at)),
                 "r"(bytes)
                 : "memory");
    copy_panel(stage_address(at), left, k, own.batch, stage, at, TILE_ROWS, LEFT_ALONG_DEPTH,
               LEFT_PACKED);
    copy_panel(stage_address(at) + TERMS * LEFT_BYTES, right, k, own.batch, stage, at, TILE_COLS,
               RIGHT_ALONG_DEPTH, RIGHT_PACKED);
  }
  return at;
}
)cl"
