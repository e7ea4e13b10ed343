R"cl(
// A sweep of the multishift QR iteration, over the rows and columns from `low` up to `high`.
//
// Each pair of shifts makes a bulge below the diagonal, which reflectors of three rows chase down.
// BULGES of them travel together as a chain, and several chains follow each other, each in a window
// of its own on the diagonal. In a round, `chase_bulges` moves every chain through its window, and
// gathers the reflectors into one unitary matrix. Then `multiply_lines` applies those matrices to
// the rest of the windows' rows and columns.

// The windows have `extent` rows. The first ends before row `front`, and each of the others ends
// where the one before it starts. They may reach beyond the sweep's rows at either end.
#define WINDOWS ulong low, ulong high, ulong front, ulong extent
#define ORIGIN(index) ((int)front - ((int)(index) + 1) * (int)extent)

// Every bulge has a crew of work-items.
#define CREW (CHASE_GROUP > BULGES ? CHASE_GROUP / BULGES : 1)
#define FOR_BULGES(b, from, to) FOR_EVERY(CHASE_GROUP / CREW, b, (from) + ITEM / CREW, to)
#define FOR_CREW(n, from, to) FOR_EVERY(CREW, n, (from) + ITEM % CREW, to)
#define FOR_WINDOW(i, j)                                      \
  FOR_EVERY(CHASE_GROUP / WARP, j, ITEM / WARP, CHASE_WINDOW) \
  FOR_WARP_ITEMS(i, 0, CHASE_WINDOW)

// A tile has each column of the unitary matrix, followed by that of the window, so that one loop
// reflects both. It is in local memory on a GPU, and in the unitary matrix's own on a CPU.
#if GROUP == 1
#define CHASE_SPACE global
#else
#define CHASE_SPACE local
#endif
#define PITCH (2 * CHASE_WINDOW + 1)
#define GATHERED(i, j) tile[(j) * PITCH + (i)]
#define WINDOW(i, j) GATHERED(CHASE_WINDOW + (i), j)

// I - weight v adjoint(v), where v is (1, second, third).
typedef struct {
  number second, third;
  real weight;
} short_reflector;

// The direction of the first column of (H - shift[0]) (H - shift[1]) + shift[2]^2, for the H that
// starts at `row`. The last of the three is real.
INLINE void start_bulge(CHASE_SPACE const number* tile, int row, global const number* shift,
                        number* bulge) {
  const number corner = WINDOW(row, row);
  const real imaginary = real_part(shift[2]);
  const real size = rough_size(corner - shift[1]) + imaginary + rough_size(WINDOW(row + 1, row));
  const real lift = two_to(-power_of(size));
  const number below = lift * WINDOW(row + 1, row);
  bulge[0] = times(corner - shift[0], lift * (corner - shift[1])) +
             from_real(lift * imaginary * imaginary) + times(WINDOW(row, row + 1), below);
  bulge[1] = times(below, (corner - shift[0]) + (WINDOW(row + 1, row + 1) - shift[1]));
  bulge[2] = times(below, WINDOW(row + 2, row + 1));
}

// Finds the reflector that moves the bulge at `row` on, and applies it to the bulge's own column.
// With a `shift`, there is no bulge yet, and the reflector makes one.
INLINE short_reflector reflect_bulge(CHASE_SPACE number* tile, int row,
                                     global const number* shift) {
  CHASE_SPACE number* const column = &WINDOW(row, row - 1);
  number bulge[3] = {column[0], column[1], column[2]};
  if (shift) {
    start_bulge(tile, row, shift, bulge);
  }
  const int power = power_of(rough_size(bulge[0]) + rough_size(bulge[1]) + rough_size(bulge[2]));
  const real lift = two_to(-power);
  const number second = lift * bulge[1], third = lift * bulge[2];
  const reflector h = reflector_for(lift * bulge[0], squared(second) + squared(third));
  column[0] = shift ? ZERO : h.image * two_to(power);
  column[1] = column[2] = ZERO;
  const short_reflector made = {times(second, h.scale), times(third, h.scale), h.weight};
  return made;
}

// Reflects three elements of a row, which are `step` apart.
INLINE void reflect_line(CHASE_SPACE number* x, int step, number second, number third,
                         real weight) {
  const number a = x[0], b = x[step], c = x[2 * step];
  const number along = weight * (a + times(b, second) + times(c, third));
  x[0] = a - along;
  x[step] = b - times(along, conjugate(second));
  x[2 * step] = c - times(along, conjugate(third));
}

// Bulges are three rows apart, so the reflectors of a step touch different rows, and different
// columns. A window's first column and last row are only there for the bulges to reach into.
#define STEPS (CHASE_WINDOW - 3 * BULGES - 1)
#define ROW_OF(bulge, step) (1 + 3 * (BULGES - 1 - (bulge)) + (step))

