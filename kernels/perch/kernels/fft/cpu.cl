R"cl(
// A pass on a CPU. A work-item copies a tile into memory of its own, with the lines side by side,
// so that each lane of a register works on one line, whatever the length. It decimates them in
// frequency, in place. After a filter, decimation in time runs through the same places backwards.

#define MOST_STAGES 10
#define MOST_PRIME 127

// Such a function is compiled once, which saves seconds.
#define APART static __attribute__((noinline))

APART NUMBER any_root(uint k, uint n) { return root(k, n); }

// Most roots are the product of a coarse one and one of so many fine ones.
#define FINE_ROOTS 16

// The stages.

typedef struct {
  global point* points;
  uint length;
  uint width;                  // The points that hold one position of all lines.
  uint span;                   // The stage cuts each block of so many positions into `radix`.
  global const NUMBER* roots;  // All those of `length`.
  bool returns;
} stage;

// All butterflies with the same twiddles follow each other. Twiddle r is `roots[r * turn]`.
#define FOR_EACH_BUTTERFLY(at, turn, s, radix)                                                 \
  ROLLED for (uint j = 0, turn = 0; j < s.span / radix; ++j, turn += s.length / s.span) ROLLED \
    for (uint first = j; first < s.length; first += s.span) ROLLED                             \
      for (global point* at = s.points + first * s.width, *end = at + s.width; at != end; ++at)

INLINE void sweep(stage s, uint radix) {
  const size_t pitch = s.span / radix * s.width;
  FOR_EACH_BUTTERFLY(at, turn, s, radix) {
    point v[MOST_RADIX];
    UNROLLED for (uint r = 0; r < radix; ++r) { v[r] = at[r * pitch]; }
    if (s.returns && turn != 0) {
      UNROLLED for (uint r = 1; r < radix; ++r) { v[r] = rotated(v[r], s.roots[r * (size_t)turn]); }
    }
    butterfly(v, radix);
    if (!s.returns && turn != 0) {
      UNROLLED for (uint r = 1; r < radix; ++r) { v[r] = rotated(v[r], s.roots[r * (size_t)turn]); }
    }
    UNROLLED for (uint r = 0; r < radix; ++r) { at[r * pitch] = v[r]; }
  }
}

// The same for a prime that is no constant, by the method of `odd_butterfly`.
INLINE void sweep_prime(stage s, uint radix) {
  const size_t pitch = s.span / radix * s.width;
  NUMBER own_roots[MOST_PRIME];
  ROLLED for (uint k = 0; k < radix; ++k) { own_roots[k] = any_root(k, radix); }
  FOR_EACH_BUTTERFLY(at, turn, s, radix) {
    const bool before = s.returns && turn != 0, after = !s.returns && turn != 0;
    point sums[MOST_PRIME / 2 + 1], differences[MOST_PRIME / 2 + 1];
    const point constant_term = at[0];
    point total = constant_term;
    ROLLED for (uint r = 1, m = radix - 1; r < m; ++r, --m) {
      const point low = before ? rotated(at[r * pitch], s.roots[r * turn]) : at[r * pitch];
      const point high = before ? rotated(at[m * pitch], s.roots[m * turn]) : at[m * pitch];
      sums[r] = low + high;
      differences[r] = TIMES_I(low - high);
      total += sums[r];
    }
    at[0] = total;
    ROLLED for (uint k = 1, m = radix - 1; k < m; ++k, --m) {
      point even = constant_term, odd = 0;
      ROLLED for (uint r = 1, power = k; r <= radix / 2; ++r) {
        even += sums[r] * own_roots[power].x;
        odd += differences[r] * own_roots[power].y;
        power += power + k < radix ? k : k - radix;
      }
      at[k * pitch] = after ? rotated(even + odd, s.roots[k * turn]) : even + odd;
      at[m * pitch] = after ? rotated(even - odd, s.roots[m * turn]) : even - odd;
    }
  }
}

#define SWEEP_WITH(radix) \
  case radix:             \
    sweep(s, radix);      \
    break;

