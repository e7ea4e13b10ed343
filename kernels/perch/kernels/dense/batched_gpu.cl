R"cl(
// Stacks of tiny systems on a GPU, with a row and its right sides in the registers of each
// work-item. ORDER work-items have room for a system, and a group takes several.
//
// The columns move up a register at each step. A row that gives a pivot goes to local memory as it
// is, so U is stored from its diagonal on. The factors are not kept, and any sign of trouble is
// reported as one of underflow, for `solve_stack` to look into.

#define SYSTEMS (GROUP / ORDER)

// After so many steps, the rows are taken to be that much shorter.
#define STAGE 8
#define FOR_COLUMNS_LEFT(k, from)                  \
  UNROLLED for (int k = from; k < ROW_LENGTH; ++k) \
    if (k < ROW_LENGTH - done)

// Each row has a key at its position, and the first of the greatest gives the pivot.
#if ALONE

typedef real key;
#define NO_KEY -1

INLINE key key_of(number value, int position) { return candidate_at(value, position).size; }

INLINE int pivot_among(local const key* keys, int first) {
  int chosen = 0;
  key best = keys[0];
  UNROLLED for (int other = 1; other < ORDER; ++other) {
    chosen = keys[other] > best ? other : chosen;
    best = keys[other] > best ? keys[other] : best;
  }
  return chosen;
}

#else

// A stack need not repeat the choices of `solve`, so sizes that agree in their first 14 bits may
// count as equal. That leaves a key room for its position.
typedef uint key;
#define NO_KEY 0
#define LAST_POSITION 63

INLINE key key_of(number value, int position) {
  const real size = candidate_at(value, position).size;
#if DOUBLE
  const uint bits = as_ulong(size) >> 32;
#else
  const uint bits = as_uint(size);
#endif
  return (bits | LAST_POSITION) - position;
}

INLINE int pivot_among(local const key* keys, int first) {
  key best = NO_KEY;
  UNROLLED for (int other = 0; other < ORDER; ++other) {
    best = other >= first ? max(best, keys[other]) : best;
  }
  return LAST_POSITION - (best & LAST_POSITION);
}

#endif

// A single system, which is ALONE, has its pivots checked as `solve` would, and needs no report to
// be prepared.
KERNEL solve_tiny_stack(ulong count, ulong size, ulong sides, ulong definite, MATRIX(a), MATRIX(b),
                        MATRIX(x), ARRAY(uint, report)) {
  local number all_u[SYSTEMS][ORDER][ROW_LENGTH] __attribute__((aligned(16)));
  local key all_keys[SYSTEMS][(ORDER + 3) / 4 * 4] __attribute__((aligned(16)));
  // The work-items that are left over stand by, with the last system.
  const int own = min(ITEM / ORDER, SYSTEMS - 1), i = ITEM - own * ORDER;
  local number(*const u)[ROW_LENGTH] = all_u[own];
  local key* const keys = all_keys[own];
  const int n = ALONE ? size : ORDER, line = min(i, n - 1);
  const ulong system = get_group_id(0) * SYSTEMS + own, top = min(system, count - 1) * size;

  if (ALONE && ITEM == 0) {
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
    largest = ALONE && k < n ? fmax(largest, rough_size(row[k])) : largest;
  }

  int position = i;
  bool is_troubled = false;
  real least_pivot = 1;
  UNROLLED_ON_GPU(8) for (int done = 0; done < ORDER; done += ALONE ? ORDER : STAGE) {
    ROLLED for (int j = done; j < (ALONE ? n : min(done + STAGE, n)); ++j) {
      if (i < ORDER) {
        keys[position] = position < j || i >= n ? NO_KEY : key_of(row[0], position);
      }
      SYNC;
      const int chosen = definite ? j : pivot_among(keys, done);
      position = position == chosen ? j : position == j ? chosen : position;
      if (position == j) {
        row[0] = definite ? from_real(real_part(row[0])) : row[0];
        FOR_COLUMNS_LEFT(k, 0) { u[j][k] = row[k]; }
      }
      SYNC;
      const real measure = measure_of(u[j][0], definite);
      is_troubled |= !is_sound_pivot(measure, n * largest);
      least_pivot = fmin(least_pivot, measure);
      const number multiplier = over(row[0], u[j][0]);
      FOR_COLUMNS_LEFT(k, 1) { row[k - 1] = row[k] - times(multiplier, u[j][k]); }
    }
  }

  real above = 0;
  ROLLED for (int k = 0; k < ONLY_IF(ALONE, line); ++k) { above += rough_size(u[k][line - k]); }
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
