R"cl(
// Compressed rows times a vector, as if in twice the precision. The rounding error of every product
// and addition is kept, so a row whose terms cancel is still right to its last digits. Each piece
// of a split row is rounded once.

// As an fma, the product cannot be contracted into the addition that follows.
INLINE running_sum with_product(running_sum so_far, number a, number b) {
  const number term = fma(a, b, (number)(0)), total = so_far.total + term;
  const number lost = fma(a, b, -term) + ROUNDING_ERROR(so_far.total, term, total);
  const running_sum next = {total, so_far.lost + lost};
  return next;
}

INLINE running_sum with_term(running_sum so_far, number entry, number factor) {
#if COMPLEX
  return with_product(with_product(so_far, entry.xx, factor), entry.yy,
                      OF(NUMBER, times_i)(factor));
#else
  return with_product(so_far, entry, factor);
#endif
}

INLINE number rounded_total(local const running_sum* shares, uint count) {
  running_sum all = shares[0];
  for (uint n = 1; n < count; ++n) {
    const number total = all.total + shares[n].total;
    all.lost += shares[n].lost + ROUNDING_ERROR(all.total, shares[n].total, total);
    all.total = total;
  }
  // Beside an infinity, what was lost is NaN.
  return all.lost - all.lost == (number)(0) ? all.total + all.lost : all.total;
}

// A group takes a run of tiles. Each row of a tile has `width` work-items, which take turns along
// it.
KERNEL sparse_rows(ulong count, ulong pieces, global number* scratch FACTORS RESULT_PARAMETERS) {
  local running_sum shares[GROUP > TILE_ROWS ? GROUP : TILE_ROWS];
  SHARED_SUMS(shared);
  result_values sums = no_sums();
  const ulong group = get_group_id(0), groups = get_num_groups(0);

  for (ulong position = count * group / groups; position < count * (group + 1) / groups;
       ++position) {
    const tile own = tile_at(tiles, position);
    const uint rows = max(own.rows, 1u), width = max(GROUP / rows, 1u);

    for (uint share = LOCAL_ID; share < rows * width; share += GROUP) {
      const index row = own.row + share / width;
      const ulong first = max(starts[row], own.first), end = min(starts[row + 1], own.end);
      running_sum sum = {(number)(0), (number)(0)};
      for (ulong k = first + share % width; k < end; k += width) {
        sum = with_term(sum, ENTRY(k), DENSE(columns[k]));
      }
      shares[share] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint n = LOCAL_ID; n < rows; n += GROUP) {
      const number total = rounded_total(shares + n * width, width);
      if (own.rows == 0) {
        scratch[position] = total;
      } else {
        store_and_sum(result_compute(total, 0, own.row + n, 1 RESULT_ARGUMENTS), own.row + n, 1,
                      &sums RESULT_ARGUMENTS);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces : 0 RESULT_ARGUMENTS);
}
)cl"
