R"cl(
// Between compressed rows and blocks of `size` by `size`, whose values lie as `blocks.cl` says.

#define VALUE_AT(block, r, c) (((c) * (uint)blocks + (block)) * n + (r))

// Tells each value of the blocks which entry of some compressed rows it is, or else NONE.
kernel void find_block_entries(TILED, ulong size, ulong blocks, INDICES row_starts,
                               INDICES row_columns, global uint* origins) {
  const uint n = size;
  FOR_ENTRIES(k, i) {
    for (uint r = 0; r < n; ++r) {
      const uint end = row_starts[i * n + r + 1];
      uint next = first_not_below(row_columns, row_starts[i * n + r], end, columns[k] * n);
      for (uint c = 0; c < n; ++c) {
        const bool is_stored = next < end && row_columns[next] == columns[k] * n + c;
        origins[VALUE_AT(k, r, c)] = is_stored ? next++ : NONE;
      }
    }
  }
}

// The starts of the compressed rows of all the blocks' values. `count` is one more than the rows.
kernel void start_block_rows(ulong count, ulong size, INDICES block_starts, global uint* starts) {
  const uint n = size;
  FOR_EACH(i, count) {
    const uint first = block_starts[i / n], r = i % n;
    starts[i] = (first * n + (r == 0 ? 0 : r * (block_starts[i / n + 1] - first))) * n;
  }
}

kernel void list_block_entries(TILED, ulong size, ulong blocks, INDICES block_starts,
                               INDICES block_columns, global uint* new_columns,
                               global uint* origins) {
  const uint n = size;
  FOR_ENTRIES(k, i) {
    const uint along = k - starts[i], block = block_starts[i / n] + along / n;
    new_columns[k] = block_columns[block] * n + along % n;
    origins[k] = VALUE_AT(block, i % n, along % n);
  }
}
)cl"
