R"cl(
// What the kernels that build and solve with sparse matrices share. Their elements are of type
// NUMBER, and their indices have 32 bits.

#define NONE UINT_MAX
#define INDICES global const uint*

typedef NUMBER number;
typedef REAL real;

#if COMPLEX
#define CONJUGATED(a) ((number)((a).x, -(a).y))
#define REAL_PART(a) (a).x
#else
#define CONJUGATED(a) (a)
#define REAL_PART(a) (a)
#endif

#define SQUARED(a) REAL_PART(TIMES(CONJUGATED(a), a))
#define REAL_EPSILON (sizeof(real) == 8 ? 0x1p-52f : 0x1p-23f)

// Shares the numbers below `count` among the work-items: runs on a CPU, and turns on a GPU.
#if ON_CPU
#define FOR_EACH(i, count)                                                    \
  for (ulong i = (count) * get_global_id(0) / get_global_size(0),             \
             i##_end = (count) * (get_global_id(0) + 1) / get_global_size(0); \
       i < i##_end; ++i)
#else
#define FOR_EACH(i, count) for (ulong i = get_global_id(0); i < (count); i += get_global_size(0))
#endif

#define FOR_ROW(k, starts, i) for (uint k = starts[i], k##_end = starts[(i) + 1]; k < k##_end; ++k)

// The first position from `first` on whose element is not below `key`, or else `end`.
INLINE uint first_not_below(INDICES sorted, uint first, uint end, uint key) {
  while (first < end) {
    const uint middle = first + (end - first) / 2;
    if (sorted[middle] < key) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

// Where `column` is in row i, or else NONE.
INLINE uint position_in_row(INDICES starts, INDICES columns, uint i, uint column) {
  const uint end = starts[i + 1], k = first_not_below(columns, starts[i], end, column);
  return k < end && columns[k] == column ? k : NONE;
}

// The last of `count` runs that starts at or before k.
INLINE uint run_holding(INDICES starts, uint count, uint k) {
  return first_not_below(starts, 1, count, k + 1) - 1;
}

// Visits each entry k of a pattern, with its row i. The work follows the pattern's tiles, and so is
// even whatever the lengths of the rows. A tile has its first row, its first and end entries, and
// twice its number of rows.
#define TILED ulong tile_count, global const uint4 *tiles, INDICES starts, INDICES columns
#define ROWS_IN(tile) max((tile).w >> 1, 1u)

#if ON_CPU
#define FOR_ENTRIES(k, i)                                                               \
  FOR_EACH(t, tile_count)                                                               \
  for (uint i = tiles[t].x, i##_end = i + ROWS_IN(tiles[t]); i < i##_end; ++i)          \
    for (uint k = max(starts[i], tiles[t].y), k##_end = min(starts[i + 1], tiles[t].z); \
         k < k##_end; ++k)
#else
INLINE uint row_in_tile(uint4 tile, INDICES starts, uint k) {
  return tile.x + run_holding(starts + tile.x, ROWS_IN(tile), k);
}

#define FOR_ENTRIES(k, i)                                                                \
  for (ulong t = get_group_id(0); t < tile_count; t += get_num_groups(0))                \
    for (ulong k = tiles[t].y + get_local_id(0); k < tiles[t].z; k += get_local_size(0)) \
      for (uint i = row_in_tile(tiles[t], starts, k), once = 1; once; once = 0)
#endif
)cl"
