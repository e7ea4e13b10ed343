R"cl(
// Unions and parts of patterns. Entries are first marked with 1 or 0. The running sums of the
// marks, `before`, then say where each marked entry goes. Both arrays have one more element than
// there are entries.

#define OTHER INDICES other_starts, INDICES other_columns

// Marks the entries that the other pattern has too or, if `shared` is 0, those that it lacks.
kernel void mark_shared(TILED, OTHER, ulong shared, global uint* marks) {
  FOR_ENTRIES(k, i) {
    marks[k] = (position_in_row(other_starts, other_columns, i, columns[k]) != NONE) == shared;
  }
}

// Marks the entries on the diagonals from `lowest` to `highest`, in `count` columns from `first`
// on.
kernel void mark_band(TILED, long lowest, long highest, ulong first, ulong stride, ulong count,
                      global uint* marks) {
  FOR_ENTRIES(k, i) {
    const long diagonal = (long)columns[k] - (long)i;
    const uint along = columns[k] - (uint)first;
    marks[k] = diagonal >= lowest && diagonal <= highest && columns[k] >= first &&
               along % (uint)stride == 0 && along / (uint)stride < count;
  }
}

// The row starts of the marked entries, together with those of `others`, if there are any. Without
// `starts`, here and below, the entries are all the elements of a matrix with `cols` columns.
kernel void start_marked(ulong count, ulong cols, INDICES starts, INDICES before, INDICES others,
                         global uint* new_starts) {
  FOR_EACH(i, count) {
    new_starts[i] = before[starts ? starts[i] : i * cols] + (others ? others[i] : 0);
  }
}

// The marked entries alone. Their columns are counted from `first`, in steps of `stride`.
kernel void keep_marked(ulong count, ulong cols, INDICES columns, INDICES before, ulong first,
                        ulong stride, global uint* new_columns, global uint* origins) {
  FOR_EACH(k, count) {
    const uint to = before[k];
    if (before[k + 1] != to) {
      new_columns[to] = columns ? (columns[k] - (uint)first) / (uint)stride : (uint)k % (uint)cols;
      origins[to] = k;
    }
  }
}

// Where the other pattern has each entry, or else NONE.
kernel void locate_entries(TILED, OTHER, global uint* found) {
  FOR_ENTRIES(k, i) { found[k] = position_in_row(other_starts, other_columns, i, columns[k]); }
}

// Puts one operand's entries into a union: all those of the first, or the marked ones of the
// second. Each gets its position in both operands.
kernel void place_in_union(TILED, OTHER, INDICES before, ulong is_first, global uint* new_columns,
                           global uint* in_own, global uint* in_other) {
  FOR_ENTRIES(k, i) {
    if (is_first || before[k + 1] != before[k]) {
      const uint column = columns[k], end = other_starts[i + 1];
      const uint beside = first_not_below(other_columns, other_starts[i], end, column);
      const uint to = is_first ? k + before[beside] : beside + before[k];
      new_columns[to] = column;
      in_own[to] = k;
      in_other[to] = beside < end && other_columns[beside] == column ? beside : NONE;
    }
  }
}
)cl"
