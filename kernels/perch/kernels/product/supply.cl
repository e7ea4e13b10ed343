R"cl(
// Hopper's copy engine, which fills a ring of STAGES with both factors' panels for wgmma.
//
// It reads a factor through a tensor map, and takes care of its edges. A panel arrives as lines of
// 128 bytes, swizzled, in the factor's own orientation. If its lines run along the side, it has a
// box for each 64 sides.

// The compiler targets sm_90, which lacks some instructions. The host makes these comments
// instructions again when it retargets the compiled PTX.
#define SM_90A "//sm_90a "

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

// One work-item describes a factor in 128 bytes of local memory, which must hold zeros. The three
// dimensions are a line, the lines, and the matrices, of which each of the TERMS has its own.
INLINE void describe_factor(uint map, factor from, ulong sides, ulong depth, ulong matrices,
                            ulong step, const uint side, const bool along_depth) {
#define SET(field, bits, value) \
  SM_90A "tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " value ";"
#define SET_DIMENSION(n, size, box)                                                          \
  asm volatile(SET("global_dim", "b32", #n ", %1")::"r"(map), "r"((uint)(size)) : "memory"); \
  asm volatile(SET("box_dim", "b32", #n ", %1")::"r"(map), "r"((uint)(box)) : "memory");     \
  asm volatile(SET("element_stride", "b32", #n ", 1")::"r"(map) : "memory")
  const ulong pitch = (along_depth ? from.side_stride : from.depth_stride) * SIZE;
  const ulong to_next = matrices > 1 ? step * SIZE : pitch;
  asm volatile(SET("global_address", "b64", "%1")::"r"(map), "l"(from.data) : "memory");
  asm volatile(SET("rank", "b32", "2")::"r"(map) : "memory");
  SET_DIMENSION(0, along_depth ? depth : sides, DEPTH);
  SET_DIMENSION(1, along_depth ? sides : depth, along_depth ? side : DEPTH);
  SET_DIMENSION(2, matrices, TERMS);
  asm volatile(SET("global_stride", "b64", "0, %1")::"r"(map), "l"(pitch) : "memory");
  asm volatile(SET("global_stride", "b64", "1, %1")::"r"(map), "l"(to_next) : "memory");
  // Elements of 8 or 16 bits are only moved. Type 11 rounds floats to TF32.
  asm volatile(SET("elemtype", "b32", "%1")::"r"(map), "n"(SIZE == 4 ? 11 : SIZE - 1) : "memory");
  asm volatile(SET("swizzle_mode", "b32", "3")::"r"(map) : "memory");
}

// The whole warp moves a map to global memory, where the copy engine can use it.
INLINE void publish_map(global uint* to, uint map) {
  asm volatile(SM_90A
               "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
               "aligned [%0], [%1], 128;" ::"l"(to),
               "r"(map)
               : "memory");
}

INLINE void acquire_map(global uint* map) {
  asm volatile(SM_90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map)
               : "memory");
}

INLINE void copy_panel(uint to, global uint* map, uint first, uint k, uint batch, ring at,
                       const uint side, const bool along_depth) {
  UNROLLED for (uint box = 0; box < (along_depth ? 1 : side / 64); ++box) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
        "{%2, %3, %4}], [%5];" ::"r"(to + box * BOX_BYTES),
        "l"(map), "r"(along_depth ? k : first + 64 * box), "r"(along_depth ? first : k),
        "r"(batch * TERMS), "r"(full_barrier(at))
        : "memory");
  }
}

INLINE ring supply_piece(ring at, global uint* maps, tile own) {
  ROLLED for (uint k = own.first_k; k < (uint)(own.first_k + own.depth);
              k += DEPTH, at = next_stage(at)) {
    await_parity(empty_barrier(at), at.parity ^ 1);
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_barrier(at)),
                 "r"(STAGE_BYTES)
                 : "memory");
    copy_panel(stage_address(at), maps, own.top, k, own.batch, at, TILE_ROWS, LEFT_ALONG_DEPTH);
    copy_panel(stage_address(at) + TERMS * LEFT_BYTES, maps + 32, own.left, k, own.batch, at,
               TILE_COLS, RIGHT_ALONG_DEPTH);
  }
  return at;
}
)cl"
