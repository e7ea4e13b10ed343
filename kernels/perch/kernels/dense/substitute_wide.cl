R"cl(
// Substitution of many right sides with a small triangle.

#define TRIANGLE(i, k) conjugate_if(conjugated, AT(t, LINE(i), LINE(k)))

// For up to LEAF rows and many right sides, of which a group takes `share`. A work-item holds one
// in registers on a GPU, and STRIP at a time on a CPU.
KERNEL substitute_wide(TRIANGLE_PARAMETERS, ulong share) {
  // Each column from its diagonal down, and then zeros.
  local number below[LEAF][LEAF] __attribute__((aligned(16)));
  UNROLLED_ON_GPU(4) FOR_ITEMS(n, 0, LEAF * LEAF) {
    const int k = n / LEAF, i = k + n % LEAF;
    const number value = TRIANGLE(min(i, (int)size - 1), min(k, (int)size - 1));
    const number element = i == k ? divisor_of(value, diagonal) : value;
    below[k][i - k] = i < size ? element : ZERO;
  }
  SYNC;

  const ulong first = get_group_id(0) * share + ITEM;
  const ulong end = min((get_group_id(0) + 1) * share, sides);
#if GROUP == 1
  for (ulong left = first; left < end; left += STRIP) {
    const int width = min(end - left, (ulong)STRIP);
    number x[LEAF][STRIP];
    for (int i = 0; i < size; ++i) {
      const ulong across = b_at.across;
      global const number* const row = &AT(b, LINE(i), left);
      if (across == 1 && width == STRIP) {
        UNROLLED for (int c = 0; c < STRIP; ++c) { x[i][c] = row[c]; }
      } else {
        ROLLED for (int c = 0; c < STRIP; ++c) { x[i][c] = row[min(c, width - 1) * across]; }
      }
    }
    for (int i = 0; i < size; ++i) {
      number sums[STRIP];
      UNROLLED for (int c = 0; c < STRIP; ++c) { sums[c] = x[i][c]; }
      ROLLED for (int k = 0; k < i; ++k) {
        UNROLLED for (int c = 0; c < STRIP; ++c) { sums[c] -= times(below[k][i - k], x[k][c]); }
      }
      UNROLLED for (int c = 0; c < STRIP; ++c) { x[i][c] = sums[c]; }
      for (int c = 0; c < ONLY_IF(diagonal != UNIT_DIAGONAL, width); ++c) {
        x[i][c] = over(x[i][c], below[i][0]);
      }
      for (int c = 0; c < width; ++c) {
        AT(b, LINE(i), left + c) = x[i][c];
      }
    }
  }
#else
  if (first < end) {
    number x[LEAF];
    UNROLLED_ON_GPU(LEAF) for (int i = 0; i < LEAF; ++i) {
      x[i] = AT(b, LINE(min(i, (int)size - 1)), first);
    }
    ROLLED for (int k = 0; k < size; ++k) {
      const number known = diagonal == UNIT_DIAGONAL ? x[0] : over(x[0], below[k][0]);
      AT(b, LINE(k), first) = known;
      move_up(x, known, below[k]);
    }
  }
#endif
}
)cl"
