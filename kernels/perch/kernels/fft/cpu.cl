R"cl(
// A pass on a CPU. A work-item copies a tile into memory of its own, with the lines side by side,
// so that each lane of a register works on one line, whatever the length. It decimates them in
// frequency, in place. After a filter, decimation in time runs through the same places backwards.

#define MOST_STAGES 10
#define MOST_PRIME 127

typedef struct {
  global point* points;
  uint length;
  uint width;  // The points that hold one position of all lines.
} bundle;

INLINE uint radix_for(uint span) {
  uint radix = span % 8 == 0 && span != 16 ? 8 : span % 4 == 0 ? 4 : span % 2 == 0 ? 2 : 3;
  while (span % radix != 0) {
    radix += 2;
  }
  return radix;
}

// These stay out of line, since compiling a copy for each radix would take seconds.
#define APART static __attribute__((noinline))

APART NUMBER any_root(uint k, uint n) { return root(k, n); }

APART void fill_twiddles(NUMBER* twiddles, uint radix, uint k, uint n) {
  ROLLED for (uint r = 1; r < radix; ++r) {
    const uint low = r < 4 ? 1 : r % 4 != 0 ? r % 4 : 4;
    twiddles[r] =
        r == low || r % 16 == 0 ? any_root(r * k, n) : TIMES(twiddles[r - low], twiddles[low]);
  }
}

// All butterflies with the same twiddles follow each other.
#define FOR_EACH_BUTTERFLY(at, lines, j, span)                                                     \
  ROLLED for (uint first = j; first < lines.length; first += span) ROLLED                          \
    for (global point* at = lines.points + first * lines.width, *end = at + lines.width; at < end; \
         ++at)

INLINE void sweep(bundle lines, uint span, uint radix, uint j, const NUMBER* twiddles,
                  bool returns) {
  const size_t pitch = span / radix * lines.width;
  FOR_EACH_BUTTERFLY(at, lines, j, span) {
    point v[MOST_RADIX];
    UNROLLED for (uint r = 0; r < radix; ++r) { v[r] = at[r * pitch]; }
    if (FILTER && returns && j != 0) {
      apply_twiddles(v, radix, twiddles);
    }
    butterfly(v, radix);
    if (!(FILTER && returns) && j != 0) {
      apply_twiddles(v, radix, twiddles);
    }
    UNROLLED for (uint r = 0; r < radix; ++r) { at[r * pitch] = v[r]; }
  }
}

// The same for a prime that is known only now, by the method of `odd_butterfly`.
INLINE void sweep_prime(bundle lines, uint span, uint radix, uint j, const NUMBER* twiddles,
                        const NUMBER* roots, bool returns) {
  const size_t pitch = span / radix * lines.width;
  const bool before = FILTER && returns && j != 0, after = !(FILTER && returns) && j != 0;
  FOR_EACH_BUTTERFLY(at, lines, j, span) {
    point sums[MOST_PRIME / 2 + 1], differences[MOST_PRIME / 2 + 1];
    const point constant_term = at[0];
    point total = constant_term;
    ROLLED for (uint r = 1, m = radix - 1; r < m; ++r, --m) {
      const point low = before ? rotated(at[r * pitch], twiddles[r]) : at[r * pitch];
      const point high = before ? rotated(at[m * pitch], twiddles[m]) : at[m * pitch];
      sums[r] = low + high;
      differences[r] = TIMES_I(low - high);
      total += sums[r];
    }
    at[0] = total;
    ROLLED for (uint k = 1, m = radix - 1; k < m; ++k, --m) {
      point even = constant_term, odd = 0;
      ROLLED for (uint r = 1, power = k; r <= radix / 2; ++r) {
        even += sums[r] * roots[power].x;
        odd += differences[r] * roots[power].y;
        power += power + k < radix ? k : k - radix;
      }
      at[k * pitch] = after ? rotated(even + odd, twiddles[k]) : even + odd;
      at[m * pitch] = after ? rotated(even - odd, twiddles[m]) : even - odd;
    }
  }
}

#define SWEEP_WITH(radix)                            \
  case radix:                                        \
    sweep(lines, span, radix, j, twiddles, returns); \
    break;

APART void run_stage(global point* points, uint length, uint width, uint span, uint radix,
                     bool returns) {
  const bundle lines = {points, length, width};
  NUMBER roots[MOST_PRIME], twiddles[MOST_PRIME];
  ROLLED for (uint k = 0; k < radix && radix % 2 != 0 && radix > 5; ++k) {
    roots[k] = any_root(k, radix);
  }
  ROLLED for (uint j = 0; j < span / radix; ++j) {
    if (j != 0) {
      fill_twiddles(twiddles, radix, j, span);
    }
    switch (radix) {
      SWEEP_WITH(2)
      SWEEP_WITH(3)
      SWEEP_WITH(4)
      SWEEP_WITH(5)
      SWEEP_WITH(8)
      default:
        sweep_prime(lines, span, radix, j, twiddles, roots, returns);
    }
  }
}

// What follows from the length alone.
typedef struct {
  uint stages;
  uint radices[MOST_STAGES], spans[MOST_STAGES];
  ushort places[MOST_LENGTH];  // Where the stages leave each frequency.
} schedule;

INLINE void make_schedule(schedule* made, uint length) {
  made->stages = 0;
  made->places[0] = 0;
  for (uint span = length, known = 1; span > 1; ++made->stages) {
    const uint radix = radix_for(span);
    made->radices[made->stages] = radix;
    made->spans[made->stages] = span;
    span /= radix;
    ROLLED for (uint k = known; k < known * radix; ++k) {
      made->places[k] = made->places[k - known] + span;
    }
    known *= radix;
  }
}

