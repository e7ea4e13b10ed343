R"cl(
// What the solves of small systems report.

// The elements of a report: the first row in the stack whose pivot cannot be used, and whether any
// system shows signs of underflow, or has a solution that is not finite.
enum { FAILED_ROW, UNDERFLOWS, OVERFLOWS };

// Below this, underflow in a number's terms might show in its digits.
#define FAINT (SMALL / EPSILON)

INLINE real measure_of(number pivot, bool definite) {
  return definite ? real_part(pivot) : rough_size(pivot);
}

INLINE bool is_usable(real measure) { return measure > 0 && measure < INFINITY; }

// Whether a pivot is far from the ends of the range, and from underflow beside a matrix whose
// columns have at most this `norm`.
INLINE bool is_sound_pivot(real measure, real norm) {
  return measure >= 4 * FAINT * fmax(norm, 1) && measure < 1 / SMALL;
}

// Whether a pivot is more than the rounding error of what was subtracted from it. No multiplier is
// much above one, so the sizes `above` it in U bound that.
INLINE bool is_significant(real measure, real above) { return measure > 4 * EPSILON * above; }

INLINE bool is_sound_unknown(real size, real least_pivot) {
  return size < INFINITY && size * least_pivot >= 8 * FAINT;
}
)cl"
