R"cl(
// Measures the columns of a matrix that is too small to repay the programs of a reduction.

// In the order of `dense::measure`.
enum { LARGEST_PART, ROUNDING_ERROR, EUCLIDEAN_NORM };

// The sum or the greatest of the group's values. The whole group must call this.
INLINE real merged_over_group(real own, bool adds, local real* spare) {
  spare[ITEM] = own;
  SYNC;
  ROLLED for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
    if (ITEM < half_way) {
      const real other = spare[ITEM + half_way];
      spare[ITEM] = own = adds ? own + other : max(own, other);
    }
    SYNC;
  }
  return spare[0];
}

// Infinity, unless the number is finite.
INLINE real size_of(number a) { return isnan(rough_size(a)) ? INFINITY : larger_part(a); }

// A group takes a column.
KERNEL measure_columns(ulong rows, ulong kind, MATRIX(a), ARRAY(real, sizes)) {
  local real maxima[GROUP], sums[GROUP];
  const ulong j = get_group_id(0);
  real largest = 0;
  ROLLED FOR_ITEMS(i, 0, rows) { largest = max(largest, size_of(AT(a, i, j))); }
  largest = merged_over_group(largest, false, maxima);

  // With the largest element near one, no square overflows, and none that counts underflows.
  const int power = clamp(ilogb(largest), LEAST_POWER, GREATEST_POWER - 1);
  real sum = 0;
  ROLLED FOR_ITEMS(i, 0, ONLY_IF(kind != LARGEST_PART, rows)) {
    const number value = AT(a, i, j);
    sum += kind == EUCLIDEAN_NORM ? squared(value * two_to(-power)) : modulus(value * EPSILON);
  }
  sum = merged_over_group(sum, true, sums);

  if (ITEM == 0) {
    const real total = kind == EUCLIDEAN_NORM ? sqrt(sum) * two_to(power) : sum;
    const bool is_largest = kind == LARGEST_PART || largest == INFINITY;
    AT(sizes, j, 0) = is_largest ? largest : total;
  }
}
)cl"
