R"cl(
// What the products of a sparse and a dense factor share. The body formula gives the entries.

#if WIDE_INDEX
typedef ulong index;
typedef ulong4 index4;
#else
typedef uint index;
typedef uint4 index4;
#endif

typedef OF(NUMBER, one) number;

// The pattern's arrays are whole, so their windows say nothing.
#define FACTORS                                                                                \
  , global const index4 *tiles, window tiles_at, global const index *starts, window starts_at, \
      global const index *columns, window columns_at, global const number *dense,              \
      window dense_at BODY_PARAMETERS

#define ENTRY(k) body_compute(0, k, 1 BODY_ARGUMENTS).value[0]

// Reads what is needed only once. On NVIDIA it bypasses the first cache, and so leaves that to the
// dense factor.
#if STREAMING_LOADS
#define DEFINE_READ_ONCE(name, type)                                                   \
  INLINE type name(global const type* p) {                                             \
    union {                                                                            \
      type value;                                                                      \
      uint word;                                                                       \
      ulong pair[2];                                                                   \
    } read;                                                                            \
    if (sizeof(type) == 4) {                                                           \
      asm("ld.global.nc.L1::no_allocate.b32 %0, [%1];" : "=r"(read.word) : "l"(p));    \
    } else if (sizeof(type) == 8) {                                                    \
      asm("ld.global.nc.L1::no_allocate.b64 %0, [%1];" : "=l"(read.pair[0]) : "l"(p)); \
    } else {                                                                           \
      asm("ld.global.nc.L1::no_allocate.v2.b64 {%0, %1}, [%2];"                        \
          : "=l"(read.pair[0]), "=l"(read.pair[1])                                     \
          : "l"(p));                                                                   \
    }                                                                                  \
    return read.value;                                                                 \
  }
#else
#define DEFINE_READ_ONCE(name, type) \
  INLINE type name(global const type* p) { return *p; }
#endif

DEFINE_READ_ONCE(index_once, index)
DEFINE_READ_ONCE(number_once, number)

// With STORED_ENTRIES, the body is a single load.
#if STORED_ENTRIES && LANES == 1
#define ENTRIES_ONCE(k) number_once(body_0 + body_0_at.offset + (k))
#else
#define ENTRIES_ONCE(k) body_compute(0, k, LANES BODY_ARGUMENTS).value[0]
#endif

#define DENSE_STRIDE (UNIT_STRIDE ? 1 : dense_at.down)
#define DENSE(i) dense[dense_at.offset + (i) * DENSE_STRIDE]

// A sum by Kahan's method, in which each addition makes up for the rounding of the one before.
typedef struct {
  BODY total, lost;
} running_sum;

INLINE running_sum continued(running_sum so_far, BODY more) {
  const BODY term = more + so_far.lost, total = so_far.total + term;
  const BODY lost = ROUNDING_ERROR(so_far.total, term, total);
  const running_sum next = {total, REGAINED(BODY, lost)};
  return next;
}

// Adds a term that may have lost something to rounding itself. All that is lost stays apart until
// `rounded_sum`, so the next term waits for just one addition.
INLINE running_sum joined(running_sum so_far, BODY term, BODY lost) {
  const BODY total = so_far.total + term;
  const running_sum next = {total,
                            so_far.lost + (lost + ROUNDING_ERROR(so_far.total, term, total))};
  return next;
}

INLINE BODY rounded_sum(running_sum all) { return all.total + REGAINED(BODY, all.lost); }

// Sets `result` to the sum of a row's terms, of which plain_sum(from, to) adds up some. A long row
// is taken in runs of `length`, so that the error of its sum does not grow with it.
#define ADD_UP_ROW(result, plain_sum, first, end, length)                          \
  if (!LONG_ROWS || (first) + (length) >= (end)) {                                 \
    result = plain_sum(first, end);                                                \
  } else {                                                                         \
    running_sum runs = {(BODY)(0), (BODY)(0)};                                     \
    ROLLED for (ulong from = first; from < (end); from += (length)) {              \
      runs = continued(runs, plain_sum(from, min(from + (length), (ulong)(end)))); \
    }                                                                              \
    result = runs.total;                                                           \
  }

