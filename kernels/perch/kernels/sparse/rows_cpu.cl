R"cl(
// Compressed rows times a vector on a CPU. A work-item takes a run of tiles, row by row.

#define TERM(k) TIMES(ENTRY(k), DENSE(columns[k]))
#define SUM_OF_TERMS(from, to) sum_of_terms(from, to, columns, dense, dense_at BODY_ARGUMENTS)

INLINE number sum_of_terms(ulong k, ulong end, global const index* columns,
                           global const number* dense, window dense_at BODY_PARAMETERS) {
  number total = (number)(0);
  ROLLED for (; k + 4 <= end; k += 4) {
    total += (TERM(k) + TERM(k + 1)) + (TERM(k + 2) + TERM(k + 3));
  }
  ROLLED for (; k < end; ++k) { total += TERM(k); }
  return total;
}

KERNEL sparse_rows(ulong count, ulong pieces, global number* scratch FACTORS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();

  FOR_OWN_TILES(position) {
    const tile own = tile_at(tiles, position);
    ulong k = own.first;
    for (ulong n = 0; n < max(own.rows, 1u); ++n) {
      const ulong end = min(starts[own.row + n + 1], own.end);
      number total;
      ADD_UP_ROW(total, SUM_OF_TERMS, k, end, PLAIN_TERMS)
      k = end;
      STORE_ROW(total, own, position, n)
    }
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces : 0 RESULT_ARGUMENTS);
}
)cl"
