R"cl(
// Moves together what a packed mask selects. `ends` counts the bits that are set in the words up to
// and with each. The mask has a bit for each element of the body, or row, or column.

#define OF_ELEMENTS (MASKED == 0)
#define OF_ROWS (MASKED == 1)
#define OF_COLUMNS (MASKED == 2)

#define MASK_PARAMETERS                                                          \
  ulong rows, ulong cols, ulong each, global const uint *words, window words_at, \
      global const ulong *ends, window ends_at BODY_PARAMETERS RESULT_PARAMETERS

// Stores the body's element (i, j), whose bit has `place` others set before it.
INLINE void put(NUMBER value, ulong i, ulong j, ulong place RESULT_PARAMETERS) {
  const ulong new_i = OF_ELEMENTS ? 0 : OF_ROWS ? place : i, new_j = OF_ROWS ? j : place;
  result_store(result_compute(value, new_i, new_j, 1 RESULT_ARGUMENTS), new_i, new_j,
               1 RESULT_ARGUMENTS);
}

#if GROUP == 1

// A work-item takes `each` words, and goes from one set bit to the next.
KERNEL compress(MASK_PARAMETERS) {
  const ulong bits = OF_ELEMENTS ? rows * cols : OF_ROWS ? rows : cols;
  const ulong first = get_group_id(0) * each, end = min(first + each, (bits + 31) / 32);
  for (ulong row = 0; row < (OF_COLUMNS ? rows : 1); ++row) {
    ulong place = ends[first] - popcount(words[first]);
    for (ulong w = first; w < end; ++w) {
      for (uint left = words[w]; left != 0; left &= left - 1, ++place) {
        const ulong bit = 32 * w + popcount(~left & (left - 1));
        const ulong i = OF_ROWS ? bit : OF_COLUMNS || !FOLDED ? row : bit / cols;
        for (ulong column = 0; column < (OF_ROWS ? cols : 1); ++column) {
          const ulong j = OF_ROWS ? column : OF_COLUMNS ? bit : bit - i * cols;
          put(body_compute(i, j, 1 BODY_ARGUMENTS).value[0], i, j, place RESULT_ARGUMENTS);
        }
      }
    }
  }
}

#else

// A work-item takes ITEMS elements, and loads them all before it stores one.
KERNEL compress(MASK_PARAMETERS) {
  ulong is[ITEMS], js[ITEMS], places[ITEMS];
  uint from_own_bit[ITEMS];
  NUMBER values[ITEMS];
  UNROLLED for (uint n = 0; n < ITEMS; ++n) {
    const ulong index = (get_group_id(0) * ITEMS + n) * GROUP + get_local_id(0);
    const ulong k = min(index, rows * cols - 1);
    is[n] = FOLDED ? k / cols : 0;
    js[n] = k - is[n] * cols;
    const ulong bit = OF_ELEMENTS ? k : OF_ROWS ? is[n] : js[n];
    from_own_bit[n] = (words[bit / 32] >> bit % 32) * (index == k);
    places[n] = ends[bit / 32] - popcount(from_own_bit[n]);
  }
  UNROLLED for (uint n = 0; n < ITEMS; ++n) {
    values[n] = from_own_bit[n] % 2 ? body_compute(is[n], js[n], 1 BODY_ARGUMENTS).value[0] : ZERO;
  }
  UNROLLED for (uint n = 0; n < ITEMS; ++n) {
    if (from_own_bit[n] % 2) {
      put(values[n], is[n], js[n], places[n] RESULT_ARGUMENTS);
    }
  }
}

#endif
)cl"
