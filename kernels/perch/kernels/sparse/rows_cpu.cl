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
  const ulong group = get_group_id(0), groups = get_num_groups(0);

  for (ulong position = count * group / groups; position < count * (group + 1) / groups;
       ++position) {
    const tile own = tile_at(tiles, position);
    ulong k = own.first;
    for (ulong row = own.row; row < own.row + max(own.rows, 1u); ++row) {
      const ulong end = min(starts[row + 1], own.end);
      number total;
      ADD_UP_ROW(total, SUM_OF_TERMS, k, end, PLAIN_TERMS)
      k = end;

      if (own.rows == 0) {
        scratch[position] = total;
      } else {
        store_and_sum(result_compute(total, 0, row, 1 RESULT_ARGUMENTS), row, 1,
                      &sums RESULT_ARGUMENTS);
      }
    }
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces : 0 RESULT_ARGUMENTS);
}
)cl"