// A group takes a window. `shifts` has a column for each of the `count` bulges, from the first
// window's on. `unitary` has PITCH rows, and gets CHASE_WINDOW columns from each group.
KERNEL_OF(CHASE_GROUP)
chase_bulges(WINDOWS, ulong count, MATRIX(h), MATRIX(shifts), MATRIX(unitary)) {
  const int group = get_group_id(0), origin = ORIGIN(group);
  const int first = (int)low - origin, end = (int)high - origin;
  const int bulges = min((int)count - group * BULGES, BULGES);
#if GROUP == 1
  global number* const tile = &AT(unitary, 0, group * CHASE_WINDOW);
#else
  local number tile[CHASE_WINDOW * PITCH];
#endif
  local short_reflector reflectors[BULGES];

  FOR_WINDOW(i, j) {
    const bool inside = min(i, j) >= first && max(i, j) < end;
    GATHERED(i, j) = i == j ? ONE : ZERO;
    WINDOW(i, j) = inside ? AT(h, origin + i, origin + j) : ZERO;
  }
  SYNC;
  ROLLED FOR_EVERY(1, step, 0, STEPS) {
    // The bulges that have entered the sweep's rows, and have not left them.
    const int lead = ROW_OF(0, step);
    const int from = max(lead + 4 - end, 0) / 3, to = min(max(lead + 3 - first, 0) / 3, bulges);
    FOR_EVERY(CHASE_GROUP, b, from + ITEM, to) {
      const int row = ROW_OF(b, step);
      reflectors[b] =
          reflect_bulge(tile, row, row == first ? &AT(shifts, 0, group * BULGES + b) : 0);
    }
    SYNC;
    FOR_BULGES(b, from, to) {
      const int row = ROW_OF(b, step);
      const short_reflector r = reflectors[b];
      ROLLED FOR_CREW(j, row, CHASE_WINDOW) {
        reflect_line(&WINDOW(row, j), 1, conjugate(r.second), conjugate(r.third), r.weight);
      }
    }
    SYNC;
    FOR_BULGES(b, from, to) {
      const int row = ROW_OF(b, step);
      const short_reflector r = reflectors[b];
      FOR_CREW(i, ROW_OF(b, 0), CHASE_WINDOW + row + 4) {
        reflect_line(&GATHERED(i, row), PITCH, r.second, r.third, r.weight);
      }
    }
    SYNC;
  }
  FOR_WINDOW(i, j) {
    if (min(i, j) >= first && max(i, j) < end) {
      AT(h, origin + i, origin + j) = WINDOW(i, j);
    }
#if GROUP > 1
    AT(unitary, i, group * CHASE_WINDOW + j) = GATHERED(i, j);
#endif
  }
}

// A work-item multiplies a pack of lines at once: one on a GPU, and some registers' worth on a CPU.
#if PACK_LINES == 1
typedef number pack;
#elif DOUBLE
typedef JOIN(double, PACK_REALS) pack;
#else
typedef JOIN(float, PACK_REALS) pack;
#endif

typedef union {
  pack whole;
  number lines[PACK_LINES];
} packed_lines;

#define STRIP_LINES (WARP * PACK_LINES)
#define RESULTS (COMPLEX ? 3 : 6)
#define STRIP_AT(line, k) strip[k][(line) / PACK_LINES].lines[(line) % PACK_LINES]

// Multiplies rows of `a`, in the columns of each window, by that window's matrix in `unitary`. The
// product is in place, so a group first takes a strip of those rows into local memory.
//
// For the columns above a window, the rows are those from `limit` to the window's first, and the
// matrix has `above` further rows at its top. For the rows `beside` a window, `a` is the transpose,
// its rows are those from the window's end to `limit`, and the factor is conjugated.
KERNEL multiply_lines(WINDOWS, ulong strips, ulong beside, ulong limit, ulong above, MATRIX(a),
                      MATRIX(unitary)) {
  local packed_lines strip[MOST_EXTENT][WARP | 1];
  const int index = get_group_id(0) / strips, origin = ORIGIN(index);
  const int left = max(origin, (int)low), right = min(origin + (int)extent, (int)high);
  const int top = (beside ? right : (int)limit) + get_group_id(0) % strips * STRIP_LINES;
  const int height = min((beside ? (int)limit : left + (int)above) - top, STRIP_LINES);
  const int width = height > 0 ? right - left : 0;

  if (beside) {
    FOR_WARPS(line, 0, STRIP_LINES) {
      FOR_WARP_ITEMS(k, 0, width) {
        STRIP_AT(line, k) = line < height ? AT(a, top + line, left + k) : ZERO;
      }
    }
  } else {
    UNROLLED_ON_GPU(4) FOR_WARPS(k, 0, width) {
      global const number* const column = &AT(a, top, left + k);
      FOR_WARP_ITEMS(line, 0, STRIP_LINES) {
        STRIP_AT(line, k) = line < height ? column[line] : ZERO;
      }
    }
  }
  SYNC;

  const int item = ITEM % WARP, skipped = left - origin;
  FOR_EVERY(WARPS * RESULTS, first, ITEM / WARP * RESULTS, width) {
    global const number* factors[RESULTS];
    pack sums[RESULTS][COMPLEX + 1];  // With the factors' real parts, and their imaginary ones.
    UNROLLED FOR_EVERY(1, n, 0, RESULTS) {
      factors[n] = &AT(unitary, skipped, index * extent + skipped + min(first + n, width - 1));
      sums[n][0] = sums[n][COMPLEX] = 0;
    }
    UNROLLED_ON_GPU(4) FOR_EVERY(1, k, 0, width) {
      const pack x = strip[k][item].whole;
      UNROLLED FOR_EVERY(1, n, 0, RESULTS) {
        const number factor = factors[n][k];
        sums[n][0] += x * real_part(factor);
#if COMPLEX
        sums[n][1] += x * factor.y;
#endif
      }
    }
    UNROLLED FOR_EVERY(1, n, 0, RESULTS) {
      packed_lines result = {sums[n][0]};
#if COMPLEX
      const real sign = beside ? -1 : 1;
      result.whole.even -= sign * sums[n][1].odd;
      result.whole.odd += sign * sums[n][1].even;
#endif
      const int count = first + n < width ? min(height - item * PACK_LINES, PACK_LINES) : 0;
      FOR_EVERY(1, line, 0, count) {
        AT(a, top + item * PACK_LINES + line, left + first + n) = result.lines[line];
      }
    }
  }
}
)cl"
