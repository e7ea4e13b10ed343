R"cl(
// Solves a stack of small systems in place, one for each group. Both stacks are row-major.
//
// A `definite` matrix is read from its lower triangle, and gets Cholesky's method without square
// roots. `failure` is lowered to the row, in the stack, of each pivot that cannot be used.
KERNEL solve_stack(ulong size, ulong sides, ulong definite, MATRIX(a), MATRIX(b),
                   ARRAY(uint, failure)) {
  local candidate spare[GROUP];
  const int n = size, width = sides, a_pitch = a_at.down, b_pitch = b_at.down;
  global number* const m = &AT(a, get_group_id(0) * size, 0);
  global number* const x = &AT(b, get_group_id(0) * size, 0);
#define M(i, k) m[(i) * a_pitch + (k)]
#define X(i, k) x[(i) * b_pitch + (k)]

  for (int j = 0; j < n; ++j) {
    candidate best = candidate_at(M(j, j), j);
    FOR_LANES(i, j + 1, definite ? 0 : n) { best = better(best, candidate_at(M(i, j), i)); }
    best = best_of_team(best, spare);
    SYNC;
    FOR_ITEMS(k, j, best.row == j ? 0 : n + width) {
      global number* const upper = k < n ? &M(j, k) : &X(j, k - n);
      global number* const lower = k < n ? &M(best.row, k) : &X(best.row, k - n);
      const number held = *upper;
      *upper = *lower;
      *lower = held;
    }
    SYNC;

    const number pivot = definite ? from_real(real_part(M(j, j))) : M(j, j);
    const real measure = definite ? real_part(pivot) : best.size;
    if (ITEM == 0 && !(measure > 0 && measure < INFINITY)) {
      atomic_min(failure_data, get_group_id(0) * n + j);
    }
    FOR_ITEMS(i, j + 1, n) {
      if (definite) {
        M(j, i) = conjugate(M(i, j));
      }
      M(i, j) = over(M(i, j), pivot);
    }
    SYNC;
    FOR_TEAMS(i, j + 1, n) {
      const number multiple = M(i, j);
      FOR_LANES(k, j + 1, definite ? i + 1 : n) { M(i, k) -= times(multiple, M(j, k)); }
    }
    FOR_ITEMS(i, j + 1, n) {
      for (int k = 0; k < width; ++k) {
        X(i, k) -= times(M(i, j), X(j, k));
      }
    }
    SYNC;
  }

  for (int j = n - 1; j >= 0; --j) {
    const number pivot = definite ? from_real(real_part(M(j, j))) : M(j, j);
    FOR_ITEMS(k, 0, width) { X(j, k) = over(X(j, k), pivot); }
    SYNC;
    FOR_ITEMS(i, 0, j) {
      for (int k = 0; k < width; ++k) {
        X(i, k) -= times(M(i, j), X(j, k));
      }
    }
    SYNC;
  }
}
)cl"
