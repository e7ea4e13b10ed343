R"cl(
// Products of half, bfloat16 and TF32 on Hopper's tensor cores, by wgmma.
//
// A first kernel packs the factors into blocks of 128 lines of 128 bytes, just as wgmma reads them
// from local memory: along the depth, swizzled, and padded with zeros. So the second kernel knows
// no layout and no edge. One of its warps only starts bulk copies of blocks into a ring of STAGES,
// and two warpgroups multiply them, 64 rows each. A group stays, and takes tile after tile.
//
// With TERMS of 2, each float is packed as a TF32 number and its remainder, and three products of
// those give float's accuracy.

// The compiler targets sm_90, which has no wgmma. The host makes these comments instructions again
// when it retargets the compiled PTX.
#define SM_90A "//sm_90a "

#define BLOCK_BYTES (128 * 128)
#define HEADER_BYTES 1024  // Holds the token if a factor has a value that cannot be split.
#define DEPTH (128 / (uint)sizeof(stored))
#define CHUNK (16 / (uint)sizeof(stored))
#define PANELS (1 + TILE_COLS / 128)
#define PANEL_BYTES (TERMS * BLOCK_BYTES)
#define STAGE_BYTES (PANELS * PANEL_BYTES)

typedef union {
  uint4 bits;
  stored each[CHUNK];
} chunk;

INLINE float to_tf32(float value) {
  uint bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return as_float(bits);
}

// Splitting would turn an infinity into NaN, round the largest values up to infinity, and lose the
// remainders of the smallest.
INLINE bool can_split(float value) {
  return value == 0 || (fabs(value) >= 0x1p-100f && fabs(value) < 0x1p127f);
}

INLINE chunk read_chunk(factor from, uint line, uint k, long lines, long depth, const bool inside,
                        const bool as_vector) {
  chunk read;
  if (inside && as_vector) {
    read.bits = *(global const uint4*)advanced(from, line, k).data;
  } else {
    UNROLLED for (uint n = 0; n < CHUNK; ++n) {
      read.each[n] =
          inside || (line < lines && k + n < depth) ? *advanced(from, line, k + n).data : 0;
    }
  }
  return read;
}

// The line and column of this work-item's chunk `n`, such that neighbours read neighbours.
INLINE uint2 chunk_place(uint n, const bool along_depth) {
  const uint number = get_local_id(0) + n * 256;
  return along_depth ? (uint2)(number / 8, number % 8) : (uint2)(number % 128, number / 128);
}

// Lays one block out in local memory, and returns whether all of it could be split.
INLINE bool gather_block(local uint4* block, factor from, long lines, long depth,
                         const bool along_depth, const bool aligned) {
  chunk chunks[4];
  if (lines >= 128 && depth >= DEPTH) {
    UNROLLED for (uint n = 0; n < 4; ++n) {
      const uint2 at = chunk_place(n, along_depth);
      chunks[n] = read_chunk(from, at.x, at.y * CHUNK, lines, depth, true, along_depth && aligned);
    }
  } else {
    UNROLLED for (uint n = 0; n < 4; ++n) {
      const uint2 at = chunk_place(n, along_depth);
      chunks[n] = read_chunk(from, at.x, at.y * CHUNK, lines, depth, false, false);
    }
  }

  bool ordinary = true;
  UNROLLED for (uint n = 0; n < 4; ++n) {
    const uint2 at = chunk_place(n, along_depth);
    const uint swizzled = at.x * 8 + (at.y ^ at.x % 8);
    chunk high = chunks[n];
#if FORMAT == 0
    chunk low;
    UNROLLED for (uint e = 0; e < CHUNK; ++e) {
      const float value = high.each[e];
      ordinary &= can_split(value);
      high.each[e] = to_tf32(value);
      low.each[e] = to_tf32(value - high.each[e]);
    }
    if (TERMS == 2) {
      block[BLOCK_BYTES / 16 + swizzled] = low.bits;
    }
#endif
    block[swizzled] = high.bits;
  }
  return ordinary;
}

// Each product of a batch has the left factor's panels of 128 lines first, and then the right's.
#define LEFT_PANELS (uint)((rows + 127) / 128)
#define TILES_ACROSS (uint)((cols + TILE_COLS - 1) / TILE_COLS)
#define PANELS_EACH (LEFT_PANELS + TILES_ACROSS * (TILE_COLS / 128))

