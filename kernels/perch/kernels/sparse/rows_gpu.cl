R"cl(
// Compressed rows times a vector on a GPU. A group multiplies a tile's entries in memory order,
// whichever rows they belong to, so that loads are coalesced and the work is even. The products
// meet in local memory, where a work-item for each row adds them up.

#define ENTRIES_EACH (TILE_ENTRIES / GROUP)
#define ROWS_EACH ((TILE_ROWS + GROUP - 1) / GROUP)

// In an uneven tile, runs of products are added up first, so a long row takes few steps.
#define RUN 16

// The padding keeps rows whose length is a power of two off each other's memory banks.
#define PRODUCT(k) products[(k) + (k) / RUN]

INLINE number add_up(local const number* products, local const number* runs, uint k, uint end,
                     bool uneven) {
  number total = (number)(0);
  if (uneven) {
    for (; k < end && k % RUN != 0; ++k) {
      total += PRODUCT(k);
    }
    for (; k + RUN <= end; k += RUN) {
      total += runs[k / RUN];
    }
  }
  for (; k < end; ++k) {
    total += PRODUCT(k);
  }
  return total;
}

KERNEL sparse_rows(ulong count, ulong pieces, global number* scratch FACTORS RESULT_PARAMETERS) {
  local number products[TILE_ENTRIES + TILE_ENTRIES / RUN];
  local number runs[TILE_ENTRIES / RUN];
  SHARED_SUMS(shared);
  const uint item = get_local_id(0);
  result_values sums = no_sums();

  for (uint position = get_group_id(0); position < count; position += get_num_groups(0)) {
    const tile own = tile_at(tiles, position);
    const uint size = own.end - own.first, rows = max(own.rows, 1u);

    uint row_first[ROWS_EACH], row_end[ROWS_EACH];
    UNROLLED for (uint n = 0; n < ROWS_EACH; ++n) {
      const index row = own.row + min(n * GROUP + item, rows - 1);
      row_first[n] = own.rows > 1 ? starts[row] - own.first : 0;
      row_end[n] = own.rows > 1 ? starts[row + 1] - own.first : min(size, (uint)TILE_ENTRIES);
    }

    // Only a tile of a single row takes several rounds, so their products may be added.
    ROLLED for (uint done = 0; done < size; done += TILE_ENTRIES) {
      index column[ENTRIES_EACH];
      number entry[ENTRIES_EACH], factor[ENTRIES_EACH];
      UNROLLED for (uint n = 0; n < ENTRIES_EACH; ++n) {
        const index k = own.first + min(done + n * GROUP + item, size - 1);
        column[n] = index_once(columns + k);
        entry[n] = ENTRIES_ONCE(k);
      }
      UNROLLED for (uint n = 0; n < ENTRIES_EACH; ++n) { factor[n] = DENSE(column[n]); }
      UNROLLED for (uint n = 0; n < ENTRIES_EACH; ++n) {
        const uint k = n * GROUP + item;
        if (done == 0) {
          PRODUCT(k) = TIMES(entry[n], factor[n]);
        } else if (done + k < size) {
          PRODUCT(k) += TIMES(entry[n], factor[n]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint run = item; own.uneven && run < TILE_ENTRIES / RUN; run += GROUP) {
      runs[run] = add_up(products, runs, run * RUN, run * RUN + RUN, false);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLLED for (uint n = 0; n < ROWS_EACH; ++n) {
      if (n * GROUP + item < rows) {
        const number total = add_up(products, runs, row_first[n], row_end[n], own.uneven);
        STORE_ROW(total, own, position, n * GROUP + item)
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces : 0 RESULT_ARGUMENTS);
}
)cl"
