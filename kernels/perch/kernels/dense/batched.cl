R"cl(
// Stacks of small systems, with a row-major matrix `a` and right sides `b`. A `definite` matrix is
// read from its lower triangle.

#define STACK_PARAMETERS ulong count, ulong size, ulong sides, ulong definite, MATRIX(a), MATRIX(b)
#define TAKE_SYSTEM(index)                                                     \
  const int n = size, width = sides, a_pitch = a_at.down, b_pitch = b_at.down; \
  const ulong system = (index), top = system * size;                           \
  global number* const m = &AT(a, top, 0);                                     \
  global number* const x = &AT(b, top, 0)
#define M(i, k) m[(i) * a_pitch + (k)]
#define X(i, k) x[(i) * b_pitch + (k)]

// The largest size in a column. NaN counts as infinite.
INLINE real largest_of(global const number* column, int n, int pitch) {
  real largest = 0;
  for (int i = 0; i < n; ++i) {
    largest = max(largest, candidate_at(column[i * pitch], i).size);
  }
  return largest;
}

// Solves in place, a system for each group. A definite one gets Cholesky's method without square
// roots.
KERNEL solve_stack(STACK_PARAMETERS, ARRAY(uint, report)) {
  local candidate spare[GROUP];
#if GROUP == 1
  // This never holds. Without it, PoCL 7 puts barriers into the loops, and runs parts of them
  // twice.
  if (get_global_id(0) >= count) {
    return;
  }
#endif
  TAKE_SYSTEM(get_group_id(0));
  real least_pivot = 1;

  for (int j = 0; j < n; ++j) {
    candidate best = candidate_at(M(j, j), j);
    FOR_WARP_ITEMS(i, j + 1, ONLY_IF(!definite, n)) {
      best = better(best, candidate_at(M(i, j), i));
    }
    best = best_of_warp(best, spare);
    SYNC;
    FOR_ITEMS(k, j, ONLY_IF(best.row != j, n + width)) {
      global number* const upper = k < n ? &M(j, k) : &X(j, k - n);
      global number* const lower = k < n ? &M(best.row, k) : &X(best.row, k - n);
      const number held = *upper;
      *upper = *lower;
      *lower = held;
    }
    SYNC;

    const number pivot = definite ? from_real(real_part(M(j, j))) : M(j, j);
    const real measure = measure_of(pivot, definite);
    least_pivot = fmin(least_pivot, measure);
    if (ITEM == 0 && !is_usable(measure)) {
      atomic_min(report_data + FAILED_ROW, top + j);
    }
    FOR_ITEMS(i, j + 1, n) {
      if (definite) {
        M(j, i) = conjugate(M(i, j));
      }
      M(i, j) = over(M(i, j), pivot);
    }
    SYNC;
    FOR_WARPS(i, j + 1, n) {
      const number multiple = M(i, j);
      const int row_end = definite ? i + 1 : n;
      FOR_WARP_ITEMS(k, j + 1, row_end) { M(i, k) -= times(multiple, M(j, k)); }
    }
    FOR_ITEMS(i, j + 1, n) {
      for (int k = 0; k < width; ++k) {
        X(i, k) -= times(M(i, j), X(j, k));
      }
    }
    SYNC;
  }

  bool underflows = least_pivot < FAINT;
  for (int j = n - 1; j >= 0; --j) {
    const number pivot = definite ? from_real(real_part(M(j, j))) : M(j, j);
    FOR_ITEMS(k, 0, width) {
      const number sum = X(j, k);
      const number unknown = over(sum, pivot);
      underflows |= rough_size(unknown) == 0 && rough_size(sum) != 0;
      X(j, k) = unknown;
    }
    SYNC;
    FOR_ITEMS(i, 0, j) {
      for (int k = 0; k < width; ++k) {
        X(i, k) -= times(M(i, j), X(j, k));
      }
    }
    SYNC;
  }

  FOR_ITEMS(k, 0, width) {
    const real largest = largest_of(&X(0, k), n, b_pitch);
    underflows |= largest != 0 && largest * least_pivot < FAINT;
    if (largest == INFINITY) {
      atomic_or(report_data + OVERFLOWS, 1);
    }
  }
  if (underflows && ITEM < max(width, 1)) {
    atomic_or(report_data + UNDERFLOWS, 1);
  }
}

// The exponents of zero and of what is not finite lie this far below and above all others.
#define FAR (1 << 20)

INLINE int exponent_of(number a) { return clamp(ilogb(larger_part(a)), -FAR, FAR); }

// Prepares a further attempt, a system for each work-item. Its columns, and if it is definite its
// rows, go to about one, and its right sides to `level`. But what did not fail in the first
// attempt, which left `factors` and `solutions`, is only ever raised, since that loses nothing.
KERNEL scale_stack(STACK_PARAMETERS, long level, MATRIX(factors), MATRIX(solutions),
                   ARRAY(int, scales)) {
  if (get_global_id(0) >= count) {
    return;
  }
  TAKE_SYSTEM(get_global_id(0));
  global int* const scales = &AT(scales, system, 0);
  bool failed = false;
  for (int j = 0; j < n; ++j) {
    failed |= !is_usable(measure_of(AT(factors, top + j, j), definite));
  }

  for (int j = 0; j < n; ++j) {
    int largest = definite ? exponent_of(from_real(real_part(M(j, j)))) / 2 : -FAR;
    for (int i = 0; i < n && !definite; ++i) {
      largest = max(largest, exponent_of(M(i, j)));
    }
    scales[j] = failed ? -largest : max(-largest, 0);
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      M(i, j) = shifted(M(i, j), scales[j] + (definite ? scales[i] : 0));
    }
  }

  for (int k = 0; k < width; ++k) {
    const bool solved = !failed && largest_of(&AT(solutions, top, k), n, b_pitch) < INFINITY;
    int largest = -FAR;
    for (int i = 0; i < n; ++i) {
      largest = max(largest, exponent_of(X(i, k)) + (definite ? scales[i] : 0));
      if (solved) {
        largest = max(largest, exponent_of(AT(solutions, top + i, k)) - scales[i]);
      }
    }
    const int to_level = (int)level - largest;
    scales[n + k] = solved ? max(to_level, 0) : to_level;
    for (int i = 0; i < n; ++i) {
      X(i, k) = shifted(X(i, k), scales[n + k] + (definite ? scales[i] : 0));
    }
  }
}

// Takes the solutions of the scaled systems to those of the given ones.
KERNEL unscale_stack(STACK_PARAMETERS, ARRAY(int, scales)) {
  if (get_global_id(0) >= count) {
    return;
  }
  TAKE_SYSTEM(get_global_id(0));
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < width; ++k) {
      X(i, k) = shifted(X(i, k), AT(scales, system, i) - AT(scales, system, n + k));
    }
  }
}
)cl"
