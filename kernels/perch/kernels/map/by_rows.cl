R"cl(
// Element-wise work that needs totals of its own row, such as a softmax. ROW_WIDTH work-items share
// a row, and pass along it PASSES times. A total is known from the pass after its RESULT_PASS on,
// and the last pass stores. If KEPT elements for each work-item cover the row, they are loaded once
// and stay in registers. Otherwise the later passes find the row in the cache.

#ifndef RESULT_PASS
#define RESULT_PASS(n) 0
#endif

#define STEP (ROW_WIDTH * LANES)
#define EACH_OF_PASS(n, pass) EACH_SUM(n) if (RESULT_PASS(n) == pass)

#if HAS_WARPS
// The total over `count` neighbours in one of NVIDIA's warps.
INLINE summand total_in_warp(const int n, summand own, const uint count) {
  UNROLLED for (uint distance = 1; distance < count; distance *= 2) {
    union {
      summand whole;
      uint words[sizeof(summand) / sizeof(uint)];
    } other = {own};
    UNROLLED for (uint word = 0; word < sizeof(summand) / sizeof(uint); ++word) {
      asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;"
                   : "+r"(other.words[word])
                   : "r"(distance));
    }
    own = combine_one(n, own, other.whole);
  }
  return own;
}
#endif

// Gives all the work-items of a row the totals of one pass.
INLINE void share_totals(result_values* totals, result_values own, const int pass,
                         local summand* shared) {
#if ROW_WIDTH == 1
  EACH_OF_PASS(n, pass) { totals->value[n] = (RESULT)(combine_lanes(n, own.value[n])); }
#elif HAS_WARPS
  EACH_OF_PASS(n, pass) { totals->value[n] = total_in_warp(n, own.value[n], min(ROW_WIDTH, 32)); }
#if ROW_WIDTH > 32
  const uint item = get_local_id(0), warps = ROW_WIDTH / 32;
  if (item % 32 == 0) {
    EACH_OF_PASS(n, pass) { SHARED(n, item / 32) = totals->value[n]; }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_OF_PASS(n, pass) {
    totals->value[n] = total_in_warp(n, SHARED(n, item / ROW_WIDTH * warps + item % warps), warps);
  }
#endif
#elif defined(SUB_GROUPS) && ROW_WIDTH == GROUP
  EACH_OF_PASS(n, pass) { leave_sub_group_total(n, own.value[n], shared); }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_OF_PASS(n, pass) { totals->value[n] = total_of_sub_groups(n, shared); }
#else
  const uint item = get_local_id(0), x = item % ROW_WIDTH;
  EACH_OF_PASS(n, pass) { SHARED(n, item) = own.value[n]; }
  // Each round combines four, which takes fewer barriers than pairs do.
  UNROLLED for (uint count = ROW_WIDTH; count > 1; count = max(count / 4, 1u)) {
    const uint remaining = max(count / 4, 1u);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < remaining) {
      EACH_OF_PASS(n, pass) {
        summand total = SHARED(n, item);
        UNROLLED for (uint other = remaining; other < count; other += remaining) {
          total = combine_one(n, total, SHARED(n, item + other));
        }
        SHARED(n, item) = total;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_OF_PASS(n, pass) { totals->value[n] = SHARED(n, item - x); }
#endif
}

INLINE void take_elements(result_loaded in, result_values totals, result_values* sums,
                          const int pass, ulong i, ulong j, uint lanes RESULT_PARAMETERS) {
  const result_values values = result_compute(in, totals, i, j, lanes RESULT_ARGUMENTS);
  add_terms(sums, values, lanes);
  if (pass == PASSES - 1 && lanes != 0) {
    result_store(values, i, j, lanes RESULT_ARGUMENTS);
  }
}

// Loads that are in flight together.
#define TOGETHER (GROUP == 1 ? 1 : 4)

INLINE result_values pass_along(result_values totals, const int pass, ulong i, ulong j,
                                ulong cols RESULT_PARAMETERS) {
  result_values sums = no_sums();
  while (j + (TOGETHER - 1) * STEP + LANES <= cols) {
    result_values run = no_sums();
    const ulong end = min(j + TERMS_IN_RUN * STEP, cols);
    ROLLED for (; j + (TOGETHER - 1) * STEP + LANES <= end; j += TOGETHER * STEP) {
      result_loaded in[TOGETHER];
      UNROLLED for (uint k = 0; k < TOGETHER; ++k) {
        in[k] = result_load(i, j + k * STEP, LANES RESULT_ARGUMENTS);
      }
      UNROLLED for (uint k = 0; k < TOGETHER; ++k) {
        take_elements(in[k], totals, &run, pass, i, j + k * STEP, LANES RESULT_ARGUMENTS);
      }
    }
    add_terms(&sums, run, LANES);
  }
  ROLLED for (; j < cols; j += STEP) {
    const uint lanes = min(cols - j, (ulong)LANES);
    take_elements(result_load(i, j, lanes RESULT_ARGUMENTS), totals, &sums, pass, i, j,
                  lanes RESULT_ARGUMENTS);
  }
  return sums;
}

// A row has at least SURE elements for each work-item. Loads under conditions of their own would
// wait for each other, which halves the speed.
#define EXISTS(k) (k < SURE ? ROW_WIDTH == GROUP || cols != 0 : x + k * STEP < (uint)cols)

// Work-items beyond the last row get a `cols` of 0, and only keep the others company at barriers.
INLINE void take_row(ulong i, ulong cols, local summand* shared RESULT_PARAMETERS) {
  const uint x = get_local_id(0) % ROW_WIDTH;
  result_values totals = no_sums();
#if KEPT
  result_loaded in[KEPT] = {0};
  UNROLLED for (uint k = 0; k < KEPT; ++k) {
    if (EXISTS(k)) {
      in[k] = result_load(i, x + k * STEP, 1 RESULT_ARGUMENTS);
    }
  }
#endif
  UNROLLED for (int pass = 0; pass < PASSES; ++pass) {
#if KEPT
    result_values sums = no_sums();
    UNROLLED for (uint k = 0; k < KEPT; ++k) {
      // Without a branch, the compiler can keep for one pass what the one before has computed.
      const uint lanes = EXISTS(k);
      if (lanes != 0 || IS_HARMLESS) {
        take_elements(in[k], totals, &sums, pass, i, x + k * STEP, lanes RESULT_ARGUMENTS);
      }
    }
#else
    const result_values sums = pass_along(totals, pass, i, x * LANES, cols RESULT_ARGUMENTS);
#endif
    bool has_totals = false;
    EACH_OF_PASS(n, pass) { has_totals = true; }
    if (has_totals) {
      share_totals(&totals, sums, pass, shared);
    }
  }
#if ROW_WIDTH > 1
  barrier(CLK_GLOBAL_MEM_FENCE);  // The row's outputs may be among what the others read.
#endif
  if (x == 0 && cols != 0) {
    result_finish_row(totals, i RESULT_ARGUMENTS);
  }
}

KERNEL map_by_rows(ulong rows, ulong cols, ulong band RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  const ulong top = get_group_id(0) * band;
#if GROUP == 1
  for (ulong i = top; i < min(top + band, rows); ++i) {
    take_row(i, cols, shared RESULT_ARGUMENTS);
  }
#else
  const ulong i = top + get_local_id(0) / ROW_WIDTH;
  if (ROW_WIDTH > 1 || i < rows) {
    take_row(min(i, rows - 1), i < rows ? cols : 0, shared RESULT_ARGUMENTS);
  }
#endif
}
)cl"
