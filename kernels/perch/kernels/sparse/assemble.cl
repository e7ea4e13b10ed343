R"cl(
// Patterns from coordinates in any order. A key has its row above the `bits` of its column. Once
// the keys are sorted, each run of equal ones is an entry.

#define KEYS global const ulong*

// The keys of a pattern's entries, once those are moved by two offsets and gathered into blocks.
kernel void key_entries(TILED, ulong first_row, ulong first_column, ulong block, ulong bits,
                        ulong first_key, global ulong* keys) {
  FOR_ENTRIES(k, i) {
    keys[first_key + k] =
        (first_row + i / (uint)block) << bits | (first_column + columns[k] / (uint)block);
  }
}

kernel void mark_runs(ulong count, KEYS keys, global uint* marks) {
  FOR_EACH(k, count) { marks[k] = k == 0 || keys[k] != keys[k - 1]; }
}

// `before` has the running sums of the marks, and `count` is one more than the rows.
kernel void start_rows(ulong count, ulong size, ulong bits, KEYS keys, INDICES before,
                       global uint* starts) {
  FOR_EACH(i, count) {
    uint first = 0;
    for (uint end = size; first < end;) {
      const uint middle = first + (end - first) / 2;
      if (keys[middle] >> bits < i) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    starts[i] = before[first];
  }
}

// `count` is one more than the keys.
kernel void place_runs(ulong count, ulong bits, KEYS keys, INDICES before, global uint* columns,
                       global uint* run_starts) {
  FOR_EACH(k, count) {
    const uint entry = before[k];
    if (k + 1 == count) {
      run_starts[entry] = k;
    } else if (before[k + 1] != entry) {
      run_starts[entry] = k;
      columns[entry] = keys[k] & (((ulong)1 << bits) - 1);
    }
  }
}
)cl"
