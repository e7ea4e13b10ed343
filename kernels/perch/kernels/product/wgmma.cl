R"cl(
// Products of TF32, 16-bit floats and 8-bit integers on Hopper's tensor cores, by wgmma.
//
// The last warp only supplies the ring. Each 128 work-items before it multiply 64 rows of a tile. A
// group stays, and takes piece after piece.
//
// With TERMS of 2, each float comes as a TF32 number and its remainder, and three products of those
// give float's accuracy.

#define SUMS (TILE_COLS / 2)  // In each work-item.

// clang-format off
#define FIRST_32 \
  "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18" \
  ",%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34"
#define SECOND_32 \
  ",%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50" \
  ",%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66"
#define THIRD_32 \
  ",%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82" \
  ",%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98"
#define FOURTH_32 \
  ",%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114" \
  ",%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130"
#define TIE_16(s) TIE_4(s), TIE_4((s) + 4), TIE_4((s) + 8), TIE_4((s) + 12)
#define TIE_32(s) TIE_16(s), TIE_16((s) + 16)

#define SUMS_OF_64  "64",  FIRST_32
#define SUMS_OF_128 "128", FIRST_32 SECOND_32
#define SUMS_OF_192 "192", FIRST_32 SECOND_32 THIRD_32
#define SUMS_OF_256 "256", FIRST_32 SECOND_32 THIRD_32 FOURTH_32
#define TIE_OF_64(s)  TIE_32(s)
#define TIE_OF_128(s) TIE_OF_64(s), TIE_32((s) + 32)
#define TIE_OF_192(s) TIE_OF_128(s), TIE_32((s) + 64)
#define TIE_OF_256(s) TIE_OF_192(s), TIE_32((s) + 96)
// clang-format on

// Only 16-bit floats may lie along their side, and integers cannot be negated.
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#if SIZE == 4
#define STEP "k8"
#define MODIFIERS ", 1, 1"
#elif SIZE == 2
#define STEP "k16"
#define MODIFIERS ", 1, 1" JOIN(TRANSPOSED_, LEFT_ALONG_DEPTH) JOIN(TRANSPOSED_, RIGHT_ALONG_DEPTH)
#else
#define STEP "k32"
#define MODIFIERS ""
#endif

#define WGMMA(cols, sums)                                                                          \
  SM_90A "{ .reg .pred p; setp.ne.b32 p, %2, 0; wgmma.mma_async.sync.aligned.m64n" cols STEP TYPES \
         " {" sums "}, %0, %1, p" MODIFIERS "; }"
#define WGMMA_FOR(tile) WGMMA(tile)

// Where 32 bytes of a panel's depth lie. Lines are swizzled over 128 bytes, and each 8 of them take
// 1024.
INLINE ulong descriptor(uint panel, const uint step, const bool along_depth) {
  const uint address = panel + step * (along_depth ? 32 : 16 * 128);
  return 1UL << 62 | (1024UL / 16) << 32 | (BOX_BYTES / 16UL) << 16 | address / 16;
}

// Starts the product of two panels. The first three operands are outputs only so that their numbers
// do not depend on the tile.
INLINE void start_panels(element* sums, uint left_panel, uint right_panel, uint accumulate) {
  UNROLLED for (uint step = 0; step < 4; ++step, accumulate = 1) {
    ulong left = descriptor(left_panel, step, LEFT_ALONG_DEPTH);
    ulong right = descriptor(right_panel, step, RIGHT_ALONG_DEPTH);
    asm volatile(WGMMA_FOR(JOIN(SUMS_OF_, TILE_COLS))
                 : "+l"(left), "+l"(right), "+r"(accumulate), JOIN(TIE_OF_, TILE_COLS)(sums));
  }
}

// Waits for every product under way, and keeps the compiler from touching the sums any earlier.
INLINE void await_sums(element* sums) {
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" ::: "memory");
  UNROLLED for (uint n = 0; n < SUMS; n += 32) { asm volatile("" : TIE_32(sums + n)::"memory"); }
}

