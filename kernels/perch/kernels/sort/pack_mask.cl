R"cl(
// Packs a mask of ones and zeros, row by row, into words of 32 bits.

#if GROUP == 1
#define GROUP_BARRIER()
#else
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// A FOLDED body has several rows.
INLINE uint flag_at(ulong k, ulong cols BODY_PARAMETERS) {
  return body_compute(FOLDED ? k / cols : 0, FOLDED ? k % cols : k, 1 BODY_ARGUMENTS).value[0];
}

// Neighbouring work-items read neighbouring flags, and then each packs a word of them.
KERNEL pack_mask(ulong size, ulong cols, ulong rounds BODY_PARAMETERS RESULT_PARAMETERS) {
  local uchar flags[32 * GROUP];
  const uint item = get_local_id(0);
  for (ulong round = get_group_id(0) * rounds; round < (get_group_id(0) + 1) * rounds; ++round) {
    for (uint k = item; k < 32 * GROUP; k += GROUP) {
      const ulong index = round * 32 * GROUP + k;
      flags[k] = flag_at(min(index, size - 1), cols BODY_ARGUMENTS) & (index < size);
    }
    GROUP_BARRIER();
    uint word = 0;
    for (uint bit = 0; bit < 32; ++bit) {
      word |= (uint)flags[32 * item + bit] << bit;
    }
    GROUP_BARRIER();
    const ulong j = round * GROUP + item;
    if (32 * j < size) {
      result_store(result_compute(word, 0, j, 1 RESULT_ARGUMENTS), 0, j, 1 RESULT_ARGUMENTS);
    }
  }
}
)cl"