// A group packs one block.
KERNEL_OF(256) pack_factors(ulong blocks_deep, ulong token, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local uint4 block[PANEL_BYTES / 16];
  const uint number = (uint)get_group_id(0) / (uint)blocks_deep;
  const uint batch = number / PANELS_EACH, panel = number % PANELS_EACH;
  const ulong k = (get_group_id(0) - number * blocks_deep) * DEPTH;
  const ulong first = (ulong)(panel < LEFT_PANELS ? panel : panel - LEFT_PANELS) * 128;
  const bool ordinary =
      panel < LEFT_PANELS
          ? gather_block(block, advanced(LEFT_FACTOR(batch, LEFT_ALIGNED), first, k), rows - first,
                         depth - k, LEFT_ALONG_DEPTH, LEFT_ALIGNED)
          : gather_block(block, advanced(RIGHT_FACTOR(batch, RIGHT_ALIGNED), first, k),
                         cols - first, depth - k, RIGHT_ALONG_DEPTH, RIGHT_ALIGNED);
  if (TERMS == 2 && !ordinary) {
    *(global ulong*)scratch = token;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  global uint4* const to =
      (global uint4*)scratch + (HEADER_BYTES + get_group_id(0) * PANEL_BYTES) / 16;
  UNROLLED for (uint n = 0; n < PANEL_BYTES / 16; n += 256) {
    to[n + get_local_id(0)] = block[n + get_local_id(0)];
  }
}

// A place in the ring. Each stage has a barrier for being full and one for being empty, and a
// barrier's parity flips with each lap.
typedef struct {
  uint memory, stage, parity;
} ring;

#define CONSUMER_WARPS 8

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

INLINE ring supply_tile(ring at, global const uchar* packed, uint left_panel, uint right_panel,
                        uint blocks_deep) {
  ROLLED for (uint k = 0; k < blocks_deep; ++k, at = next_stage(at)) {
    await_parity(empty_barrier(at), at.parity ^ 1);
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_barrier(at)),
                 "r"(STAGE_BYTES)
                 : "memory");
    UNROLLED for (uint n = 0; n < PANELS; ++n) {
      const ulong panel = n == 0 ? left_panel : right_panel + n - 1;
      asm volatile(
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
          "[%3];" ::"r"(stage_address(at) + n * PANEL_BYTES),
          "l"(packed + (panel * blocks_deep + k) * PANEL_BYTES), "r"(PANEL_BYTES),
          "r"(full_barrier(at))
          : "memory");
    }
  }
  return at;
}

#define SUMS (TILE_COLS / 2)  // In each work-item.

// clang-format off
#define FIRST_64 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15" \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31" \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define NEXT_64 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95" \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define TIE_4(s) "+f"((s)[0]), "+f"((s)[1]), "+f"((s)[2]), "+f"((s)[3])
#define TIE_16(s) TIE_4(s), TIE_4((s) + 4), TIE_4((s) + 8), TIE_4((s) + 12)
#define TIE_64(s) TIE_16(s), TIE_16((s) + 16), TIE_16((s) + 32), TIE_16((s) + 48)
// clang-format on

#if FORMAT == 0
#define TYPES "k8.f32.tf32.tf32"
#define AS_THEY_ARE "1, 1"
#else
#if FORMAT == 1
#define TYPES "k16.f32.f16.f16"
#else
#define TYPES "k16.f32.bf16.bf16"
#endif
#define AS_THEY_ARE "1, 1, 0, 0"
#endif

// Lines are swizzled over 128 bytes, and each 8 of them take 1024.
INLINE ulong descriptor(uint address) {
  return 1UL << 62 | (1024UL / 16) << 32 | 1UL << 16 | address / 16;
}

// Starts the product of two blocks, 32 bytes of their depth at a time.
INLINE void start_blocks(float* sums, uint left, uint right, uint accumulate) {
  UNROLLED for (uint offset = 0; offset < 128; offset += 32, accumulate = 1) {
#if TILE_COLS == 256
    asm volatile(
        SM_90A "{ .reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256" TYPES
               " {" FIRST_64 NEXT_64 "}, %128, %129, p, " AS_THEY_ARE "; }"
        : TIE_64(sums), TIE_64(sums + 64)
        : "l"(descriptor(left + offset)), "l"(descriptor(right + offset)), "r"(accumulate));
#else
    asm volatile(
        SM_90A "{ .reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128" TYPES
               " {" FIRST_64 "}, %64, %65, p, " AS_THEY_ARE "; }"
        : TIE_64(sums)
        : "l"(descriptor(left + offset)), "l"(descriptor(right + offset)), "r"(accumulate));
#endif
  }
}

// Waits for every product under way, and keeps the compiler from touching the sums any earlier.
INLINE void await_sums(float* sums) {
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" ::: "memory");
  UNROLLED for (uint n = 0; n < SUMS; n += 64) { asm volatile("" : TIE_64(sums + n)::"memory"); }
}

