R"cl(
// The rows of a sparse product that have too many terms for one group. Their terms are listed, and
// assembled as triplets are. Wide row r is row `order[first + r]` of the product.

// Gives each term its key or, with `origins`, gives the sorted terms their entries of a and b.
kernel void list_terms(ulong count, INDICES origins, ulong wide_rows, INDICES term_starts,
                       ulong first, INDICES order, INDICES terms_before, INDICES a_starts,
                       INDICES a_columns, INDICES b_starts, INDICES b_columns, ulong bits,
                       global ulong* keys, global uint* in_a, global uint* in_b) {
  FOR_EACH(n, count) {
    const uint term = origins ? origins[n] : n, r = run_holding(term_starts, wide_rows, term);
    const uint i = order[first + r], along = term - term_starts[r];
    uint a = a_starts[i];
    const uint base = terms_before[a];
    for (uint end = a_starts[i + 1]; end - a > 1;) {
      const uint middle = a + (end - a) / 2;
      if (terms_before[middle] - base <= along) {
        a = middle;
      } else {
        end = middle;
      }
    }
    const uint b = b_starts[a_columns[a]] + along - (terms_before[a] - base);
    if (origins) {
      in_a[n] = a;
      in_b[n] = b;
    } else {
      keys[n] = (ulong)r << bits | b_columns[b];
    }
  }
}

kernel void size_wide_rows(ulong wide_rows, ulong first, INDICES order, INDICES wide_starts,
                           global uint* sizes) {
  FOR_EACH(r, wide_rows) { sizes[order[first + r]] = wide_starts[r + 1] - wide_starts[r]; }
}

// `places` gets the position of each of their entries in the product.
kernel void place_wide_rows(TILED, ulong first, INDICES order, INDICES new_starts,
                            global uint* new_columns, global uint* places) {
  FOR_ENTRIES(k, r) {
    places[k] = new_starts[order[first + r]] + (k - starts[r]);
    new_columns[places[k]] = columns[k];
  }
}
)cl"
