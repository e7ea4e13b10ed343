R"cl(
// Searches in a pattern, and the radix sort that transposes one.

// The row of each entry or, if there are `positions`, of the entry at each of those.
kernel void find_rows(ulong count, INDICES positions, ulong rows, INDICES starts,
                      global uint* found) {
  FOR_EACH(k, count) {
    found[k] = first_not_below(starts, 0, rows, (positions ? positions[k] : k) + 1) - 1;
  }
}

// Where each number below `count` starts among sorted keys.
kernel void find_starts(ulong count, ulong size, INDICES keys, global uint* found) {
  FOR_EACH(key, count) { found[key] = first_not_below(keys, 0, size, key); }
}

kernel void find_diagonal(ulong count, INDICES starts, INDICES columns, global uint* found) {
  FOR_EACH(i, count) {
    const uint k = first_not_below(columns, starts[i], starts[i + 1], i);
    found[i] = k < starts[i + 1] && columns[k] == i ? k : NONE;
  }
}

// A pass of the sort orders the keys by one byte. Each chunk of keys is counted, and later placed,
// by one work-item in order. So the sort is stable, and even for any pattern.

#define DIGITS 256
#define FOR_CHUNK(k, chunk) \
  for (ulong k = size * chunk / chunks, k##_end = size * (chunk + 1) / chunks; k < k##_end; ++k)

kernel void count_digits(ulong chunks, ulong size, ulong shift, INDICES keys, global uint* counts) {
  FOR_EACH(chunk, chunks) {
    uint seen[DIGITS];
    ROLLED for (uint digit = 0; digit < DIGITS; ++digit) { seen[digit] = 0; }
    FOR_CHUNK(k, chunk) { ++seen[(keys[k] >> shift) % DIGITS]; }
    ROLLED for (uint digit = 0; digit < DIGITS; ++digit) {
      counts[digit * chunks + chunk] = seen[digit];
    }
  }
}

// Without `origins`, a key's origin is its position.
kernel void place_digits(ulong chunks, ulong size, ulong shift, INDICES keys, INDICES origins,
                         INDICES starts, global uint* new_keys, global uint* new_origins) {
  FOR_EACH(chunk, chunks) {
    uint next[DIGITS];
    ROLLED for (uint digit = 0; digit < DIGITS; ++digit) {
      next[digit] = starts[digit * chunks + chunk];
    }
    FOR_CHUNK(k, chunk) {
      const uint key = keys[k], to = next[(key >> shift) % DIGITS]++;
      new_keys[to] = key;
      new_origins[to] = origins ? origins[k] : k;
    }
  }
}
)cl"
