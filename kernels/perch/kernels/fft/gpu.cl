R"cl(
// A pass on a GPU. A group keeps LINES lines in local memory, and decimates them in frequency, in
// place, so a stage needs one barrier and any number of work-items can share its butterflies. After
// a filter, decimation in time runs through the same places backwards.
//
// The first stage loads its points itself, and the last stores them, unless neighbouring work-items
// would then touch too little memory in a row. Such an end is STAGED in local memory.
// At an end that is ACROSS, neighbours in memory belong to neighbouring lines.

#define SPAN_1 FIXED_LENGTH
#define SPAN_2 (SPAN_1 / RADIX_1)
#define SPAN_3 (SPAN_2 / RADIX_2)
#define SPAN_4 (SPAN_3 / RADIX_3)
#define SPAN_5 (SPAN_4 / RADIX_4)
#define SPAN_6 (SPAN_5 / RADIX_5)

// After the first stage, neighbouring work-items take neighbouring blocks of SPAN_2 points. Blocks
// have PADDING, and lines a PITCH, that make their distance odd, so that they lie in other banks.
#define BLOCK_PITCH (SPAN_2 + PADDING)

// Where the stages that leave blocks of `span` points have put the one with frequency k.
INLINE uint place_of_frequency(uint k, uint span) {
  const uint radices[] = {RADIX_1, RADIX_2, RADIX_3, RADIX_4, RADIX_5, RADIX_6};
  const uint spans[] = {SPAN_1, SPAN_2, SPAN_3, SPAN_4, SPAN_5, SPAN_6, 1};
  uint place = 0;
  UNROLLED for (uint s = 0; s < 6; ++s) {
    if (spans[s] > span) {
      const uint digit = spans[s + 1] > span ? k % radices[s] : k;
      place += digit * (s == 0 ? BLOCK_PITCH : spans[s + 1]);
      k /= radices[s];
    }
  }
  return place;
}

INLINE uint place_of_position(uint n) { return n + n / SPAN_2 * PADDING; }

// One of `each` tasks in each line of a tile.
typedef struct {
  uint index, task;
  bool exists;
} share;

INLINE share share_at(uint number, uint each, bool across, tile own) {
  const uint index = across ? number % LINES : number / each;
  const share made = {index, across ? number / LINES : number % each,
                      number < LINES * each && index < own.count};
  return made;
}

#define FOR_EACH_SHARE(mine, each, across)                                             \
  ROLLED for (uint number = get_local_id(0); number < LINES * (each); number += GROUP) \
    for (share mine = share_at(number, each, across, own); mine.exists; mine.exists = false)

INLINE void run_stage(const pass* p, tile own, local NUMBER* points, uint radix, uint span,
                      bool returns FORMULA_PARAMETERS) {
  const uint stride = span / radix, butterflies = FIXED_LENGTH / radix,
             blocks = FIXED_LENGTH / span;
  const bool is_first = span == FIXED_LENGTH, is_last = stride == 1;
  const bool loads = is_first && !returns && !STAGED_LOAD;
  const bool filters = is_last && FILTER && !PAIRED;
  const bool stores = !STAGED_STORE && (FILTER ? is_first && (returns || filters) : is_last);
  const bool across = loads     ? LOAD_ACROSS
                      : stores  ? STORE_ACROSS
                      : filters ? FILTER_ACROSS
                                : LINES >= 16;
  const uint pitch = is_first ? BLOCK_PITCH : stride;

  FOR_EACH_SHARE(mine, butterflies, across) {
    const line l = line_of(p, own, mine.index);
    const uint j = mine.task / blocks;
    local NUMBER* const at =
        points + mine.index * PITCH + place_of_frequency(mine.task % blocks, span) + j;
// In the first stage this is the position of point r, and in the last its frequency.
#define NUMBER_OF(r) ((ulong)mine.task + (r) * butterflies)

    point v[MOST_RADIX];
    UNROLLED for (uint r = 0; r < radix; ++r) {
      v[r] = loads ? load_point(p, l, NUMBER_OF(r) FORMULA_ARGUMENTS) : at[r * pitch];
    }
    if (RETURNING && is_first) {
      UNROLLED for (uint r = 0; r < radix; ++r) {
        v[r] = TIMES(v[r], twiddle_of(p, l, NUMBER_OF(r)));
      }
    }

    NUMBER twiddles[MOST_RADIX];
    if (!returns) {
      butterfly(v, radix);
    }
    if (!is_last) {
      powers_of_root(twiddles, radix, j, span);
      apply_twiddles(v, radix, twiddles);
    }
    if (filters) {
      UNROLLED for (uint r = 0; r < radix; ++r) {
        v[r] = filtered(p, l, NUMBER_OF(r), v[r] FORMULA_ARGUMENTS);
      }
    }
    if (returns || filters) {
      butterfly(v, radix);
    }

    if (TWIDDLES_LAST && is_last) {
      UNROLLED for (uint r = 0; r < radix; ++r) {
        v[r] = TIMES(v[r], twiddle_of(p, l, NUMBER_OF(r)));
      }
    }
    if (stores) {
      UNROLLED for (uint r = 0; r < radix; ++r) { v[r] = finished_point(p, l, NUMBER_OF(r), v[r]); }
      UNROLLED for (uint r = 0; r < radix; ++r) {
        store_point(p, l, NUMBER_OF(r), v[r] FORMULA_ARGUMENTS);
      }
    } else {
      UNROLLED for (uint r = 0; r < radix; ++r) { at[r * pitch] = v[r]; }
    }
  }
}

