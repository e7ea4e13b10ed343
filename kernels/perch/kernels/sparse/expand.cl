R"cl(
// Patterns whose entries each follow from their own place: chosen rows, diagonals, and Kronecker
// products.

// Row n of the result is row `chosen[n]` or, without those, one of a slice.
#define CHOICE INDICES chosen, ulong first, ulong stride, INDICES old_starts
#define CHOSEN(n) (chosen ? chosen[n] : first + (n) * stride)

kernel void measure_rows(ulong count, CHOICE, global uint* lengths) {
  FOR_EACH(n, count) { lengths[n] = old_starts[CHOSEN(n) + 1] - old_starts[CHOSEN(n)]; }
}

kernel void copy_rows(TILED, CHOICE, INDICES old_columns, global uint* new_columns,
                      global uint* origins) {
  FOR_ENTRIES(k, n) {
    const uint origin = old_starts[CHOSEN(n)] + (k - starts[n]);
    new_columns[k] = old_columns[origin];
    origins[k] = origin;
  }
}

// `count` is one more than the rows.
kernel void lay_diagonal(ulong count, ulong first_row, ulong first_column, ulong length,
                         global uint* starts, global uint* columns) {
  FOR_EACH(i, count) {
    starts[i] = clamp(i, first_row, first_row + length) - first_row;
    if (i < length) {
      columns[i] = first_column + i;
    }
  }
}

#define FACTORS ulong b_rows, ulong b_cols, INDICES a_starts, INDICES b_starts

kernel void start_kronecker(ulong count, FACTORS, global uint* starts) {
  FOR_EACH(i, count) {
    const uint a_row = i / b_rows, b_row = i % b_rows;
    const uint a_length = b_row == 0 ? 0 : a_starts[a_row + 1] - a_starts[a_row];
    starts[i] = a_starts[a_row] * b_starts[b_rows] + a_length * b_starts[b_row];
  }
}

kernel void fill_kronecker(TILED, FACTORS, INDICES a_columns, INDICES b_columns,
                           global uint* new_columns, global uint* in_a, global uint* in_b) {
  FOR_ENTRIES(k, i) {
    const uint a_row = i / (uint)b_rows, b_row = i % (uint)b_rows;
    const uint b_length = b_starts[b_row + 1] - b_starts[b_row], along = k - starts[i];
    const uint a = a_starts[a_row] + along / b_length, b = b_starts[b_row] + along % b_length;
    new_columns[k] = a_columns[a] * (uint)b_cols + b_columns[b];
    in_a[k] = a;
    in_b[k] = b;
  }
}
)cl"
