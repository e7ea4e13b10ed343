R"cl(
// The passes over long lines on a GPU. No group waits for another.

#define TILES ((length + TILE - 1) / TILE)

// Without `keys`, it also stores those that it computes, so that later kernels see the same.
KERNEL count_digits(PASS_PARAMETERS) {
  local uint seen[QUERIES][DIGITS];
  const uint item = get_local_id(0);
  const chunk own = own_chunk(chunk_size, lines, length);
  ordinal prefixes[QUERIES];
  UNROLLED for (uint q = 0; q < QUERIES; ++q) {
    prefixes[q] = prefix_for(queries, own.line, q, shift);
    seen[q][item] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (ulong first = own.first; first < own.end; first += TILE) {
    const uint size = min(own.end - first, (ulong)TILE);
    const ulong start = own.line * length + first;
    key bits[ITEMS];
    if (keys) {
      FOR_ITEMS(n) { bits[n] = n * GROUP + item < size ? (keys + start + item)[n * GROUP] : 0; }
    } else {
      FOR_ITEMS(n) {
        bits[n] = computed_key(own.line, first + min(n * GROUP + item, size - 1) SORT_ARGUMENTS);
      }
      FOR_ITEMS(n) {
        if (n * GROUP + item < size) {
          (new_keys + start + item)[n * GROUP] = bits[n];
        }
      }
    }
    if (!SEEKING && chunk_size > TILE) {
      barrier(CLK_LOCAL_MEM_FENCE);
      in_earlier_tiles[(own.line * TILES + first / TILE) * DIGITS + item] = seen[0][item];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    FOR_ITEMS(n) {
      const ordinal order = ordinal_of(bits[n], flip);
      UNROLLED for (uint q = 0; q < QUERIES; ++q) {
        if (n * GROUP + item < size && is_counted(order, shift, prefixes[q])) {
          atomic_inc(&seen[q][digit_in_pass(order, shift, prefixes[q])]);
        }
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (uint q = 0; q < QUERIES; ++q) {
    counts_of(own, q, chunks, counts, totals)[item] = seen[q][item];
  }
}

// Replaces each count by the sum over the earlier chunks. A group takes `width` digits, and so has
// several work-items for each, which share out the chunks.
KERNEL sum_counts(ulong width, PASS_PARAMETERS) {
  local position sums[GROUP];
  const uint item = get_local_id(0), parts = GROUP / width, part = item / (uint)width;
  const uint table = get_group_id(0) / parts;
  const uint digit = get_group_id(0) % parts * width + item % (uint)width;
  const uint first = chunks * part / parts, end = chunks * (part + 1) / parts;
  global position* const column = counts + table * chunks * DIGITS + digit;

  position sum = 0;
  for (uint c = first; c < end; ++c) {
    sum += column[c * DIGITS];
  }
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  sum = 0;
  for (uint other = item % (uint)width; other < item; other += width) {
    sum += sums[other];
  }
  // A store might alias the next load, so several loads come first.
  for (uint c = first; c < end; c += ITEMS) {
    position counted[ITEMS];
    FOR_ITEMS(n) { counted[n] = c + n < end ? column[(c + n) * DIGITS] : 0; }
    FOR_ITEMS(n) {
      if (c + n < end) {
        column[(c + n) * DIGITS] = sum;
      }
      sum += counted[n];
    }
  }
  if (part == parts - 1) {
    totals[(ulong)table * DIGITS + digit] = sum;
  }
}

#if !SEEKING

// Places the keys of a tile. They are ordered in local memory first, so that those of a digit are
// stored side by side. Neighbouring groups take neighbouring tiles, whose stores adjoin and so meet
// in the cache.
KERNEL act_on_counts(PASS_PARAMETERS) {
  local workspace shared;
  local position offsets[DIGITS];  // From a digit's indices in the tile to its places in the line.
  const uint item = get_local_id(0), group = get_group_id(0);
  const uint line = group / (uint)TILES, tile = group % (uint)TILES;
  const ulong first = (ulong)tile * TILE, start = line * length + first + own_index(0);
  const uint size = min(length - first, (ulong)TILE);

  key bits[ITEMS];
  FOR_ITEMS(n) { bits[n] = own_index(n) < size ? (keys + start)[n * TEAM] : 0; }
#if POSITIONS
  position from[ITEMS];
  FOR_ITEMS(n) {
    from[n] = positions && own_index(n) < size ? (positions + start)[n * TEAM]
                                               : (position)first + own_index(n);
  }
#endif

  const chunk counted = {line, tile / (uint)(chunk_size / TILE)};
  position next = chunks > 1 ? counts_of(counted, 0, chunks, counts, totals)[item] : 0;
  next += chunk_size > TILE ? in_earlier_tiles[(ulong)group * DIGITS + item] : 0;
  next += sum_before(&shared, totals[(ulong)line * DIGITS + item]);

  // What lies beyond the line's end has the last digit, and so stays at the end of the tile.
  const ordinal prefix = prefix_for(queries, line, 0, shift);
  uint ranks[ITEMS];
  FOR_ITEMS(n) {
    const uint digit = digit_in_pass(ordinal_of(bits[n], flip), shift, prefix);
    ranks[n] = own_index(n) < size ? digit : DIGITS - 1;
  }
  offsets[item] = next - rank_digits(&shared, ranks);

  FOR_ITEMS(n) { shared.keys[ranks[n]] = bits[n]; }
#if POSITIONS
  FOR_ITEMS(n) { shared.positions[ranks[n]] = from[n]; }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_ITEMS(n) {
    const uint k = n * GROUP + item;
    const key moved = shared.keys[k];
    const position place = offsets[digit_in_pass(ordinal_of(moved, flip), shift, prefix)] + k;
    if (k < size) {
      put(line, place, moved, POSITIONS ? shared.positions[k] : 0 SORT_ARGUMENTS);
    }
  }
}

#endif
)cl"
