R"cl(
// Incomplete factors by the sweeps of Chow and Patel (2015). One array in the matrix's pattern has
// L, D and U of (D + L) inverse(D) (D + U), so a Hermitian matrix keeps its symmetry exactly.

// The sum of f(i, n) f(n, j) / f(n, n) over n below both i and j. It goes along row i, unless the
// transposed pattern is given and shows that column j is shorter.
INLINE number eliminated(uint i, uint j, INDICES starts, INDICES columns, INDICES diagonal,
                         INDICES column_starts, INDICES rows, global const number* factors) {
  const bool goes_down =
      column_starts && column_starts[j + 1] - column_starts[j] < starts[i + 1] - starts[i];
  INDICES lines = goes_down ? rows : columns;
  const uint end = goes_down ? column_starts[j + 1] : starts[i + 1];
  number sum = ZERO;
  for (uint k = goes_down ? column_starts[j] : starts[i]; k < end && lines[k] < min(i, j); ++k) {
    const uint n = lines[k];
    const uint left = goes_down ? position_in_row(starts, columns, i, n) : k;
    const uint right = position_in_row(starts, columns, n, j);
    if (left != NONE && right != NONE) {
      sum += TIMES(OVER(factors[left], factors[diagonal[n]]), factors[right]);
    }
  }
  return sum;
}

// Sets `first_bad` to the first row whose diagonal entry is missing or cannot be a pivot.
kernel void check_pivots(ulong size, ulong is_definite, INDICES diagonal,
                         global const number* values, global uint* first_bad) {
  FOR_EACH(i, size) {
    const number pivot = diagonal[i] != NONE ? values[diagonal[i]] : ZERO;
    if (!((is_definite ? REAL_PART(pivot) : MODULUS(pivot)) > 0 && MODULUS(pivot) < INFINITY)) {
      atomic_min(first_bad, (uint)i);
    }
  }
}

// Every entry is updated from the last sweep's, so the result does not depend on timing. An update
// that overflows is not taken, nor one that leaves next to nothing of a pivot.
kernel void sweep(TILED, ulong is_definite, INDICES diagonal, INDICES column_starts, INDICES rows,
                  global const number* values, global const number* factors, global number* next) {
  FOR_ENTRIES(k, i) {
    const uint j = columns[k];
    const number updated =
        values[k] - eliminated(i, j, starts, columns, diagonal, column_starts, rows, factors);
    const real size = is_definite ? REAL_PART(updated) : MODULUS(updated);
    const bool is_lost = i == j && !(size > sqrt(REAL_EPSILON) * MODULUS(values[k]));
    next[k] = is_lost || !(MODULUS(updated) < INFINITY) ? factors[k] : updated;
  }
}
)cl"