// The lines of a tile, and their points one by one.
typedef struct {
  line lines[MOST_LINES];
  uint count, pitch;
  global NUMBER* cells;
} workspace;

#define CELL(index, n) w->cells[(size_t)(n) * w->pitch + (index)]

// Visits `extent` points of each line, so many of one line in a row. Long runs suit lines that lie
// along memory, and runs of one suit the others, and work that all lines can share.
#define FOR_EACH_CELL(extent, run)                              \
  for (uint start = 0; start < (extent); start += (run)) ROLLED \
    for (uint index = 0; index < w->count; ++index) ROLLED      \
      for (uint n = start; n < ((run) == 1 ? start + 1 : min(start + (run), extent)); ++n)

#define RUN(across) ((across) || PAIRED && HALF_OPERAND ? 1 : 64)

// Each twiddle is the product of two, of which far fewer have to be computed.
INLINE void twiddle_cells(const pass* p, const workspace* w, const ushort* places) {
  enum { run = 16 };
  for (uint index = 0; index < w->count; ++index) {
    NUMBER fine[run];
    ROLLED for (uint k = 0; k < min((uint)run, LENGTH(p)); ++k) {
      fine[k] = twiddle_of(p, w->lines[index], k);
    }
    for (uint start = 0; start < LENGTH(p); start += run) {
      const NUMBER coarse = twiddle_of(p, w->lines[index], start);
      ROLLED for (uint k = start; k < min(start + run, LENGTH(p)); ++k) {
        global NUMBER* const cell = &CELL(index, RETURNING ? k : places[k]);
        *cell = TIMES(*cell, TIMES(coarse, fine[k - start]));
      }
    }
  }
}

// Each frequency of a row's pairs meets its mirror image, to be stored or else filtered.
INLINE void join_mirrors(const pass* p, const workspace* w,
                         const ushort* places FORMULA_PARAMETERS) {
  FOR_EACH_CELL(LENGTH(p) / 2 + 1, 1) {
    global NUMBER* const own_at = &CELL(index, places[n]);
    global NUMBER* const mirror_at = &CELL(index, places[n == 0 ? 0 : LENGTH(p) - n]);
    NUMBER value = *own_at, mirror = *mirror_at;
    if (FILTER) {
      filter_pair(p, w->lines[index], n, &value, &mirror FORMULA_ARGUMENTS);
      *mirror_at = mirror;
      *own_at = value;
    } else {
      store_untangled(p, w->lines[index], n, value, mirror FORMULA_ARGUMENTS);
    }
  }
}

INLINE void transform_tile(const pass* p, const workspace* w,
                           const schedule* plan FORMULA_PARAMETERS) {
  global point* const points = (global point*)w->cells;
  const uint length = LENGTH(p), width = w->pitch / WIDE_LINES;

  // Lanes without a line must hold nothing that is slow to compute with.
  ROLLED for (uint n = 0; n < length && w->count < w->pitch; ++n) {
    points[n * width + width - 1] = 0;
  }
  FOR_EACH_CELL(length, RUN(LOAD_ACROSS)) {
    CELL(index, n) = load_point(p, w->lines[index], n FORMULA_ARGUMENTS);
  }
  if (RETURNING) {
    twiddle_cells(p, w, plan->places);
  }

  for (uint s = 0; s < plan->stages; ++s) {
    run_stage(points, length, width, plan->spans[s], plan->radices[s], false);
  }
  if (PAIRED && !HALF_OPERAND) {
    join_mirrors(p, w, plan->places FORMULA_ARGUMENTS);
  } else if (FILTER) {
    FOR_EACH_CELL(length, 1) {
      global NUMBER* const cell = &CELL(index, plan->places[n]);
      *cell = filtered(p, w->lines[index], n, *cell FORMULA_ARGUMENTS);
    }
  }
  for (uint s = FILTER ? plan->stages : 0; s-- > 0;) {
    run_stage(points, length, width, plan->spans[s], plan->radices[s], true);
  }

  if (TWIDDLES_LAST) {
    twiddle_cells(p, w, plan->places);
  }
  if (!UNTANGLES) {
    FOR_EACH_CELL(length, RUN(STORE_ACROSS)) {
      const NUMBER value = CELL(index, FILTER ? n : plan->places[n]);
      const line l = w->lines[index];
      store_point(p, l, n, finished_point(p, l, n, value) FORMULA_ARGUMENTS);
    }
  }
}

KERNEL_OF(1)
fourier(PASS_PARAMETERS, ulong tiles, ulong tile_lines, global point* memory LAST_PARAMETERS) {
  const pass p = PASS_FROM_PARAMETERS;
  schedule plan;
  make_schedule(&plan, LENGTH(&p));

  const ulong worker = get_group_id(0), workers = get_num_groups(0);
  workspace w;
  w.cells = (global NUMBER*)memory + worker * tile_lines * LENGTH(&p);
  for (uint number = tiles * worker / workers; number < tiles * (worker + 1) / workers; ++number) {
    const tile own = tile_at(&p, number, tile_lines);
    w.count = own.count;
    w.pitch = (own.count + WIDE_LINES - 1) / WIDE_LINES * WIDE_LINES;
    ROLLED for (uint index = 0; index < own.count; ++index) {
      w.lines[index] = line_of(&p, own, index);
    }
    transform_tile(&p, &w, &plan FORMULA_ARGUMENTS);
  }
}
)cl"
