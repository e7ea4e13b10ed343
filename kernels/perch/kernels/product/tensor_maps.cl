R"cl(
// Tensor maps, through which Hopper's copy engine reads a factor where it lies, and takes care of
// its edges. OpenCL's host has no way to make one, so each group makes its own.

// The compiler targets sm_90, which lacks some instructions. The host makes these comments
// instructions again when it retargets the compiled PTX.
#define SM_90A "//sm_90a "

// One work-item describes a factor in 128 bytes of local memory, which must hold zeros. The three
// dimensions are a line, the lines, and the matrices of a batch.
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
  SET_DIMENSION(2, matrices, 1);
  asm volatile(SET("global_stride", "b64", "0, %1")::"r"(map), "l"(pitch) : "memory");
  asm volatile(SET("global_stride", "b64", "1, %1")::"r"(map), "l"(to_next) : "memory");
  // Elements of 8 or 16 bits are only moved. Type 11 rounds floats to TF32.
  asm volatile(SET("elemtype", "b32", "%1")::"r"(map), "n"(SIZE == 4 ? 11 : SIZE - 1) : "memory");
  asm volatile(SET("swizzle_mode", "b32", "3")::"r"(map) : "memory");
}

// The whole warp makes a map in `draft`, and moves it to global memory for the copy engine. Some
// assemblers leave out a wait that belongs to the last fence, so an empty group of copies makes
// one.
INLINE void make_map(global uint* map, local uint* draft, factor from, ulong sides, ulong depth,
                     ulong matrices, ulong step, const uint side, const bool along_depth) {
  draft[get_local_id(0) % 32] = 0;
  SYNC_WARP;
  if (get_local_id(0) % 32 == 0) {
    describe_factor((uint)(size_t)draft, from, sides, depth, matrices, step, side, along_depth);
  }
  SYNC_WARP;
  asm volatile(SM_90A
               "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
               "aligned [%0], [%1], 128;" ::"l"(map),
               "r"((uint)(size_t)draft)
               : "memory");
  asm volatile(SM_90A
               "fence.proxy.tensormap::generic.acquire.gpu [%0], 128; cp.async.bulk.commit_group; "
               "cp.async.bulk.wait_group.read 0;" ::"l"(map)
               : "memory");
}

// Starts the copy of a box whose first element is `x` along line `y`.
INLINE void copy_box(uint to, global uint* map, uint x, uint y, uint batch, uint arrival) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
      "{%2, %3, %4}], [%5];" ::"r"(to),
      "l"(map), "r"(x), "r"(y), "r"(batch), "r"(arrival)
      : "memory");
}
)cl"
