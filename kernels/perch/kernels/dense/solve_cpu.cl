R"cl(
// Factorizes and solves one small system in one work-item of a CPU, by the steps that separate
// kernels would take. Any sign of trouble is reported as one of underflow, for those to look into.

KERNEL solve_small(ulong size, ulong sides, MATRIX(given), MATRIX(b), MATRIX(x), MATRIX(a),
                   ARRAY(uint, exchanges), ARRAY(uint, report)) {
  real largest = 0, least_pivot = INFINITY;
  for (int i = 0; i < size; ++i) {
    STREAMING for (int k = 0; k < size; ++k) {
      const real own = rough_size(AT(a, i, k) = AT(given, i, k));
      largest = own > largest ? own : largest;
    }
  }
  eliminate(size, true, a_data, a_at, exchanges_data, exchanges_at);
  bool is_troubled = false;
  real above[TALL_ROWS];
  ROLLED for (int j = 0; j < size; ++j) { above[j] = 0; }
  for (int j = 0; j < size; ++j) {
    const real pivot = rough_size(AT(a, j, j));
    is_troubled |= !is_sound_pivot(pivot, size * largest) || !is_significant(pivot, above[j]);
    least_pivot = fmin(least_pivot, pivot);
    for (int k = j + 1; k < size; ++k) {
      above[k] += rough_size(AT(a, j, k));
    }
  }

  for (int side = 0; side < sides; ++side) {
    number line[TALL_ROWS];
    ROLLED for (int i = 0; i < size; ++i) { line[i] = AT(b, i, side); }
    ROLLED for (int j = 0; j < size; ++j) {
      const int other = j / LEAF * LEAF + AT(exchanges, j, 0);
      const number held = line[j];
      line[j] = line[other];
      line[other] = held;
    }
    ROLLED for (int upper = 0; upper < 2; ++upper) {
      substitute_line(line, size, upper, false, upper ? STORED_DIAGONAL : UNIT_DIAGONAL, a_data,
                      a_at);
    }
    real largest_unknown = 0;
    ROLLED for (int i = 0; i < size; ++i) {
      largest_unknown = max(largest_unknown, candidate_at(AT(x, i, side) = line[i], i).size);
    }
    is_troubled |= !is_sound_unknown(largest_unknown, fmin(least_pivot, 1));
  }
  report_data[UNDERFLOWS] = is_troubled;
}
)cl"
