R"cl(
// Compressed rows times a vector, as if in twice the precision. The rounding error of every product
// and addition is kept, so a row whose terms cancel is still right to its last digits. Each piece
// of a split row is rounded once.

// As an fma, the product cannot be contracted into the addition that follows.
INLINE running_sum with_product(running_sum so_far, number a, number b) {
  const number term = fma(a, b, (number)(0));
  return joined(so_far, term, fma(a, b, -term));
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
    all = joined(all, shares[n].total, shares[n].lost);
  }
  return rounded_sum(all);
}

// A group takes a run of tiles. Each row of a tile has `width` work-items, which take turns along
// it.
KERNEL sparse_rows(ulong count, ulong pieces, global number* scratch FACTORS RESULT_PARAMETERS) {
  local running_sum shares[GROUP > TILE_ROWS ? GROUP : TILE_ROWS];
  SHARED_SUMS(shared);
  result_values sums = no_sums();

  FOR_OWN_TILES(position) {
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
      STORE_ROW(total, own, position, n)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces : 0 RESULT_ARGUMENTS);
}
)cl"
