R"cl(
// What a pass reads and writes. A pass gives forward transforms of LENGTH points to many lines. An
// inverse is a forward transform between two conjugations.
//
// A short row is one line. The length of a long one is a product, and its positions are numbers
// with a digit for each factor. Then there is a pass for each digit, from the OUTERMOST to the
// INNERMOST, and the row lies in scratch memory in between.
//
// With a FILTER, the innermost pass multiplies the spectrum and transforms it again, and the other
// digits follow in the opposite order, in RETURNING passes.
//
//   PAIRED        a point is two neighbours of a real row
//   CHIRPED       by Bluestein's method: the row is multiplied by a chirp before and after
//   HALF_OPERAND  the operand is half a spectrum
//   REAL_RESULT   the result is real, so its operand or its filter is half a spectrum
//   PADDED        points outside the operand are zero
//   CROPPED       not all points are stored
//   BLOCKED       overlapping blocks of the operand's rows take the place of rows
//   TURNED        the formulas' columns are the rows here

#define FILTER_IN_BODY 1  // The other kind lies in memory.

// A GPU has a program for each length. A CPU has one for all.
#define LENGTH(p) (FIXED_LENGTH != 0 ? FIXED_LENGTH : (p)->digit.length)

#define IS_WHOLE (OUTERMOST && INNERMOST)
#define IS_FIRST (OUTERMOST && !RETURNING)
#define IS_LAST (RETURNING || FILTER ? OUTERMOST : INNERMOST)
#define TWIDDLES_LAST (!INNERMOST && !RETURNING)
#define UNTANGLES (PAIRED && !HALF_OPERAND && !FILTER)

#ifdef RESULT
#define HAS_FORMULAS 1
#define FORMULA_PARAMETERS BODY_PARAMETERS RESULT_PARAMETERS
#define FORMULA_ARGUMENTS BODY_ARGUMENTS RESULT_ARGUMENTS
#else
#define HAS_FORMULAS 0
#define FORMULA_PARAMETERS
#define FORMULA_ARGUMENTS
#endif

// A job's array is its filter, which the pass has among its own parameters too.
#ifdef FIRST_ARRAY
#define LAST_PARAMETERS , global const NUMBER *array, window array_at FORMULA_PARAMETERS
#else
#define LAST_PARAMETERS FORMULA_PARAMETERS
#endif

typedef struct {
  ulong first, count;
  ulong blocks;  // So many rows here are blocks of one row of the operand.
} row_range;

typedef struct {
  ulong outer_lengths;  // 16 bits for each digit before this one, with the outermost lowest.
  uint length, stride;
  uint parts;  // The lines in a row.
  uint size;   // The length of the transform that was asked for.
} pass_digit;

typedef struct {
  ulong inputs, outputs;  // In a row of the operand, and of the result.
  ulong lead;             // The zeros before the operand.
} row_extents;

typedef struct {
  row_range rows;
  pass_digit digit;
  row_extents extents;
  ulong discard;      // The points before the first that is stored.
  REAL entry_sign;    // Multiplies the operand's imaginary parts,
  NUMBER exit_scale;  // and this each part of the result.
  global const NUMBER* source;
  global NUMBER* sink;
  window scratch_at;
  global const NUMBER* chirp;
  global const NUMBER* filter;
  window filter_at;
} pass;

#define PASS_PARAMETERS                                                                       \
  row_range rows, pass_digit digit, row_extents extents, ulong discard, float entry_sign,     \
      NUMBER exit_scale, global const NUMBER *source, global NUMBER *sink, window scratch_at, \
      global const NUMBER *chirp, global const NUMBER *filter, window filter_at
#define PASS_FROM_PARAMETERS                                   \
  {rows,   digit, extents,    discard, entry_sign, exit_scale, \
   source, sink,  scratch_at, chirp,   filter,     filter_at}

// Lines, and tiles of them.

typedef struct {
  ulong row;      // Of the operand and the result.
  ulong origin;   // Where its block starts in the result's row.
  ulong scratch;  // Where its row starts there.
  uint first;     // The position of its first point.
  uint part;      // The digits inside this one or, if there are none, its lowest frequency.
} line;

// Neighbouring rows if TILES_OF_ROWS, and otherwise neighbouring parts of one row.
typedef struct {
  uint row, part, count;
} tile;

INLINE tile tile_at(const pass* p, uint number, uint lines) {
  const uint extent = TILES_OF_ROWS ? p->rows.count : p->digit.parts;
  const uint tiles = (extent + lines - 1) / lines;
  const uint other = IS_WHOLE ? 0 : number / tiles;
  const uint first = (number - other * tiles) * lines;
  const tile made = {TILES_OF_ROWS ? first : other, TILES_OF_ROWS ? other : first,
                     min(lines, extent - first)};
  return made;
}