// Whole rows from `row` on or, if `rows` is 0, a piece of that row. Pieces come first in `tiles`.
typedef struct {
  index row, first, end;
  uint rows;
  bool uneven;  // Whether a row is too long for one work-item to add up.
} tile;

INLINE tile tile_at(global const index4* tiles, ulong position) {
  const index4 packed = tiles[position];
  const tile own = {packed.x, packed.y, packed.z, packed.w >> 1, packed.w & 1};
  return own;
}

// The groups divide `count` tiles into runs. This goes through the group's own.
#define FOR_OWN_TILES(position)                                         \
  for (ulong position = count * get_group_id(0) / get_num_groups(0),    \
             after = count * (get_group_id(0) + 1) / get_num_groups(0); \
       position < after; ++position)

// Stores the sum of a tile's row n, counted in numbers. That of a piece waits for finish_rows.
#define STORE_ROW(total, own, position, n)                                   \
  if (own.rows == 0) {                                                       \
    scratch[(ulong)(position) * BLOCK + (n)] = total;                        \
  } else {                                                                   \
    const ulong row = (ulong)own.row * BLOCK + (n);                          \
    store_and_sum(result_compute(total, 0, row, 1 RESULT_ARGUMENTS), row, 1, \
                  &sums RESULT_ARGUMENTS);                                   \
  }

#define PIECES_AT_ONCE 8  // Whose loads are in flight together.
#define PLAIN_PIECES (PRECISE ? 1 : PIECES_AT_ONCE)

// Adds `count` numbers that lie BLOCK apart. Each PLAIN_PIECES of them are first added in pairs,
// since keeping the error of every addition would take a GPU longer than loading them.
INLINE BODY sum_of_pieces(global const number* next, int count) {
  running_sum all = {(BODY)(0), (BODY)(0)};
  ROLLED for (; count > 0; count -= PIECES_AT_ONCE, next += PIECES_AT_ONCE * BLOCK) {
    BODY terms[PIECES_AT_ONCE];
    UNROLLED for (int n = 0; n < PIECES_AT_ONCE; ++n) {
      terms[n] = n < count ? (BODY)(next[n * BLOCK]) : (BODY)(0);
    }
    UNROLLED for (int reach = 1; reach < PLAIN_PIECES; reach *= 2) {
      UNROLLED for (int n = 0; n < PIECES_AT_ONCE; n += 2 * reach) { terms[n] += terms[n + reach]; }
    }
    UNROLLED for (int n = 0; n < PIECES_AT_ONCE; n += PLAIN_PIECES) {
      all = joined(all, terms[n], (BODY)(0));
    }
  }
  return rounded_sum(all);
}

// Adds up the pieces of each split row, and completes the sums. `scratch` has BLOCK numbers for
// each piece, and then the partial sums. With sums, there is only one group.
KERNEL finish_rows(ulong pieces, ulong groups,
                   global const number* scratch FACTORS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  for (ulong n = get_global_id(0); n < pieces * BLOCK; n += get_global_size(0)) {
    const ulong piece = n / BLOCK;
    const index row = tile_at(tiles, piece).row;
    if (piece == 0 || tile_at(tiles, piece - 1).row != row) {
      const int count = (starts[row + 1] - starts[row] - 1) / PIECE_ENTRIES + 1;
      const BODY total = sum_of_pieces(scratch + n, count);
      const ulong i = (ulong)row * BLOCK + n % BLOCK;
      store_and_sum(result_compute(total, 0, i, 1 RESULT_ARGUMENTS), i, 1, &sums RESULT_ARGUMENTS);
    }
  }
  merge_sums(sums, shared, scratch + pieces * BLOCK, groups RESULT_ARGUMENTS);
}
)cl"
