R"cl(
// Sorts tiles in local memory. Where a tile has several lines, they are sorted as one, and a last
// pass parts them again by taking each key's line for its digit. Where a line has several tiles, a
// second kernel merges them.

KERNEL sort_tiles(ulong lines_each, ulong bits_in_use SORT_PARAMETERS) {
  local workspace shared;
  const chunk own = own_chunk(TILE, lines, length);
  const ulong first_line = own.line * lines_each;
  const uint width = own.end - own.first, size = min(lines_each, lines - first_line) * width;
  ROLLED for (uint k = get_local_id(0); k < size; k += 4 * GROUP) {
    key bits[4];
    UNROLLED for (uint n = 0; n < 4; ++n) {
      const uint index = min(k + n * GROUP, size - 1);
      bits[n] = key_at(first_line + index / width, own.first + index % width SORT_ARGUMENTS);
    }
    UNROLLED for (uint n = 0; n < 4; ++n) {
      if (k + n * GROUP < size) {
        shared.keys[k + n * GROUP] = bits[n];
        shared.positions[k + n * GROUP] = k + n * GROUP;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint end = bits_in_use + (size > width ? DIGIT_BITS : 0);
  for (uint shift = 0; shift < end; shift += DIGIT_BITS) {
    key bits[ITEMS];
    uint from[ITEMS], ranks[ITEMS];
    FOR_ITEMS(n) {
      bits[n] = shared.keys[min(own_index(n), size - 1)];
      from[n] = shared.positions[min(own_index(n), size - 1)];
    }
    if (shift < bits_in_use) {
      FOR_ITEMS(n) { ranks[n] = digit_of(ordinal_of(bits[n], flip), shift); }
    } else {
      FOR_ITEMS(n) { ranks[n] = from[n] / width; }
    }
    FOR_ITEMS(n) { ranks[n] = own_index(n) < size ? ranks[n] : DIGITS - 1; }
    rank_digits(&shared, ranks);
    FOR_ITEMS(n) {
      shared.keys[ranks[n]] = bits[n];
      shared.positions[ranks[n]] = from[n];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (uint k = get_local_id(0); k < size; k += GROUP) {
    const uint line = k / width, line_start = line * width;
    const position from =
        position_at(first_line + line, own.first + shared.positions[k] - line_start SORT_ARGUMENTS);
    put(first_line + line, own.first + k - line_start, shared.keys[k], from SORT_ARGUMENTS);
  }
}

// A work-item finds the place of one key, by bisecting each other tile for the keys before it. It
// searches AT_ONCE tiles side by side, so that their loads overlap.
#define AT_ONCE 2

KERNEL merge_tiles(ulong groups_each SORT_PARAMETERS) {
  const uint group = get_group_id(0), line = group / (uint)groups_each, width = length;
  const uint k = group % (uint)groups_each * GROUP + get_local_id(0);
  if (k >= width) {
    return;
  }
  global const key* const tiles = keys + line * length;
  const ordinal own = ordinal_of(tiles[k], flip);
  const uint own_first = k / TILE * TILE;

  uint place = k - own_first;
  for (uint next = 0; next + TILE < width; next += AT_ONCE * TILE) {
    uint first[AT_ONCE], left[AT_ONCE];
    UNROLLED for (uint n = 0; n < AT_ONCE; ++n) {
      const uint start = next + n * TILE;
      first[n] = min(start < own_first ? start : start + TILE, width);
      left[n] = min(width - first[n], (uint)TILE);
      place -= first[n];
    }
    for (uint most_left = TILE; most_left > 0; most_left /= 2) {
      UNROLLED for (uint n = 0; n < AT_ONCE; ++n) {
        const uint middle = first[n] + left[n] / 2;
        const ordinal order = ordinal_of(tiles[min(middle, width - 1)], flip);
        const bool is_before = (left[n] > 0) & ((order < own) | ((order == own) & (middle < k)));
        first[n] = is_before ? middle + 1 : first[n];
        left[n] = (left[n] - is_before) / 2;
      }
    }
    UNROLLED for (uint n = 0; n < AT_ONCE; ++n) { place += first[n]; }
  }
  put(line, place, tiles[k], position_at(line, k SORT_ARGUMENTS) SORT_ARGUMENTS);
}
)cl"
