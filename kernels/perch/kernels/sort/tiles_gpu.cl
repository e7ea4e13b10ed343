R"cl(
// Sorts lines that fit a tile, all in local memory. Where a tile has several, they are sorted as
// one, and a last pass parts them again by taking each key's line for its digit.

KERNEL sort_tiles(ulong lines_each, ulong bits_in_use SORT_PARAMETERS) {
  local workspace shared;
  const ulong first_line = get_group_id(0) * lines_each;
  const uint width = length, size = min(lines_each, lines - first_line) * width;
  ROLLED for (uint k = get_local_id(0); k < size; k += 4 * GROUP) {
    key bits[4];
    UNROLLED for (uint n = 0; n < 4; ++n) {
      const uint index = min(k + n * GROUP, size - 1);
      bits[n] = key_at(first_line + index / width, index % width SORT_ARGUMENTS);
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
        position_at(first_line + line, shared.positions[k] - line_start SORT_ARGUMENTS);
    put(first_line + line, k - line_start, shared.keys[k], from SORT_ARGUMENTS);
  }
}
)cl"