#define IN_FLIGHT 8

INLINE void load_staged(const pass* p, tile own, local NUMBER* points FORMULA_PARAMETERS) {
  ROLLED for (uint first = 0; first < LINES * FIXED_LENGTH; first += IN_FLIGHT * GROUP) {
    share shares[IN_FLIGHT];
    NUMBER values[IN_FLIGHT];
    UNROLLED for (uint n = 0; n < IN_FLIGHT; ++n) {
      shares[n] = share_at(first + n * GROUP + get_local_id(0), FIXED_LENGTH, LOAD_ACROSS, own);
      const line l = line_of(p, own, shares[n].exists ? shares[n].index : 0);
      values[n] = load_point(p, l, shares[n].exists ? shares[n].task : 0 FORMULA_ARGUMENTS);
    }
    UNROLLED for (uint n = 0; n < IN_FLIGHT; ++n) {
      if (shares[n].exists) {
        points[shares[n].index * PITCH + place_of_position(shares[n].task)] = values[n];
      }
    }
  }
}

INLINE void store_staged(const pass* p, tile own, local NUMBER* points FORMULA_PARAMETERS) {
  FOR_EACH_SHARE(mine, FIXED_LENGTH, STORE_ACROSS) {
    const line l = line_of(p, own, mine.index);
    const uint n = mine.task, place = FILTER ? place_of_position(n) : place_of_frequency(n, 1);
    const NUMBER value = finished_point(p, l, n, points[mine.index * PITCH + place]);
    store_point(p, l, n, value FORMULA_ARGUMENTS);
  }
}

// Each frequency of a row's pairs meets its mirror image, to be stored or else filtered.
INLINE void join_mirrors(const pass* p, tile own, local NUMBER* points FORMULA_PARAMETERS) {
  FOR_EACH_SHARE(mine, FIXED_LENGTH / 2 + 1, FILTER ? FILTER_ACROSS : STORE_ACROSS) {
    const line l = line_of(p, own, mine.index);
    const uint k = mine.task;
    local NUMBER* const own_at = points + mine.index * PITCH + place_of_frequency(k, 1);
    local NUMBER* const mirror_at =
        points + mine.index * PITCH + place_of_frequency(k == 0 ? 0 : FIXED_LENGTH - k, 1);
    NUMBER value = *own_at, mirror = *mirror_at;
    if (FILTER) {
      filter_pair(p, l, k, &value, &mirror FORMULA_ARGUMENTS);
      *mirror_at = mirror;
      *own_at = value;
    } else {
      store_untangled(p, l, k, value, mirror FORMULA_ARGUMENTS);
    }
  }
}

// The result may take the place of the operand, so loads of that must be over too.
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define AFTER_BARRIER(is_needed, step) \
  if (is_needed) {                     \
    BARRIER;                           \
    step;                              \
  }
#define STAGE(s, returns) run_stage(&p, own, points, RADIX_##s, SPAN_##s, returns FORMULA_ARGUMENTS)
#define FORWARD(s) AFTER_BARRIER(RADIX_##s > 1, STAGE(s, false))

// The last stage turns round in its registers, unless it must wait for the mirror images.
#define BACKWARD(s) AFTER_BARRIER(FILTER&& SPAN_##s > (PAIRED ? 1 : RADIX_##s), STAGE(s, true))

KERNEL fourier(PASS_PARAMETERS LAST_PARAMETERS) {
  local NUMBER points[LINES * PITCH];
  const pass p = PASS_FROM_PARAMETERS;
  const tile own = tile_at(&p, get_group_id(0), LINES);
  if (STAGED_LOAD) {
    load_staged(&p, own, points FORMULA_ARGUMENTS);
    BARRIER;
  }
  STAGE(1, false);
  FORWARD(2)
  FORWARD(3)
  FORWARD(4)
  FORWARD(5)
  FORWARD(6)
  AFTER_BARRIER(PAIRED && !HALF_OPERAND, join_mirrors(&p, own, points FORMULA_ARGUMENTS))
  BACKWARD(6)
  BACKWARD(5)
  BACKWARD(4)
  BACKWARD(3)
  BACKWARD(2)
  BACKWARD(1)
  AFTER_BARRIER(STAGED_STORE && !UNTANGLES, store_staged(&p, own, points FORMULA_ARGUMENTS))
}
)cl"
