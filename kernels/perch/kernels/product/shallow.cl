R"cl(
// A product of so little DEPTH that memory limits it, as of many points and a rotation. A work-item
// keeps LANES columns of the right factor in registers, and goes down its tile with them. On a GPU
// it keeps SPAN columns, ACROSS apart, which share its loads of the left factor.

#define AHEAD 256  // The lines by which a CPU prefetches the long factor.

// A group has ACROSS work-items side by side, and as many ranks of those as fit.
#define RANKS (GROUP / ACROSS)
#define ROWS_AT_ONCE (RANKS > 1 ? 4 : 1)
#define FOR_SPAN(s) UNROLLED for (uint s = 0; s < SPAN; ++s)
#define COLUMN(s) (s == 0 || j + s * ACROSS < end ? j + s * ACROSS : j)

// A tile's STAGED_ROWS of the left factor wait in local memory, from which a warp reads whole
// vectors of several rows at once.
#if STAGED_ROWS > 0
typedef struct {
  element at[DEPTH];
} __attribute__((aligned(16))) staged_row;
#define LEFT_ROWS local const staged_row*
#define LEFT_AT(i, k) left[(uint)(i) - (uint)top].at[k]
#define PREFETCH_ROW(i)
#else
#define LEFT_ROWS factor
#define LEFT_AT(i, k) element_at(left, i, k)
#define PREFETCH_ROW(i) PREFETCH(advanced(left, i, 0).data)
#endif

INLINE void multiply_columns(LEFT_ROWS left, factor right, ulong top, ulong bottom, ulong j,
                             ulong end, uint lanes RESULT_PARAMETERS) {
  FACTOR lines[SPAN][DEPTH];
  UNROLLED for (uint k = 0; k < DEPTH; ++k) {
    FOR_SPAN(s) {
      lines[s][k] = OF(FACTOR, load)(advanced(right, COLUMN(s), k).data, right.side_stride, lanes);
    }
    PREFETCH(advanced(right, j + AHEAD, k).data);
  }
  ROLLED for (ulong first = top; first < bottom; first += ROWS_AT_ONCE * RANKS) {
    if (bottom > AHEAD) {
      PREFETCH_ROW(first + AHEAD);
    }
    result_values values[ROWS_AT_ONCE][SPAN];
    UNROLLED for (uint n = 0; n < ROWS_AT_ONCE; ++n)
      FOR_SPAN(s) {
        const ulong i = min(first + n * RANKS, bottom - 1);
        FACTOR sums = (FACTOR)(0);
        UNROLLED for (uint k = 0; k < DEPTH; ++k) { sums += LEFT_AT(i, k) * lines[s][k]; }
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
  const factor in_memory = LEFT_FACTOR(0, LEFT_UNIT), right = RIGHT_FACTOR(0, RIGHT_UNIT);
  const uint down = (uint)get_group_id(0) / (uint)tiles_across;
  const uint across = (uint)get_group_id(0) - down * (uint)tiles_across;
  const uint rank = LOCAL_ID / ACROSS, file = LOCAL_ID % ACROSS;
  const ulong top = down * tile_rows + rank;
  const ulong bottom = rank < RANKS ? min((down + 1) * tile_rows, rows) : 0;
  const ulong end = min((across + 1) * tile_cols, cols);
#if STAGED_ROWS > 0
  local staged_row staged[STAGED_ROWS];
  UNROLLED for (uint first = 0; first < STAGED_ROWS * DEPTH; first += GROUP) {
    const uint n = min(first + LOCAL_ID, STAGED_ROWS * DEPTH - 1u);
    staged[n / DEPTH].at[n % DEPTH] =
        element_at(in_memory, min(down * tile_rows + n / DEPTH, rows - 1), n % DEPTH);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  LEFT_ROWS const left = staged + rank;
#else
  const factor left = in_memory;
#endif
  ulong j = across * tile_cols + file * LANES;
  ROLLED for (; j + LANES <= end; j += ACROSS * LANES * SPAN) {
    multiply_columns(left, right, top, bottom, j, end, LANES RESULT_ARGUMENTS);
  }
  if (LANES > 1 && j < end) {  // LAST_LANES is zero unless the program is for one length of row.
    multiply_columns(left, right, top, bottom, j, end,
                     LAST_LANES > 0 ? LAST_LANES : end - j RESULT_ARGUMENTS);
  }
}
)cl"