INLINE ring multiply_piece(element* sums, ring at, uint stages) {
  const uint own_box = get_local_id(0) / 128 * BOX_BYTES;
  ring previous = at;
  element terms[SUMS];
  // With one term the first product sets the sums. Zeroing them would serialise every wgmma.
  UNROLLED for (uint n = 0; n < SUMS && TERMS == 2; ++n) { sums[n] = 0; }
  ROLLED for (uint k = 0; k < stages; ++k, previous = at, at = next_stage(at)) {
    const uint left = stage_address(at) + own_box, right = stage_address(at) + TERMS * LEFT_BYTES;
    await_parity(full_barrier(at), at.parity);
    asm volatile(SM_90A "wgmma.fence.sync.aligned;" ::: "memory");
    if (TERMS == 1) {
      start_panels(sums, left, right, k);
      asm volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::
                       : "memory");
      if (k > 0) {
        release_stage(previous);
      }
    } else {
      // Tensor cores truncate as they add, which would bias a long sum. So they sum one stage, the
      // small terms first, and ordinary additions do the rest while the other warpgroup has them.
      start_panels(terms, left + LEFT_BYTES, right, 0);
      start_panels(terms, left, right + RIGHT_BYTES, 1);
      start_panels(terms, left, right, 1);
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
INLINE void emit_sums(const element* sums, local element* own_slab, tile own RESULT_PARAMETERS) {
  typedef JOIN(WORKING(FACTOR), 2) pair;
  const uint lane = get_local_id(0) % 32, top = get_local_id(0) / 32 * 16;
  local element* const own_pair = own_slab + lane / 4 * SLAB_PITCH + lane % 4 * 2;
  ROLLED for (uint left = 0; left < own.cols && top < own.rows; left += 32) {
    UNROLLED for (uint first = 0; first < TILE_COLS; first += 32) {
      if (IS_SLAB(first / 32, left / 32)) {
        UNROLLED for (uint c = 0; c < 32; c += 8) {
          const element* const four = sums + (first + c) / 2;
          *(local pair*)(own_pair + c) = (pair)(four[0], four[1]);
          *(local pair*)(own_pair + c + 8 * SLAB_PITCH) = (pair)(four[2], four[3]);
        }
      }
    }
    const slab part = {own_slab, SLAB_PITCH, top, 1, 16, left, 32};
    SYNC_WARP;
    emit_slab(part, lane, 32, own RESULT_ARGUMENTS);
    SYNC_WARP;
  }
}

KERNEL product_wgmma(DEALING_PARAMETERS, PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  local uint4 memory[(1024 + STAGES * (STAGE_BYTES + 16)) / 16];
  local element slabs[CONSUMER_WARPS][16 * SLAB_PITCH] __attribute__((aligned(16)));
  local uint drafts[64] __attribute__((aligned(128)));
  if (!HAS_TURN) {
    return;
  }

  const uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
  ring at = {((uint)(size_t)memory + 1023) & ~1023u, 0, 0};
  if (get_local_id(0) < STAGES) {
    const ring own = {at.memory, lane, 0};
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1; mbarrier.init.shared::cta.b64 [%1], %2; "
        "fence.proxy.async;" ::"r"(full_barrier(own)),
        "r"(empty_barrier(own)), "r"(CONSUMER_WARPS)
        : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  global uint* const maps = all_maps + get_group_id(0) * 64;
  if (warp == CONSUMER_WARPS && !LEFT_PACKED) {
    make_map(maps, drafts, LEFT_FACTOR(0, true), rows, depth, batches, left_step, TILE_ROWS,
             LEFT_ALONG_DEPTH);
  }
  if (warp == CONSUMER_WARPS && !RIGHT_PACKED) {
    make_map(maps + 32, drafts + 32, RIGHT_FACTOR(0, true), cols, depth, batches, right_step,
             TILE_COLS, RIGHT_ALONG_DEPTH);
  }

  const uint pieces = whole + SPLIT_TILES * splits;
  ROLLED for (uint number = get_group_id(0); number < pieces; number += get_num_groups(0)) {
    TAKE_PIECE(number);
    if (!is_wanted(own)) {
      continue;
    }
    if (warp < CONSUMER_WARPS) {
      element sums[SUMS];
      at = multiply_piece(sums, at, ((uint)own.depth + DEPTH - 1) / DEPTH);
      emit_sums(sums, slabs[warp], own RESULT_ARGUMENTS);
    } else if (lane == 0) {
      const origin left = {left_data + left_at.offset, maps, rows, own.top},
                   right = {right_data + right_at.offset, maps + 32, cols, own.left};
      at = supply_piece(at, left, right, own, ((uint)depth + DEPTH - 1) / DEPTH);
    }
  }
}
)cl"
