R"cl(
// Substitution of a few right sides with a triangle.

#if GROUP > LEAF

// The group takes LEAF rows at a time, and SHARERS work-items share each of them. Up to four of
// those are neighbours, so that a warp reads whole sectors of memory in either layout.
#define SHARERS (GROUP / LEAF)
#define NEAR (SHARERS < 4 ? SHARERS : 4)
#define OWN_ROW (ITEM / NEAR % LEAF)
#define OWN_SHARE (ITEM % NEAR + ITEM / (NEAR * LEAF) * NEAR)
#define IN_CORNER (LEAF / SHARERS)
#define BEFORE_CORNER (LEAF - IN_CORNER)

typedef struct {
  number x[TALL_ROWS], corner[LEAF][LEAF + 1], shares[SHARERS][LEAF];
} tall_scratch;

// Overwrites a column of `b` with its solution. The whole group must call this.
INLINE void substitute_column(TRIANGLE_PARAMETERS, ulong side, local tall_scratch* shared,
                              local number* spare) {
  local number* const x = shared->x;
  const int lane = ITEM % WARP;
  x[ITEM] = ITEM < size ? AT(b, LINE(ITEM), side) : ZERO;

  // Each round loads the rows for the next, and the first does nothing else.
  number held[BEFORE_CORNER] = {ZERO}, of_corner[IN_CORNER] = {ZERO};
  const long step = upper ? -t_at.across : t_at.across;
  ROLLED for (int top = -LEAF; top < (int)size; top += LEAF) {
    const int height = ONLY_IF(top >= 0, min((int)size - top, LEAF));
    const int next = min(top + LEAF + OWN_ROW, (int)size - 1);
    const int next_top = ONLY_IF(top + LEAF < (int)size, top + LEAF);
    global const number* const row = &AT(t, LINE(next), LINE(0)) + OWN_SHARE * step;
    number sums[2] = {ZERO, ZERO};
    UNROLLED for (int n = 0; n < BEFORE_CORNER; ++n) {
      const number term = times(conjugate_if(conjugated, held[n]), x[OWN_SHARE + n * SHARERS]);
      sums[n % 2] += n * SHARERS < top ? term : ZERO;
      held[n] = n * SHARERS < next_top ? row[n * SHARERS * step] : ZERO;
    }
    UNROLLED for (int n = 0; n < IN_CORNER; ++n) {
      const int k = next_top + n * SHARERS;
      shared->corner[OWN_ROW][OWN_SHARE + n * SHARERS] = conjugate_if(conjugated, of_corner[n]);
      of_corner[n] = k + OWN_SHARE <= next ? row[k * step] : ZERO;
    }
    shared->shares[OWN_SHARE][OWN_ROW] = sums[0] + sums[1];
    SYNC;

    // Every warp solves the block on the diagonal.
    local const number* const own = shared->corner[lane];
    number sum = lane < height ? x[top + lane] : ZERO;
    UNROLLED for (int share = 0; share < SHARERS; ++share) { sum -= shared->shares[share][lane]; }
    const divisor by = as_divisor(lane < height ? divisor_of(own[lane], diagonal) : ONE);
    sum = solve_corner(sum, own, 1, by, height, diagonal, spare);
    SYNC;
    if (ITEM < height) {
      x[top + ITEM] = AT(b, LINE(top + ITEM), side) = sum;
    }
    SYNC;
  }
}

#endif

// In the order of `dense::second_triangle`.
enum { NO_SECOND, UPPER_SECOND, ADJOINT_SECOND };

// For up to TALL_ROWS rows and few right sides. A group takes one of those.
//
// The sides come from `given`, which may be `b` itself unless there is an `order` of its rows.
// A `second` triangle follows the first. `sizes`, unless null, gets each column's largest part.
KERNEL substitute_tall(TRIANGLE_PARAMETERS, ulong second, MATRIX(given), ARRAY(uint, order),
                       ARRAY(real, sizes)) {
#if GROUP == 1 || GROUP > LEAF
  const ulong side = get_group_id(0);
  local real maxima[GROUP];
#if GROUP == 1
  number x[TALL_ROWS];
#define UNKNOWN(i) x[i]
#else
  local tall_scratch shared;
  WARP_SPARE(spare, GROUP);
#define UNKNOWN(i) AT(b, i, side)
#endif
  ROLLED FOR_ITEMS(i, 0, size) { UNKNOWN(i) = AT(given, order_data ? AT(order, i, 0) : i, side); }
  SYNC;

  ROLLED for (int turn = 0; turn < (second == NO_SECOND ? 1 : 2); ++turn) {
    // PoCL's work-items share a kernel's struct arguments, so none of those may be changed.
    const bool is_adjoint = turn == 1 && second == ADJOINT_SECOND;
    const bool is_upper = turn == 1 || upper, conjugates = turn == 1 ? is_adjoint : conjugated;
    const ulong kind = turn == 1 ? STORED_DIAGONAL : diagonal;
    const window at = {t_at.offset, is_adjoint ? t_at.across : t_at.down,
                       is_adjoint ? t_at.down : t_at.across};
#if GROUP == 1
    substitute_line(x, size, is_upper, conjugates, kind, t_data, at);
#else
    substitute_column(size, sides, is_upper, conjugates, kind, t_data, at, b_data, b_at, side,
                      &shared, spare);
#endif
  }

  real largest = 0;
  ROLLED FOR_ITEMS(i, 0, size) { largest = max(largest, size_of(AT(b, i, side) = UNKNOWN(i))); }
  largest = merged_over_group(largest, false, maxima);
  if (sizes_data && ITEM == 0) {
    AT(sizes, side, 0) = largest;
  }
#endif
}
)cl"
