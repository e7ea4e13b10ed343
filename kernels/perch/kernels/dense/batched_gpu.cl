R"cl(
// Stacks of tiny systems on a GPU, with a row and its right sides in the registers of each
// work-item. ORDER work-items have room for a system, and a group takes several.
//
// The columns move up a register at each step. A row that gives a pivot goes to local memory as it
// is, so U is stored from its diagonal on. The factors are not kept, and any sign of trouble is
// reported as one of underflow, for `solve_stack` to look into.

#define SYSTEMS (GROUP / ORDER)
#define ROW_LENGTH (ORDER + 2)

// A single system, which is `alone`, has its pivots checked as `solve` would, and needs no report
// to be prepared.
KERNEL solve_tiny_stack(ulong count, ulong size, ulong sides, ulong definite, ulong alone,
                        MATRIX(a), MATRIX(b), MATRIX(x), ARRAY(uint, report)) {
  local number all_u[SYSTEMS][ORDER][ROW_LENGTH] __attribute__((aligned(16)));
  local real all_sizes[SYSTEMS][ORDER] __attribute__((aligned(16)));
  local number(*const u)[ROW_LENGTH] = all_u[ITEM / ORDER];
  local real* const sizes = all_sizes[ITEM / ORDER];
  const int n = size, i = ITEM % ORDER, line = min(i, n - 1);
  const ulong system = get_group_id(0) * SYSTEMS + ITEM / ORDER,
              top = min(system, count - 1) * size;

  if (alone && ITEM == 0) {
    report_data[UNDERFLOWS] = 0;
  }

  number row[ROW_LENGTH];
  UNROLLED for (int k = 0; k < ROW_LENGTH; ++k) {
    const bool is_mirrored = definite && k > line;
    if (k < n) {
      row[k] =
          conjugate_if(is_mirrored, AT(a, top + (is_mirrored ? k : line), is_mirrored ? line : k));
    } else {
      row[k] = k < n + sides ? AT(b, top + line, k - n) : ZERO;
    }
  }

  real largest = 0;
  UNROLLED for (int k = 0; k < ORDER; ++k) {
    largest = alone && k < n ? fmax(largest, rough_size(row[k])) : largest;
  }

  int position = i;
  bool is_troubled = false;
  real least_pivot = 1;
  ROLLED for (int j = 0; j < n; ++j) {
    sizes[position] = position < j || i >= n ? -1 : candidate_at(row[0], i).size;
    SYNC;
    int chosen = definite ? j : 0;
    real best = sizes[0];
    UNROLLED for (int other = 1; other < ORDER; ++other) {
      const real next = sizes[other];
      chosen = next > best && !definite ? other : chosen;
      best = next > best ? next : best;
    }
    position = position == chosen ? j : position == j ? chosen : position;
    if (position == j) {
      row[0] = definite ? from_real(real_part(row[0])) : row[0];
      UNROLLED for (int k = 0; k < ROW_LENGTH; ++k) { u[j][k] = row[k]; }
    }
    SYNC;
    const real measure = measure_of(u[j][0], definite);
    is_troubled |= !is_sound_pivot(measure, n * largest);
    least_pivot = fmin(least_pivot, measure);
    const number multiplier = over(row[0], u[j][0]);
    UNROLLED for (int k = 1; k < ROW_LENGTH; ++k) {
      row[k - 1] = row[k] - times(multiplier, u[j][k]);
    }
  }

  real above = 0;
  ROLLED for (int k = 0; k < ONLY_IF(alone, line); ++k) { above += rough_size(u[k][line - k]); }
  is_troubled |= !is_significant(measure_of(u[line][0], definite), above);

  const divisor pivot = as_divisor(u[line][0]);
  ROLLED for (int side = 0; side < sides; ++side) {
    number sum = u[line][n - line + side];
    SYNC;
    ROLLED for (int j = n - 1; j >= 0; --j) {
      if (i == j) {
        const number unknown = divided(sum, pivot);
        is_troubled |= rough_size(sum) != 0 && !is_sound_unknown(rough_size(unknown), least_pivot);
        u[j][n - j + side] = sum = unknown;
      }
      SYNC;
      if (i < j) {
        sum -= times(u[i][j - i], u[j][n - j + side]);
      }
    }
    if (i < n && system < count) {
      AT(x, top + i, side) = sum;
    }
  }
  if (is_troubled) {
    atomic_or(report_data + UNDERFLOWS, 1);
  }
}
)cl"
