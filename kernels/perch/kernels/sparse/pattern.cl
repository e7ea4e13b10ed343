R"cl(
// Searches in a pattern, its tiles, and the radix sort that transposes one.

// The row of each entry or, if there are `positions`, of the entry at each of those.
kernel void find_rows(ulong count, INDICES positions, ulong rows, INDICES starts,
                      global uint* found) {
  FOR_EACH(k, count) { found[k] = run_holding(starts, rows, positions ? positions[k] : k); }
}

// Where each number below `count` starts among sorted keys.
kernel void find_starts(ulong count, ulong size, INDICES keys, global uint* found) {
  FOR_EACH(key, count) { found[key] = first_not_below(keys, 0, size, key); }
}

kernel void find_diagonal(ulong count, INDICES starts, INDICES columns, global uint* found) {
  FOR_EACH(i, count) { found[i] = position_in_row(starts, columns, i, i); }
}

kernel void pick_indices(ulong count, INDICES indices, INDICES positions, global uint* picked) {
  FOR_EACH(k, count) { picked[k] = indices[positions[k]]; }
}

// Cuts chunks of rows into tiles by the rules of `row_tiles`. A chunk has four numbers in
// `tallies`: how many pieces, long rows and other tiles it has, and its longest row, which is NONE
// if the starts have wrapped around. With `tiles`, the first three say where to put the next of
// each kind. The number of entries follows the last chunk's.
kernel void cut_tiles(ulong chunks, ulong chunk_rows, ulong rows, ulong most_rows,
                      ulong most_entries, ulong piece_entries, ulong short_row, INDICES starts,
                      global uint4* tallies, global uint4* tiles) {
  FOR_EACH(chunk, chunks) {
    uint4 tally = tiles ? tallies[chunk] : (uint4)(0);
    const uint last = min((chunk + 1) * chunk_rows, rows);
    for (uint row = chunk * chunk_rows, end; row < last; row = end) {
      const uint first = starts[row], limit = min(row + most_rows, (ulong)last);
      uint stop = starts[row + 1], longest = stop - first;
      for (end = row + 1; end < limit; ++end) {
        const uint next = starts[end + 1];
        if (next < stop || next - first > (uint)most_entries) {
          break;
        }
        longest = max(longest, next - stop);
        stop = next;
      }
      tally.w = stop < first ? NONE : max(tally.w, longest);

      if (longest > piece_entries) {
        ROLLED for (ulong k = first; k < stop; k += piece_entries, ++tally.x) {
          if (tiles) {
            tiles[tally.x] = (uint4)(row, (uint)k, (uint)min(k + piece_entries, (ulong)stop), 1u);
          }
        }
      } else {
        const bool is_long = longest > most_entries;
        if (tiles) {
          tiles[is_long ? tally.y : tally.z] =
              (uint4)(row, first, stop, 2 * (end - row) + (longest > short_row));
        }
        tally.y += is_long;
        tally.z += !is_long;
      }
    }
    tallies[chunk] = tally;
    if (last == rows) {
      *(global uint*)(tallies + chunks) = starts[rows];
    }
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
