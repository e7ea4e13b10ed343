R"cl(
// What the passes over long lines share. A pass counts the digits in each chunk of a line, sums
// those counts over the chunks, and then acts on the sums. It has one of three purposes:

#define SORTING (PURPOSE == 0)  // orders the keys by a digit, from the lowest digit up;
#define SEEKING \
  (PURPOSE == 1)  // finds a digit of the keys of QUERIES ranks, from the highest down;
#define SPLITTING (PURPOSE == 2)  // puts the keys before such a key first, and its equals next.

// What is known of the key of a rank.
typedef struct {
  ulong prefix;  // The digits of its ordinal so far.
  ulong rank;    // Among the keys that have them.
} query;

// `counts` has DIGITS numbers for each line, query and chunk, and `totals` for each line and query.
// Where a line is one chunk, there are only totals. Where a GPU's chunk has several tiles,
// `in_earlier_tiles` has DIGITS numbers for each tile, which count from the start of its chunk.
#define PASS_PARAMETERS                                                                        \
  ulong chunk_size, ulong chunks, ulong shift, global query *queries, global position *counts, \
      global position *totals, global uint *in_earlier_tiles SORT_PARAMETERS

#define IS_HIGHEST(shift) ((shift) + DIGIT_BITS >= KEY_BITS)

INLINE ordinal prefix_for(global const query* queries, ulong line, uint q, uint shift) {
  return SORTING || (SEEKING && IS_HIGHEST(shift)) ? 0 : queries[line * QUERIES + q].prefix;
}

INLINE bool is_counted(ordinal order, uint shift, ordinal prefix) {
  return !SEEKING || order >> shift >> DIGIT_BITS == prefix;
}

INLINE uint digit_in_pass(ordinal order, uint shift, ordinal prefix) {
  return SPLITTING ? (order >= prefix) + (order > prefix) : digit_of(order, shift);
}

INLINE global position* counts_of(chunk own, uint q, ulong chunks, global position* counts,
                                  global position* totals) {
  return (chunks > 1 ? counts : totals) + ((own.line * QUERIES + q) * chunks + own.number) * DIGITS;
}

#if SEEKING

// Adds a digit to each query. The queries are for the ranks `lower` and `upper`, and for the last.
// With `new_keys`, that digit is their last, and the keys go there.
KERNEL act_on_counts(ulong lower, ulong upper, PASS_PARAMETERS) {
  const ulong number = get_global_id(0), q = number % QUERIES;
  if (number >= lines * QUERIES) {
    return;
  }
  const ulong ranks[] = {lower, upper, length - 1};
  query own = {0, ranks[q]};
  if (!IS_HIGHEST(shift)) {
    own = queries[number];
  }

  uint digit = 0;
  position before = 0, through = 0;
  for (uint d = 0; d < DIGITS - 1; ++d) {
    through += totals[number * DIGITS + d];
    digit = through <= own.rank ? d + 1 : digit;
    before = through <= own.rank ? through : before;
  }
  own.prefix = own.prefix << DIGIT_BITS | digit;
  own.rank -= before;
  queries[number] = own;
  if (new_keys) {
    new_keys[number] = key_with(own.prefix);
  }
}

#endif
)cl"