// The outer digits of a frequency's position are its own lowest, in the opposite order.
INLINE uint reversed_digits(uint frequency, ulong lengths) {
  uint position = 0;
  for (; lengths >> 16 != 0; lengths >>= 16) {
    const uint length = lengths & 0xffff;
    position = position * length + frequency % length;
    frequency /= length;
  }
  return position * (uint)lengths + frequency;
}

INLINE line line_of(const pass* p, tile own, uint index) {
  const uint row = own.row + (TILES_OF_ROWS ? index : 0);
  const uint part = own.part + (TILES_OF_ROWS ? 0 : index);
  line made = {p->rows.first + row, 0, row * p->scratch_at.down, part, part};
  if (BLOCKED) {
    made.origin = made.row % p->rows.blocks * (p->digit.size - p->discard);
    made.row /= p->rows.blocks;
  }
  if (!OUTERMOST && INNERMOST) {
    made.first = reversed_digits(part, p->digit.outer_lengths) * LENGTH(p);
  } else if (!OUTERMOST) {
    made.part = part % p->digit.stride;
    made.first = (part - made.part) * LENGTH(p) + made.part;
  }
  return made;
}

INLINE ulong position_of(const pass* p, line l, ulong n) {
  return l.first + n * (INNERMOST ? 1 : p->digit.stride);
}

// In the innermost pass.
INLINE ulong frequency_of(const pass* p, line l, ulong k) {
  return IS_WHOLE ? k : l.part + k * p->digit.parts;
}

// What multiplies frequency k of a line on its way to the next pass, or back from it.
INLINE NUMBER twiddle_of(const pass* p, line l, uint k) {
  return root(l.part * k, p->digit.stride * LENGTH(p));
}

// The formulas.

INLINE NUMBER body_value(uint which, line l, ulong j FORMULA_PARAMETERS) {
#if HAS_FORMULAS
  return body_compute(TURNED ? j : l.row, TURNED ? l.row : j, 1 BODY_ARGUMENTS).value[which];
#else
  return ZERO;
#endif
}

// The load is unconditional, so that it can be in flight together with the others.
INLINE NUMBER operand_at(const pass* p, line l, ulong n FORMULA_PARAMETERS) {
  const ulong j = BLOCKED ? l.origin + n - p->extents.lead : n;
  const bool is_inside = !PADDED || j < p->extents.inputs;
  const NUMBER value = body_value(0, l, is_inside ? j : 0 FORMULA_ARGUMENTS);
  return is_inside ? value : ZERO;
}

INLINE void store_result(const pass* p, line l, ulong n, NUMBER value FORMULA_PARAMETERS) {
#if HAS_FORMULAS
  const ulong along = CROPPED ? l.origin + n - p->discard : n;
  if (!CROPPED || (n >= p->discard && along < p->extents.outputs)) {
    const ulong i = TURNED ? along : l.row, j = TURNED ? l.row : along;
#if REAL_RESULT
    const REAL fused = value.x;
#else
    const NUMBER fused = value;
#endif
    result_store(result_compute(fused, i, j, 1 RESULT_ARGUMENTS), i, j, 1 RESULT_ARGUMENTS);
  }
#endif
}

// Spectra of real rows.

// The lowest frequency of a real row is real, and so is the highest if its size is even.
INLINE NUMBER as_spectrum(const pass* p, ulong k, NUMBER value) {
  return (NUMBER)(value.x, k == 0 || 2 * k == p->digit.size ? 0 : value.y);
}

// Where the stored half has frequency k, or its conjugate.
INLINE ulong folded(const pass* p, ulong k) { return min(k, p->digit.size - k); }

INLINE NUMBER unfolded(const pass* p, ulong k, NUMBER stored) {
  return as_spectrum(p, k, 2 * k > p->digit.size ? conjugate(stored) : stored);
}

INLINE NUMBER turn_of(const pass* p, uint k) { return OF(NUMBER, over_i)(root(k, 2 * LENGTH(p))); }

// Turns frequencies k and LENGTH - k of a row's pairs into twice frequency k of the row, given the
// `turn_of` k. With that conjugated, it leads back.
INLINE NUMBER mixed(NUMBER own, NUMBER mirror, NUMBER turn) {
  return own + conjugate(mirror) + TIMES(turn, own - conjugate(mirror));
}

// The ends of a pass.

// Only the first half of Bluestein's row holds elements, which a compiler can tell from n alone.
#define IS_PADDING(p, n) (CHIRPED && 2 * (n) >= LENGTH(p))

