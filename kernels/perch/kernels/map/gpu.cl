R"cl(
// Element-wise work on a GPU.
//
// A group is `width` work-items wide, and each takes UNROLL elements of a row, a width apart. A
// wide group streams along rows. A narrow one covers a squarer tile, so that an operand that runs
// down the columns is read in whole cache sectors too.

KERNEL map(ulong rows, ulong cols, ulong tiles_across, ulong width_exponent RESULT_PARAMETERS) {
  const uint shift = width_exponent, width = 1u << shift;
  const uint tile = get_group_id(0), item = get_local_id(0);
  const uint band = rows == 1 ? 0 : tile / (uint)tiles_across;
  const ulong i = (ulong)band * (GROUP >> shift) + (item >> shift);
  const ulong first =
      (ulong)(tile - band * (uint)tiles_across) * (width * UNROLL) + (item & (width - 1));
  if (i >= rows) {
    return;
  }

  if (first + (UNROLL - 1) * width < cols) {
    // A store might alias a load, so all the loads come first, where they can be in flight
    // together.
    result_values values[UNROLL];
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      values[n] = result_compute(i, first + n * width, 1 RESULT_ARGUMENTS);
    }
    UNROLLED for (uint n = 0; n < UNROLL; ++n) {
      result_store(values[n], i, first + n * width, 1 RESULT_ARGUMENTS);
    }
  } else {
    ROLLED for (ulong j = first; j < cols; j += width) {
      result_store(result_compute(i, j, 1 RESULT_ARGUMENTS), i, j, 1 RESULT_ARGUMENTS);
    }
  }
}
)cl"
