R"cl(
// Element-wise work on a GPU.
//
// A group is `width` work-items wide, and each takes UNROLL elements of a row, a width apart. A
// wide group streams along rows. A narrow one covers a squarer tile, so that an operand that runs
// down the columns is read in whole cache sectors too. Where rows are short, a group spans them,
// and a work-item goes DOWNWARDS instead. Groups take LONG_ROWS in turns, so that a row which is
// broadcast down them is still in the cache for the next.

KERNEL map(ulong rows, ulong cols, ulong tiles_across, ulong width_exponent RESULT_PARAMETERS) {
  const uint shift = width_exponent, width = 1u << shift;
  const uint tile = get_group_id(0), item = get_local_id(0);
#if DOWNWARDS
#define AT(position) position, line
  const uint step = GROUP >> shift;
  const ulong line = item & (width - 1), lines = cols, end = rows;
  const ulong first = (ulong)tile * (step * UNROLL) + (item >> shift);
#else
#define AT(position) line, position
#if LONG_ROWS
  const uint band = tile % (uint)rows, across = tile / (uint)rows;
#else
  const uint band = rows == 1 ? 0 : tile / (uint)tiles_across;
  const uint across = tile - band * (uint)tiles_across;
#endif
  const uint step = width;
  const ulong line = (ulong)band * (GROUP >> shift) + (item >> shift), lines = rows, end = cols;
  const ulong first = (ulong)across * (step * UNROLL) + (item & (width - 1));
#endif
  if (line >= lines) {
    return;
  }

  if (first + (UNROLL - 1) * step < end) {
    // A store might alias a load, so all the loads come first, where they can be in flight
    // together.
    result_values values[UNROLL];
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      values[n] = result_compute(AT(first + n * step), 1 RESULT_ARGUMENTS);
    }
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      result_store(values[n], AT(first + n * step), 1 RESULT_ARGUMENTS);
    }
  } else {
    ROLLED for (ulong next = first; next < end; next += step) {
      result_store(result_compute(AT(next), 1 RESULT_ARGUMENTS), AT(next), 1 RESULT_ARGUMENTS);
    }
  }
}
)cl"