INLINE NUMBER operand_point(const pass* p, line l, ulong n FORMULA_PARAMETERS) {
  if (PAIRED && HALF_OPERAND) {
    const ulong m = LENGTH(p) - n;
    return mixed(as_spectrum(p, n, operand_at(p, l, n FORMULA_ARGUMENTS)),
                 as_spectrum(p, m, operand_at(p, l, m FORMULA_ARGUMENTS)),
                 conjugate(turn_of(p, n)));
  }
  if (PAIRED) {
    return (NUMBER)(operand_at(p, l, 2 * n FORMULA_ARGUMENTS).x,
                    operand_at(p, l, 2 * n + 1 FORMULA_ARGUMENTS).x);
  }
  if (HALF_OPERAND) {
    return unfolded(p, n, operand_at(p, l, folded(p, n) FORMULA_ARGUMENTS));
  }
  return operand_at(p, l, n FORMULA_ARGUMENTS);
}

INLINE NUMBER load_point(const pass* p, line l, ulong n FORMULA_PARAMETERS) {
  const ulong at = position_of(p, l, n);
  if (!IS_FIRST || !HAS_FORMULAS) {
    return p->source[l.scratch + at * p->scratch_at.across];
  }
  if (IS_PADDING(p, n)) {
    return ZERO;
  }
  const bool is_inside = !CHIRPED || at < p->digit.size;
  NUMBER value = operand_point(p, l, is_inside ? at : 0 FORMULA_ARGUMENTS);
  value *= (NUMBER)(1, p->entry_sign);
  if (CHIRPED) {
    value = TIMES(value, conjugate(p->chirp[at]));
  }
  return is_inside ? value : ZERO;
}

// What is stored for a point. It stands apart from the store, so that all loads can come first.
INLINE NUMBER finished_point(const pass* p, line l, ulong n, NUMBER value) {
  if (!IS_LAST || !HAS_FORMULAS) {
    return value;
  }
  return p->exit_scale * (CHIRPED ? TIMES(value, p->chirp[position_of(p, l, n)]) : value);
}

INLINE void store_point(const pass* p, line l, ulong n, NUMBER value FORMULA_PARAMETERS) {
  const ulong at = IS_LAST && !FILTER && !RETURNING ? frequency_of(p, l, n) : position_of(p, l, n);
  if (!IS_LAST || !HAS_FORMULAS) {
    p->sink[l.scratch + at * p->scratch_at.across] = value;
  } else if (PAIRED) {
    store_result(p, l, 2 * at, value.xx FORMULA_ARGUMENTS);
    store_result(p, l, 2 * at + 1, value.yy FORMULA_ARGUMENTS);
  } else if (!IS_PADDING(p, n)) {
    store_result(p, l, at, value FORMULA_ARGUMENTS);
  }
}

// Stores frequencies k and LENGTH - k of a real row, from those of its pairs.
INLINE void store_untangled(const pass* p, line l, uint k, NUMBER own,
                            NUMBER mirror FORMULA_PARAMETERS) {
  const NUMBER turn = turn_of(p, k);
  store_result(p, l, k, mixed(own, mirror, turn) / 2 FORMULA_ARGUMENTS);
  if (2 * k != LENGTH(p)) {
    store_result(p, l, LENGTH(p) - k, mixed(mirror, own, conjugate(turn)) / 2 FORMULA_ARGUMENTS);
  }
}

// The middle of a pass that has a filter.

INLINE NUMBER filter_at(const pass* p, line l, ulong k FORMULA_PARAMETERS) {
  if (FILTER == FILTER_IN_BODY) {
    return body_value(FILTER == FILTER_IN_BODY, l, k FORMULA_ARGUMENTS);
  }
  const bool is_half = REAL_RESULT && !CHIRPED;
  const window at = p->filter_at;
  const ulong j = is_half && !PAIRED ? folded(p, k) : k;
  const NUMBER stored = p->filter[at.offset + l.row * at.down + j * at.across];
  return is_half ? unfolded(p, k, stored) : stored;
}

INLINE NUMBER filtered(const pass* p, line l, ulong k, NUMBER value FORMULA_PARAMETERS) {
  return conjugate(TIMES(value, filter_at(p, l, frequency_of(p, l, k) FORMULA_ARGUMENTS)));
}

// The same for frequencies k and LENGTH - k of a row's pairs.
INLINE void filter_pair(const pass* p, line l, uint k, NUMBER* own,
                        NUMBER* mirror FORMULA_PARAMETERS) {
  const NUMBER turn = turn_of(p, k), back = conjugate(turn);
  const NUMBER low = TIMES(mixed(*own, *mirror, turn) / 2, filter_at(p, l, k FORMULA_ARGUMENTS));
  const NUMBER high =
      TIMES(mixed(*mirror, *own, back) / 2, filter_at(p, l, LENGTH(p) - k FORMULA_ARGUMENTS));
  *own = conjugate(mixed(low, high, back));
  *mirror = conjugate(mixed(high, low, turn));
}
)cl"
