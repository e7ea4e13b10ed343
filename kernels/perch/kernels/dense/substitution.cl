R"cl(
// What the substitutions share. An upper triangle is read as a lower one, with its rows and columns
// counted from the end.

#define TRIANGLE_PARAMETERS \
  ulong size, ulong sides, ulong upper, ulong conjugated, ulong diagonal, MATRIX(t), MATRIX(b)
#define LINE(n) (upper ? (int)size - 1 - (n) : (n))

// A warp solves a block on the diagonal, of `height` rows. Each work-item gives the right side of
// one, its elements, which lie `step` apart, and its divisor. The whole group must call this.
INLINE number solve_corner(number sum, local const number* row, int step, divisor by, int height,
                           ulong diagonal, local number* spare) {
  const int lane = ITEM % WARP;
  UNROLLED_ON_GPU(8) for (int k = 0; k < height; ++k) {
    const number known = of_lane(diagonal == UNIT_DIAGONAL ? sum : divided(sum, by), k, spare);
    const number rest = sum - times(row[k * step], known);
    const number kept = lane == k ? known : sum;
    sum = lane > k ? rest : kept;
  }
  return sum;
}
)cl"
