R"cl(
// Finds the `wanted` first keys of each chunk in order, on a CPU. A work-item collects keys in a
// buffer. When that is full it is sorted and cut back, and later keys enter only if they come
// before the last that stayed. A buffer as long as a line makes this a plain sort.

// Up to so many keys, counting those before each is faster than passes over digits.
#define FEW 64

typedef struct {
  key bits;
#if POSITIONS
  position from;
#endif
} entry;

INLINE void sort_few(global const entry* from, global entry* to, uint size, ordinal flip) {
  ordinal orders[FEW];
  for (uint k = 0; k < size; ++k) {
    orders[k] = ordinal_of(from[k].bits, flip);
  }
  for (uint k = 0; k < size; ++k) {
    uint place = 0;
    for (uint other = 0; other < size; ++other) {
      place += (orders[other] < orders[k]) | ((orders[other] == orders[k]) & (other < k));
    }
    to[place] = from[k];
  }
}

// Returns false, and moves nothing, if all the keys have the same digit.
INLINE bool sort_by_digit(global const entry* from, global entry* to, position size, uint shift,
                          ordinal flip) {
  position next[DIGITS] = {0}, before = 0;
  for (position k = 0; k < size; ++k) {
    ++next[digit_of(ordinal_of(from[k].bits, flip), shift)];
  }
  if (next[digit_of(ordinal_of(from[0].bits, flip), shift)] == size) {
    return false;
  }
  for (uint digit = 0; digit < DIGITS; ++digit) {
    const position counted = next[digit];
    next[digit] = before;
    before += counted;
  }
  for (position k = 0; k < size; ++k) {
    to[next[digit_of(ordinal_of(from[k].bits, flip), shift)]++] = from[k];
  }
  return true;
}

typedef struct {
  global entry *current, *spare;
} buffers;

INLINE buffers exchanged(buffers own) {
  const buffers other = {own.spare, own.current};
  return other;
}

INLINE buffers sorted(buffers own, position size, uint bits_in_use, ordinal flip) {
  if (size <= FEW) {
    sort_few(own.current, own.spare, size, flip);
    return exchanged(own);
  }
  for (uint shift = 0; shift < bits_in_use; shift += DIGIT_BITS) {
    if (sort_by_digit(own.current, own.spare, size, shift, flip)) {
      own = exchanged(own);
    }
  }
  return own;
}

KERNEL sort_lines(ulong chunk_size, ulong chunks, ulong wanted, ulong capacity, ulong bits_in_use,
                  global entry* scratch SORT_PARAMETERS) {
  const ulong worker = get_group_id(0), workers = get_num_groups(0), tasks = lines * chunks;
  buffers own = {scratch + 2 * worker * capacity, scratch + (2 * worker + 1) * capacity};
  for (ulong task = tasks * worker / workers; task < tasks * (worker + 1) / workers; ++task) {
    const ulong line = task / chunks, number = task % chunks;
    const ulong end = min((number + 1) * chunk_size, length);
    ulong size = 0, k = number * chunk_size;
    ordinal bound = 0;
    for (bool is_first = true; k < end; is_first = false) {
      for (; k < end && size < capacity; ++k) {
        const key bits = key_at(line, k SORT_ARGUMENTS);
        if (is_first || ordinal_of(bits, flip) < bound) {
          own.current[size].bits = bits;
#if POSITIONS
          own.current[size].from = position_at(line, k SORT_ARGUMENTS);
#endif
          ++size;
        }
      }
      own = sorted(own, size, bits_in_use, flip);
      size = min(size, wanted);
      bound = ordinal_of(own.current[size - 1].bits, flip);
    }

    for (ulong rank = 0; rank < size; ++rank) {
#if POSITIONS
      const position from = own.current[rank].from;
#else
      const position from = 0;
#endif
      put(line, number * wanted + rank, own.current[rank].bits, from SORT_ARGUMENTS);
    }
  }
}
)cl"
