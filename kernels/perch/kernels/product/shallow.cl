R"cl(
// A product of so little DEPTH that memory limits it, as of many points and a rotation. A work-item
// keeps LANES columns of the right factor in registers, and goes down its tile with them. On a GPU
// it keeps SPAN columns, ACROSS apart, which share its loads of the left factor.

#define AHEAD 256  // The lines by which a CPU prefetches the long factor.

// A group has ACROSS work-items side by side, and as many ranks of those as fit.
#define RANKS (GROUP / ACROSS)
#define ROWS_AT_ONCE (RANKS > 1 ? 8 / SPAN : 1)
#define FOR_SPAN(s) UNROLLED for (uint s = 0; s < SPAN; ++s)
#define COLUMN(s) (s == 0 || j + s * ACROSS < end ? j + s * ACROSS : j)

INLINE void multiply_columns(factor left, factor right, ulong top, ulong bottom, ulong j, ulong end,
                             uint lanes RESULT_PARAMETERS) {
  FACTOR lines[SPAN][DEPTH];
  UNROLLED for (uint k = 0; k < DEPTH; ++k) {
    FOR_SPAN(s) {
      lines[s][k] = OF(FACTOR, load)(advanced(right, COLUMN(s), k).data, right.side_stride, lanes);
    }
    PREFETCH(advanced(right, j + AHEAD, k).data);
  }
  ROLLED for (ulong first = top; first < bottom; first += ROWS_AT_ONCE * RANKS) {
    if (bottom > AHEAD) {
      PREFETCH(advanced(left, first + AHEAD, 0).data);
    }
    result_values values[ROWS_AT_ONCE][SPAN];
    UNROLLED for (uint n = 0; n < ROWS_AT_ONCE; ++n)
      FOR_SPAN(s) {
        const ulong i = min(first + n * RANKS, bottom - 1);
        FACTOR sums = (FACTOR)(0);
        UNROLLED for (uint k = 0; k < DEPTH; ++k) { sums += element_at(left, i, k) * lines[s][k]; }
        values[n][s] = result_compute(sums, i, COLUMN(s), lanes RESULT_ARGUMENTS);
      }
    UNROLLED for (uint n = 0; n < ROWS_AT_ONCE; ++n)
      FOR_SPAN(s) {
        if (first + n * RANKS < bottom && (s == 0 || COLUMN(s) != j)) {
          result_store(values[n][s], first + n * RANKS, COLUMN(s), lanes RESULT_ARGUMENTS);
        }
      }
  }
}

KERNEL product_shallow(ulong tile_rows, ulong tile_cols, ulong tiles_across,
                       PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  const factor left = LEFT_FACTOR(0, LEFT_UNIT), right = RIGHT_FACTOR(0, RIGHT_UNIT);
  const uint down = (uint)get_group_id(0) / (uint)tiles_across;
  const uint across = (uint)get_group_id(0) - down * (uint)tiles_across;
  const uint rank = (uint)get_local_id(0) / ACROSS, file = (uint)get_local_id(0) % ACROSS;
  const ulong top = down * tile_rows + rank;
  const ulong bottom = rank < RANKS ? min((down + 1) * tile_rows, rows) : 0;
  const ulong end = min((across + 1) * tile_cols, cols);
  ulong j = across * tile_cols + file * LANES;
  ROLLED for (; j + LANES <= end; j += ACROSS * LANES * SPAN) {
    multiply_columns(left, right, top, bottom, j, end, LANES RESULT_ARGUMENTS);
  }
  if (LANES > 1 && j < end) {
    multiply_columns(left, right, top, bottom, j, end, end - j RESULT_ARGUMENTS);
  }
}
)cl"
