R"cl(
// Copies factors so that tensor cores can read them: along the depth, in aligned lines. A group
// takes a block of 128 lines of 128 bytes, from the left factor or, after those, from the right.
//
// For wgmma the copy is `in_stages`: it has 128 bytes of every line, swizzled, and then the next
// 128. Floats are rounded to TF32. With TERMS of 2, each stage is followed by one of what that
// lost.

#define CHUNK (16 / SIZE)
#define BLOCK_DEPTH (128 / SIZE)
#define OWN_CHUNKS 4

#if SIZE == 4
#define BITS_OF(x) as_uint(x)
#else
#define BITS_OF(x) ((uint)(x) & ((1u << 8 * SIZE) - 1))
#endif

// Splitting would turn an infinity into NaN, round the largest values up to infinity, and lose the
// remainders of the smallest.
INLINE bool can_split(float4 values) {
  return all(values == 0 || (fabs(values) >= 0x1p-100f && fabs(values) < 0x1p127f));
}

// The line and column of this work-item's chunk `n`, such that neighbours take neighbours.
INLINE uint2 chunk_place(uint n, bool along_depth) {
  const uint number = get_local_id(0) + n * 256;
  return along_depth ? (uint2)(number / 8, number % 8) : (uint2)(number % 128, number / 128);
}

INLINE uint swizzled(uint2 place) { return place.x * 8 + (place.y ^ place.x % 8); }

// Reads the aligned vectors that hold a chunk's elements, and no others.
INLINE void read_runs(uint4* chunks, factor from, long lines) {
  uint4 first[OWN_CHUNKS], second[OWN_CHUNKS];
  uint shifts[OWN_CHUNKS];
  UNROLLED for (uint n = 0; n < OWN_CHUNKS; ++n) {
    const uint2 at = chunk_place(n, true);
    const ulong address = (ulong)advanced(from, min((long)at.x, lines - 1), at.y * CHUNK).data;
    shifts[n] = address % 16;
    first[n] = *(global const uint4*)(address - shifts[n]);
    second[n] = *(global const uint4*)((address + 15) & -16L);
  }
  UNROLLED for (uint n = 0; n < OWN_CHUNKS; ++n) {
    chunks[n] = shifted(first[n], second[n], shifts[n]);
  }
}

// Beyond the depth come zeros. Beyond the side, the last line repeats.
INLINE void read_singly(uint4* chunks, factor from, long lines, const long depth,
                        bool along_depth) {
  UNROLLED for (uint n = 0; n < OWN_CHUNKS; ++n) {
    const uint2 at = chunk_place(n, along_depth);
    const factor line = advanced(from, min((long)at.x, lines - 1), 0);
    uint words[4] = {0, 0, 0, 0};
    UNROLLED for (uint e = 0; e < CHUNK; ++e) {
      const uint k = at.y * CHUNK + e;
      const stored read =
          depth == BLOCK_DEPTH || k < depth ? *advanced(line, 0, k).data : (stored)0;
      words[e * SIZE / 4] |= BITS_OF(read) << e * SIZE % 4 * 8;
    }
    chunks[n] = (uint4)(words[0], words[1], words[2], words[3]);
  }
}

// A factor that needs no copy has no `panels` of 128 lines.
#define SOURCE_PARAMETERS(x)                                                                       \
  global const stored *x##_data, window x##_at, ulong x##_step, ulong x##_lines, ulong x##_panels, \
      global uint4 *x##_copy
#define OF_OWN(member) (is_left ? left_##member : right_##member)

KERNEL_OF(256)
pack_factors(ulong depth, ulong chunks_in_line, ulong in_stages, global uint* verdict, ulong turn,
             SOURCE_PARAMETERS(left), SOURCE_PARAMETERS(right)) {
  local uint4 block[TERMS][128 * 8];
  const uint blocks_deep = (depth + BLOCK_DEPTH - 1) / BLOCK_DEPTH,
             panels = left_panels + right_panels;
  const uint number = (uint)get_group_id(0) / blocks_deep, batch = number / panels;
  const uint deep = (uint)get_group_id(0) - number * blocks_deep;
  const bool is_left = number % panels < left_panels;
  const ulong first = (number % panels - (is_left ? 0 : left_panels)) * 128;
  const long lines = OF_OWN(lines) - first, depth_left = depth - (ulong)deep * BLOCK_DEPTH;
  const factor whole = {OF_OWN(data) + OF_OWN(at.offset) + batch * OF_OWN(step), OF_OWN(at.down),
                        OF_OWN(at.across)};
  const factor from = advanced(whole, first, (ulong)deep * BLOCK_DEPTH);
  const bool along_depth = from.depth_stride <= from.side_stride;

  // The turn can pass on meanwhile, so some work-items may have it and others not.
  const bool has_turn = HAS_TURN;
  uint4 chunks[OWN_CHUNKS];
  if (has_turn) {
    if (depth_left < BLOCK_DEPTH) {
      read_singly(chunks, from, lines, depth_left, along_depth);
    } else if (along_depth && from.depth_stride == 1) {
      read_runs(chunks, from, lines);
    } else {
      read_singly(chunks, from, lines, BLOCK_DEPTH, along_depth);
    }
    UNROLLED for (uint n = 0; n < OWN_CHUNKS; ++n) {
      const uint at = swizzled(chunk_place(n, along_depth));
      const float4 values = as_float4(chunks[n]);
      if (TERMS == 2) {
        block[TERMS - 1][at] = as_uint4(to_tf32(values - to_tf32(values)));
        if (!can_split(values)) {
          PASS_TURN_ON;
        }
      }
      block[0][at] = SIZE == 4 ? as_uint4(to_tf32(values)) : chunks[n];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (uint term = 0; term < TERMS; ++term) {
    UNROLLED for (uint n = 0; n < OWN_CHUNKS; ++n) {
      const uint2 at = chunk_place(n, true);
      const ulong line = first + at.x, stage = ((ulong)batch * blocks_deep + deep) * TERMS + term;
      const ulong place = in_stages
                              ? (stage * OF_OWN(lines) + first) * 8 + swizzled(at)
                              : (batch * OF_OWN(lines) + line) * chunks_in_line + deep * 8 + at.y;
      if (has_turn && at.x < lines && deep * 8 + at.y < chunks_in_line) {
        OF_OWN(copy)[place] = block[term][swizzled(at)];
      }
    }
  }
}
)cl"
