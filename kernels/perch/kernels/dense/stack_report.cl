R"cl(
// What the solves of a stack of systems report.

// The elements of a report: the first row in the stack whose pivot cannot be used, and whether any
// system shows signs of underflow, or has a solution that is not finite.
enum { FAILED_ROW, UNDERFLOWS, OVERFLOWS };

// Below this, underflow in a number's terms might show in its digits.
#define FAINT (SMALL / EPSILON)

INLINE real measure_of(number pivot, bool definite) {
  return definite ? real_part(pivot) : rough_size(pivot);
}

INLINE bool is_usable(real measure) { return measure > 0 && measure < INFINITY; }
)cl"
