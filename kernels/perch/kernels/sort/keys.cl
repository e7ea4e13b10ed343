R"cl(
// What the kernels that order elements share. They work on `lines` lines of `length` keys each.
//
// A key is an element's bits as they are stored, so that signed zeros and NaNs come out as they
// went in. Its ordinal is an unsigned number in the same order, which is equal for equal elements.

#if KEY_BITS == 8
#define KEY uchar
#elif KEY_BITS == 16
#define KEY ushort
#elif KEY_BITS == 32
#define KEY uint
#else
#define KEY ulong
#endif
typedef KEY key;

#if KEY_BITS == 64
typedef ulong ordinal;
#else
typedef uint ordinal;
#endif

#if LONG_LINES
typedef ulong position;
#else
typedef uint position;
#endif

#define DIGITS (1u << DIGIT_BITS)
#define TOP_BIT ((ordinal)1 << (KEY_BITS - 1))
#define LAST_ORDINAL (TOP_BIT | (TOP_BIT - 1))
#define INFINITE_MAGNITUDE ((TOP_BIT - 1) >> FRACTION_BITS << FRACTION_BITS)

// Without `keys`, the body gives the elements, and without `positions` each is at its own. Without
// `new_keys`, they go to the result. Either way a new line has room for `kept` of them.
#define SORT_PARAMETERS                                                                         \
  , ulong lines, ulong length, ulong kept, ulong body_cols, ulong flip, global const key *keys, \
      global const position *positions, global key *new_keys,                                   \
      global position *new_positions BODY_PARAMETERS RESULT_PARAMETERS
#define SORT_ARGUMENTS                                               \
  , lines, length, kept, body_cols, flip, keys, positions, new_keys, \
      new_positions BODY_ARGUMENTS RESULT_ARGUMENTS

INLINE key key_of(NUMBER value) {
  STORED(NUMBER) stored;
  ENCODE(NUMBER)(WIDTH, value, stored);
  return JOIN(as_, KEY)(stored);
}

INLINE NUMBER value_of(key bits) {
  const STORED(NUMBER) stored = JOIN(as_, STORED(NUMBER))(bits);
  NUMBER value;
  DECODE(NUMBER)(WIDTH, stored, value);
  return value;
}

// `flip` has all the bits of a key for a descending order, and none for an ascending one.
INLINE ordinal ordinal_of(key bits, ordinal flip) {
#if INTEGER
  return bits ^ (SIGNED ? TOP_BIT : 0) ^ flip;
#else
  const ordinal magnitude = bits & (TOP_BIT - 1);
  const ordinal number = bits & TOP_BIT ? TOP_BIT - magnitude : TOP_BIT + magnitude;
  return (magnitude > INFINITE_MAGNITUDE ? LAST_ORDINAL : number) ^ flip;
#endif
}

// One of the keys that have an ordinal, in the ascending order.
INLINE key key_with(ordinal order) {
#if INTEGER
  return order ^ (SIGNED ? TOP_BIT : 0);
#else
  return order < TOP_BIT ? TOP_BIT | (TOP_BIT - order) : order - TOP_BIT;
#endif
}

INLINE uint digit_of(ordinal order, uint shift) { return (uint)(order >> shift) % DIGITS; }

// A FOLDED body has the one line in several rows.
INLINE key computed_key(ulong line, ulong k SORT_PARAMETERS) {
  const ulong i = FOLDED ? k / body_cols : line, j = FOLDED ? k % body_cols : k;
  return key_of(body_compute(i, j, 1 BODY_ARGUMENTS).value[0]);
}

INLINE key key_at(ulong line, ulong k SORT_PARAMETERS) {
  return keys ? keys[line * length + k] : computed_key(line, k SORT_ARGUMENTS);
}

INLINE position position_at(ulong line, ulong k SORT_PARAMETERS) {
  return POSITIONS && positions ? positions[line * length + k] : k;
}

#if VALUES && POSITIONS
#define FUSED(bits, from) value_of(bits), from
#elif VALUES
#define FUSED(bits, from) value_of(bits)
#else
#define FUSED(bits, from) from
#endif

// Gives a key, which was at `from` before the sort, its place in the new line.
INLINE void put(ulong line, ulong place, key bits, position from SORT_PARAMETERS) {
  if (place >= kept) {
    return;
  }
  if (new_keys) {
    new_keys[line * kept + place] = bits;
    if (POSITIONS) {
      new_positions[line * kept + place] = from;
    }
  } else {
#if VALUES || POSITIONS
    result_store(result_compute(FUSED(bits, from), line, place, 1 RESULT_ARGUMENTS), line, place,
                 1 RESULT_ARGUMENTS);
#endif
  }
}

// The part of a line that a group takes.
typedef struct {
  ulong line, number, first, end;
} chunk;

// Neighbouring groups take neighbouring lines, which share the cache if they are strided.
INLINE chunk own_chunk(ulong chunk_size, ulong lines, ulong length) {
  const uint group = get_group_id(0), number = group / (uint)lines;
  const ulong first = number * chunk_size;
  const chunk own = {group - number * (uint)lines, number, first, min(first + chunk_size, length)};
  return own;
}
)cl"