APART void run_stage(global point* points, uint length, uint width, uint span,
                     global const NUMBER* roots, uint radix, bool returns) {
  const stage s = {points, length, width, span, roots, FILTER && returns};
  switch (radix) {
    SWEEP_WITH(2)
    SWEEP_WITH(3)
    SWEEP_WITH(4)
    SWEEP_WITH(5)
    SWEEP_WITH(8)
    default:
      sweep_prime(s, radix);
  }
}

// What follows from the length alone.
typedef struct {
  uint stages;
  uint radices[MOST_STAGES], spans[MOST_STAGES];
  ushort places[MOST_LENGTH];  // Where the stages leave each frequency.
} schedule;

INLINE uint radix_for(uint span) {
  uint radix = span % 8 == 0 && span != 16 ? 8 : span % 4 == 0 ? 4 : span % 2 == 0 ? 2 : 3;
  while (span % radix != 0) {
    radix += 2;
  }
  return radix;
}

APART void make_schedule(schedule* made, global NUMBER* roots, uint length) {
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
  ROLLED for (uint k = 0; k < length; ++k) {
    const uint fine = k % FINE_ROOTS;
    roots[k] = fine == 0 || fine == k ? any_root(k, length) : TIMES(roots[k - fine], roots[fine]);
  }
}

// The tile.

typedef struct {
  const line* lines;  // The last fills the lanes that have none.
  uint count, width;
  global point* points;
} workspace;

typedef union {
  point all;
  NUMBER each[WIDE_LINES];
} lane_values;

#define POINT(column, n) w.points[(size_t)(n) * w.width + (column)]
#define CELL(index, n) ((global NUMBER*)&POINT(0, n))[index]

// Lines that lie along memory are read a column at a time, and the others a position at a time.
INLINE void load_tile(const pass* p, workspace w FORMULA_PARAMETERS) {
  const uint run = LOAD_ACROSS ? 1 : LENGTH(p);
  ROLLED for (size_t start = 0; start < LENGTH(p); start += run) {
    ROLLED for (uint column = 0; column < w.width; ++column) {
      const line* const own = w.lines + column * WIDE_LINES;
      ROLLED for (size_t n = start; n < start + run; ++n) {
        lane_values values;
        UNROLLED for (uint lane = 0; lane < WIDE_LINES; ++lane) {
          values.each[lane] = load_point(p, own[lane], n FORMULA_ARGUMENTS);
        }
        POINT(column, n) = values.all;
      }
    }
  }
}

// The points of a run stay in the nearest cache until all lines have taken theirs.
INLINE void store_tile(const pass* p, workspace w, const ushort* places FORMULA_PARAMETERS) {
  const uint run = STORE_ACROSS ? 1 : 64;
  ROLLED for (size_t start = 0; start < LENGTH(p); start += run) {
    const size_t end = STORE_ACROSS ? start + 1 : min((uint)start + run, LENGTH(p));
    ROLLED for (uint index = 0; index < w.count; ++index) {
      const line l = w.lines[index];
      ROLLED for (size_t n = start; n < end; ++n) {
        const NUMBER value = CELL(index, FILTER ? n : places[n]);
        store_point(p, l, n, finished_point(p, l, n, value) FORMULA_ARGUMENTS);
      }
    }
  }
}

// The `twiddle_of` frequency k, for the lines of a column.
INLINE point twiddles_of(const pass* p, workspace w, uint column, uint k) {
  lane_values values;
  ROLLED for (uint lane = 0; lane < WIDE_LINES; ++lane) {
    const uint part = w.lines[column * WIDE_LINES + lane].part;
    values.each[lane] = any_root(part * k, p->digit.stride * LENGTH(p));
  }
  return values.all;
}

INLINE point times_lanes(point a, point b) {
  point reals = b, imaginaries = b;
  reals.odd = b.even;
  imaginaries.even = b.odd;
  return a * reals + TIMES_I(a) * imaginaries;
}

