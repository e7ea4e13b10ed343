R"cl(
// Element-wise work on a CPU. A work-item takes a tile, LANES elements at a time.

typedef struct {
  ulong top, bottom, left, right;
} tile;

INLINE tile tile_at(ulong number, ulong rows, ulong cols, ulong tile_rows, ulong tile_cols) {
  const ulong tiles_across = (cols + tile_cols - 1) / tile_cols;
  const ulong top = number / tiles_across * tile_rows, left = number % tiles_across * tile_cols;
  const tile made = {top, min(top + tile_rows, rows), left, min(left + tile_cols, cols)};
  return made;
}

INLINE void map_lanes(ulong i, ulong j, uint lanes RESULT_PARAMETERS) {
  result_store(result_compute(i, j, lanes RESULT_ARGUMENTS), i, j, lanes RESULT_ARGUMENTS);
}

INLINE void map_tile(tile own RESULT_PARAMETERS) {
  for (ulong i = own.top; i < own.bottom; ++i) {
    ulong j = own.left;
    for (; j + LANES <= own.right; j += LANES) {
      map_lanes(i, j, LANES RESULT_ARGUMENTS);
    }
    if (LANES > 1 && j < own.right) {
      map_lanes(i, j, own.right - j RESULT_ARGUMENTS);
    }
  }
}

#if JOINS_ROWS

// Short rows would leave most lanes idle, so a tile is taken as one long row. The operands that do
// not lie so in memory are copied, a row after another. One whose rows are all the same is copied
// only for the first tile.
#define JOIN_ROWS(type, data)                                                            \
  {                                                                                      \
    global STORED(type)* const copy = (global STORED(type)*)scratch;                     \
    const window at = data##_at;                                                         \
    const ulong copied = is_first || at.down != 0 ? height : 0;                          \
    for (ulong i = 0; i < copied; ++i) {                                                 \
      global const STORED(type)* const row = data + at.offset + (top + i) * at.down;     \
      ROLLED for (ulong j = 0; j < cols; j += LANES) {                                   \
        const type part =                                                                \
            OF(type, load)(row + j * at.across, at.across, min(cols - j, (ulong)LANES)); \
        OF(type, store)(part, copy + i * cols + j, 1, LANES);                            \
      }                                                                                  \
    }                                                                                    \
    const window joined = {-top * cols, 0, 1};                                           \
    data = copy;                                                                         \
    data##_at = joined;                                                                  \
    scratch += (tile_rows * cols + LANES) * sizeof(ulong);                               \
  }

INLINE void map_joined(ulong top, ulong height, ulong cols, ulong tile_rows, bool is_first,
                       global uchar* scratch RESULT_PARAMETERS) {
  RESULT_COPIED_LOADS(JOIN_ROWS)
  const tile joined = {0, 1, top * cols, (top + height) * cols};
  map_tile(joined RESULT_ARGUMENTS);
}

kernel void map(ulong rows, ulong cols, ulong tile_rows, ulong share, ulong scratch_each,
                global uchar* scratch RESULT_PARAMETERS) {
  const ulong first = get_group_id(0) * share, end = min(first + share, rows);
  for (ulong top = first; top < end; top += tile_rows) {
    map_joined(top, min(tile_rows, end - top), cols, tile_rows, top == first,
               scratch + get_group_id(0) * scratch_each RESULT_ARGUMENTS);
  }
}

#elif STAGE_PITCH == 0

kernel void map(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols RESULT_PARAMETERS) {
  map_tile(tile_at(get_group_id(0), rows, cols, tile_rows, tile_cols) RESULT_ARGUMENTS);
}

#else

#if LANES == 1
#define TURN(type, square)
#else
#define TURN(type, square) TRANSPOSE(type, square, LANES)
#endif

// Walking across an operand's columns in place would defeat the prefetcher, and with a stride of a
// power of two the caches too. So its tile is transposed into scratch memory, reading LANES columns
// side by side and asking for later ones, and the formula is pointed at the copy.
#define STAGE(type, data)                                                                 \
  {                                                                                       \
    global STORED(type)* const copy = (global STORED(type)*)scratch;                      \
    const window at = data##_at;                                                          \
    const ulong height = own.bottom - own.top, width = own.right - own.left;              \
    for (ulong j = 0; j < width; j += LANES) {                                            \
      for (ulong i = 0; i < height; i += LANES) {                                         \
        type square[LANES];                                                               \
        UNROLLED for (uint n = 0; n < LANES; ++n) {                                       \
          const ulong column = own.left + min(j + n, width - 1);                          \
          global const STORED(type)* const from =                                         \
              data + at.offset + (own.top + i) * at.down + column * at.across;            \
          square[n] = OF(type, load)(from, at.down, min(height - i, (ulong)LANES));       \
          PREFETCH(from + 2 * LANES * at.across);                                         \
        }                                                                                 \
        TURN(type, square)                                                                \
        UNROLLED for (uint n = 0; n < LANES; ++n) {                                       \
          OF(type, store)(square[n], copy + (i + n) * STAGE_PITCH + j, 1, LANES);         \
        }                                                                                 \
      }                                                                                   \
    }                                                                                     \
    const window staged = {-(own.top * STAGE_PITCH + own.left), STAGE_PITCH, 1};          \
    data = copy;                                                                          \
    data##_at = staged;                                                                   \
    scratch += (height + LANES - 1) / LANES * LANES * STAGE_PITCH * sizeof(STORED(type)); \
  }

INLINE void map_staged(tile own, global uchar* scratch RESULT_PARAMETERS) {
  RESULT_COPIED_LOADS(STAGE)
  map_tile(own RESULT_ARGUMENTS);
}

kernel void map(ulong rows, ulong cols, ulong tile_rows, ulong tile_cols, ulong scratch_each,
                global uchar* scratch RESULT_PARAMETERS) {
  for (ulong number = get_group_id(0);; number += get_num_groups(0)) {
    const tile own = tile_at(number, rows, cols, tile_rows, tile_cols);
    if (own.top >= rows) {
      return;
    }
    map_staged(own, scratch + get_group_id(0) * scratch_each RESULT_ARGUMENTS);
  }
}

#endif
)cl"