INLINE ring multiply_tile(float* sums, ring at, uint blocks_deep) {
  const uint own_lines = get_local_id(0) / 128 * (BLOCK_BYTES / 2);
  ring previous = at;
  float terms[SUMS];
  // With one term the first product sets the sums. Zeroing them would serialise every wgmma.
  UNROLLED for (uint n = 0; n < SUMS && TERMS == 2; ++n) { sums[n] = 0; }
  ROLLED for (uint k = 0; k < blocks_deep; ++k, previous = at, at = next_stage(at)) {
    const uint left = stage_address(at) + own_lines, right = stage_address(at) + PANEL_BYTES;
    await_parity(full_barrier(at), at.parity);
    asm volatile(SM_90A "wgmma.fence.sync.aligned;" ::: "memory");
    if (TERMS == 1) {
      start_blocks(sums, left, right, k);
      asm volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::
                       : "memory");
      if (k > 0) {
        release_stage(previous);
      }
    } else {
      // Tensor cores truncate as they add, which would bias a long sum. So they sum one block, the
      // small terms first, and ordinary additions do the rest while the other warpgroup has them.
      start_blocks(terms, left + BLOCK_BYTES, right, 0);
      start_blocks(terms, left, right + BLOCK_BYTES, 1);
      start_blocks(terms, left, right, 1);
      asm volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory");
      await_sums(terms);
      release_stage(at);
      UNROLLED for (uint n = 0; n < SUMS; ++n) { sums[n] += terms[n]; }
    }
  }
  if (TERMS == 1) {
    await_sums(sums);
    release_stage(previous);
  }
  return at;
}

#define SLAB_PITCH 40

// Each warp finishes its 16 rows by itself, 32 columns at a time.
INLINE void emit_sums(const float* sums, local float* own_slab, tile own RESULT_PARAMETERS) {
  const uint lane = get_local_id(0) % 32;
  local float* const pair = own_slab + lane / 4 * SLAB_PITCH + lane % 4 * 2;
  UNROLLED for (uint left = 0; left < TILE_COLS; left += 32) {
    UNROLLED for (uint c = 0; c < 32; c += 8) {
      const float* const four = sums + (left + c) / 2;
      *(local float2*)(pair + c) = (float2)(four[0], four[1]);
      *(local float2*)(pair + c + 8 * SLAB_PITCH) = (float2)(four[2], four[3]);
    }
    const slab part = {own_slab, SLAB_PITCH, get_local_id(0) / 32 * 16, 1, 16, left, 32};
    asm volatile("bar.warp.sync -1;" ::: "memory");
    emit_slab(part, lane, 32, own RESULT_ARGUMENTS);
    asm volatile("bar.warp.sync -1;" ::: "memory");
  }
}

KERNEL product_wgmma(ulong blocks_deep, ulong token, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local uint4 memory[(1024 + STAGES * (STAGE_BYTES + 16)) / 16];
  local float slabs[CONSUMER_WARPS][16 * SLAB_PITCH] __attribute__((aligned(16)));
  if (TERMS == 2 && *(global const ulong*)scratch == token) {
    return;
  }

  ring at = {((uint)(size_t)memory + 1023) & ~1023u, 0, 0};
  if (get_local_id(0) < STAGES) {
    const ring own = {at.memory, get_local_id(0), 0};
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1; mbarrier.init.shared::cta.b64 [%1], %2; "
        "fence.proxy.async;" ::"r"(full_barrier(own)),
        "r"(empty_barrier(own)), "r"(CONSUMER_WARPS)
        : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint tiles = batches * LEFT_PANELS * TILES_ACROSS;
  const uint warp = get_local_id(0) / 32;
  ROLLED for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
    tile own = tile_at(number, rows, cols);
    own.result_top += own.layer * row_step;
    own.result_left += own.layer * col_step;
    if (is_unwanted(own.top, own.left, own.rows, own.cols)) {
      continue;
    }
    if (warp < CONSUMER_WARPS) {
      float sums[SUMS];
      at = multiply_tile(sums, at, blocks_deep);
      emit_sums(sums, slabs[warp], own RESULT_ARGUMENTS);
    } else if (get_local_id(0) % 32 == 0) {
      const uint first = own.layer * PANELS_EACH;
      at = supply_tile(at, (global const uchar*)scratch + HEADER_BYTES, first + own.top / 128,
                       first + LEFT_PANELS + own.left / 128, blocks_deep);
    }
  }
}
)cl"