INLINE void twiddle_tile(const pass* p, workspace w, const ushort* places) {
  ROLLED for (uint column = 0; column < w.width; ++column) {
    point fine[FINE_ROOTS], coarse;
    ROLLED for (uint k = 0; k < LENGTH(p); ++k) {
      if (k % FINE_ROOTS == 0) {
        coarse = twiddles_of(p, w, column, k);
      }
      if (k < FINE_ROOTS) {
        fine[k] = twiddles_of(p, w, column, k);
      }
      global point* const at = &POINT(column, RETURNING ? k : places[k]);
      *at = times_lanes(*at, times_lanes(coarse, fine[k % FINE_ROOTS]));
    }
  }
}

#define FOR_EACH_CELL(extent, index, n)             \
  ROLLED for (uint n = 0; n < (extent); ++n) ROLLED \
    for (uint index = 0; index < w.count; ++index)

// Each frequency of a row's pairs meets its mirror image, to be stored or else filtered.
INLINE void join_mirrors(const pass* p, workspace w, const ushort* places FORMULA_PARAMETERS) {
  FOR_EACH_CELL(LENGTH(p) / 2 + 1, index, n) {
    global NUMBER* const own_at = &CELL(index, places[n]);
    global NUMBER* const mirror_at = &CELL(index, places[n == 0 ? 0 : LENGTH(p) - n]);
    NUMBER value = *own_at, mirror = *mirror_at;
    if (FILTER) {
      filter_pair(p, w.lines[index], n, &value, &mirror FORMULA_ARGUMENTS);
      *mirror_at = mirror;
      *own_at = value;
    } else {
      store_untangled(p, w.lines[index], n, value, mirror FORMULA_ARGUMENTS);
    }
  }
}

INLINE void transform_tile(const pass* p, workspace w, const schedule* plan,
                           global const NUMBER* roots FORMULA_PARAMETERS) {
  load_tile(p, w FORMULA_ARGUMENTS);
  if (RETURNING) {
    twiddle_tile(p, w, plan->places);
  }
  ROLLED for (uint s = 0; s < plan->stages; ++s) {
    run_stage(w.points, LENGTH(p), w.width, plan->spans[s], roots, plan->radices[s], false);
  }
  if (PAIRED && !HALF_OPERAND) {
    join_mirrors(p, w, plan->places FORMULA_ARGUMENTS);
  } else if (FILTER) {
    FOR_EACH_CELL(LENGTH(p), index, n) {
      global NUMBER* const cell = &CELL(index, plan->places[n]);
      *cell = filtered(p, w.lines[index], n, *cell FORMULA_ARGUMENTS);
    }
  }
  ROLLED for (uint s = FILTER ? plan->stages : 0; s-- > 0;) {
    run_stage(w.points, LENGTH(p), w.width, plan->spans[s], roots, plan->radices[s], true);
  }
  if (TWIDDLES_LAST) {
    twiddle_tile(p, w, plan->places);
  }
  if (!UNTANGLES) {
    store_tile(p, w, plan->places FORMULA_ARGUMENTS);
  }
}

// The memory has a tile for each worker, and after those the roots of each.
KERNEL_OF(1)
fourier(PASS_PARAMETERS, ulong tiles, ulong tile_lines, global point* memory LAST_PARAMETERS) {
  const pass p = PASS_FROM_PARAMETERS;
  const ulong worker = get_group_id(0), workers = get_num_groups(0);
  const ulong tile_points = tile_lines / WIDE_LINES * LENGTH(&p);
  global NUMBER* const roots =
      (global NUMBER*)(memory + workers * tile_points) + worker * LENGTH(&p);
  schedule plan;
  make_schedule(&plan, roots, LENGTH(&p));

  for (uint number = tiles * worker / workers; number < tiles * (worker + 1) / workers; ++number) {
    const tile own = tile_at(&p, number, tile_lines);
    line lines[MOST_LINES];
    const workspace w = {lines, own.count, (own.count + WIDE_LINES - 1) / WIDE_LINES,
                         memory + worker * tile_points};
    ROLLED for (uint index = 0; index < w.width * WIDE_LINES; ++index) {
      lines[index] = line_of(&p, own, min(index, own.count - 1));
    }
    transform_tile(&p, w, &plan, roots FORMULA_ARGUMENTS);
  }
}
)cl"
