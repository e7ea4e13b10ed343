R"cl(
// Writes the residues of a factor, as one matrix of bytes for each modulus, along the depth. For
// wgmma they are `in_stages`, as `pack.cl` would leave them.
//
// A further matrix has a lower bound on each element's size, in sixteenths of its line's root mean
// square. Where the product of two such lines is less than the depth, the terms of the true sum are
// so much smaller than the lines' norms that rounding could cost accuracy.

#define BLOCK_LINES 32
#define BLOCK_DEPTH 128

INLINE uint in_bytes(const uint* four) {
  return four[0] | four[1] << 8 | four[2] << 16 | four[3] << 24;
}

// `limbs` has 20 bits each of a number plus 2^59. This gives the number's multiple by `factor`,
// modulo `modulus`, as a signed byte.
INLINE uint residue(uint3 limbs, const uint factor, const uint modulus) {
  const uint middle = (factor << 20) % modulus, high = (middle << 20) % modulus;
  const uint rest = modulus - (high << 19) % modulus + modulus / 2;
  return ((limbs.x * factor + limbs.y * middle + limbs.z * high + rest) % modulus - modulus / 2) &
         255;
}

KERNEL_OF(256)
to_residues(ulong lines, ulong depth, ulong words_in_line, ulong in_stages, global uint* verdict,
            ulong turn, global const NUMBER* norms, ulong first_line, global uint* planes,
            global const NUMBER* data, window at) {
  local NUMBER block[BLOCK_LINES][BLOCK_DEPTH + 1];
  const uint item = get_local_id(0), blocks_deep = (depth + BLOCK_DEPTH - 1) / BLOCK_DEPTH;
  const uint panel = (uint)get_group_id(0) / blocks_deep;
  const uint first_k = ((uint)get_group_id(0) - panel * blocks_deep) * BLOCK_DEPTH;
  const ulong top = (ulong)panel * BLOCK_LINES;
  const bool along_depth = at.across <= at.down, has_turn = *verdict == turn;

  UNROLLED for (uint n = 0; n < BLOCK_LINES * BLOCK_DEPTH; n += 256) {
    const uint y = along_depth ? n / BLOCK_DEPTH + item / BLOCK_DEPTH : item % BLOCK_LINES;
    const uint k = along_depth ? item % BLOCK_DEPTH : n / BLOCK_LINES + item / BLOCK_LINES;
    block[y][k] =
        has_turn && top + y < lines && first_k + k < depth
            ? data[at.offset + (first_line + top + y) * at.down + (first_k + k) * at.across]
            : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint k = item % 32 * 4;
  ROLLED for (uint y = item / 32; has_turn && y < BLOCK_LINES && top + y < lines; y += 8) {
    const NUMBER norm = norms[first_line + top + y];
    if (!isfinite(norm)) {
      *verdict = turn + 1;
    }
    const int scale = scale_for(norm);
    const float to_bound = 16 * sqrt((float)depth) / (float)ldexp(norm, scale);
    uint3 limbs[4];
    uint bytes[4];
    UNROLLED for (uint n = 0; n < 4; ++n) {
      const NUMBER scaled = ldexp(block[y][k + n], scale);
      const ulong number = convert_long_rte(scaled) + (1L << 59);
      limbs[n] = convert_uint3((ulong3)(number, number >> 20, number >> 40)) & 0xfffffu;
      bytes[n] = norm == 0 ? 127 : (uint)fmin(fabs((float)scaled) * to_bound, 127.f);
    }
    global uint* const own =
        planes + (in_stages ? (first_k / BLOCK_DEPTH * lines + top + y) * 32 + (k / 4 ^ y % 8 * 4)
                            : (top + y) * words_in_line + (first_k + k) / 4);
    own[MODULI * lines * words_in_line] = in_bytes(bytes);
    UNROLLED for (uint m = 0; m < MODULI; ++m) {
      UNROLLED for (uint n = 0; n < 4; ++n) {
        bytes[n] = residue(limbs[n], IS_LEFT ? inverses[m] : 1, moduli[m]);
      }
      own[m * lines * words_in_line] = in_bytes(bytes);
    }
  }
}

// Passes the turn on if any of `count` bytes is not zero.
kernel void check_bounds(ulong count, global uint* verdict, ulong turn, global const uchar* marks) {
  const ulong first = get_global_id(0) * 16;
  bool is_marked = false;
  if (first + 16 <= count) {
    is_marked = any(*(global const uint4*)(marks + first) != (uint4)(0));
  } else {
    for (ulong n = first; n < count; ++n) {
      is_marked |= marks[n] != 0;
    }
  }
  if (is_marked && *verdict == turn) {
    *verdict = turn + 1;
  }
}
)cl"
