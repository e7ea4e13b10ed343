R"cl(
// Compressed rows of square blocks times a vector. The pattern and its tiles count blocks.
//
// The entries lie in BLOCK planes, one for each column of a block. A plane has that column of every
// block in turn. So neighbouring work-items, which take neighbouring rows of blocks, read
// neighbours.

#define BLOCK_ENTRY(place, c) ENTRIES_ONCE((c) * plane + (place))
#define BLOCK_FACTOR(column, c) DENSE((ulong)(column) * BLOCK + (c))

#if ON_CPU

// A work-item takes a run of tiles. A long row is summed in runs, as in ADD_UP_ROW.
KERNEL sparse_blocks(ulong count, ulong pieces, ulong plane,
                     global number* scratch FACTORS RESULT_PARAMETERS) {
  SHARED_SUMS(shared);
  result_values sums = no_sums();

  FOR_OWN_TILES(position) {
    const tile own = tile_at(tiles, position);
    ulong k = own.first;
    for (uint n = 0; n < max(own.rows, 1u); ++n) {
      const ulong end = min(starts[own.row + n + 1], own.end);
      running_sum runs[BLOCK];
      UNROLLED for (uint r = 0; r < BLOCK; ++r) { runs[r].total = runs[r].lost = ZERO; }
      while (k < end) {
        number totals[BLOCK];
        UNROLLED for (uint r = 0; r < BLOCK; ++r) { totals[r] = ZERO; }
        ROLLED for (const ulong stop = min(k + PLAIN_TERMS, end); k < stop; ++k) {
          UNROLLED for (uint c = 0; c < BLOCK; ++c) {
            const number factor = BLOCK_FACTOR(columns[k], c);
            UNROLLED for (uint r = 0; r < BLOCK; ++r) {
              totals[r] += TIMES(BLOCK_ENTRY(k * BLOCK + r, c), factor);
            }
          }
        }
        UNROLLED for (uint r = 0; r < BLOCK; ++r) {
          if (LONG_ROWS) {
            runs[r] = continued(runs[r], totals[r]);
          } else {
            runs[r].total = totals[r];
          }
        }
      }
      UNROLLED for (uint r = 0; r < BLOCK; ++r) {
        STORE_ROW(runs[r].total, own, position, n * BLOCK + r)
      }
    }
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces * BLOCK : 0 RESULT_ARGUMENTS);
}

#else

// A group goes through a tile in rounds. Each work-item multiplies a few rows of blocks in memory
// order. The products meet in local memory, where a work-item for each row adds them up.
#define ROUND_BLOCKS (GROUP * PRODUCTS_EACH / BLOCK)
#define ROWS_EACH ((TILE_ROWS * BLOCK + GROUP - 1) / GROUP)

KERNEL sparse_blocks(ulong count, ulong pieces, ulong plane,
                     global number* scratch FACTORS RESULT_PARAMETERS) {
  local number products[GROUP * PRODUCTS_EACH];
  SHARED_SUMS(shared);
  const uint item = get_local_id(0);
  result_values sums = no_sums();

  for (uint position = get_group_id(0); position < count; position += get_num_groups(0)) {
    const tile own = tile_at(tiles, position);
    const uint rows = max(own.rows, 1u) * BLOCK;

    uint row_first[ROWS_EACH], row_end[ROWS_EACH];
    number totals[ROWS_EACH];
    UNROLLED for (uint n = 0; n < ROWS_EACH; ++n) {
      const uint along = n * GROUP + item;
      row_first[n] = along < rows ? starts[own.row + along / BLOCK] : 0;
      row_end[n] = along < rows ? starts[own.row + along / BLOCK + 1] : 0;
      totals[n] = ZERO;
    }

    ROLLED for (uint first = own.first; first < own.end; first += ROUND_BLOCKS) {
      const uint end = min(first + ROUND_BLOCKS, own.end), size = (end - first) * BLOCK;
      uint column[PRODUCTS_EACH];
      number entry[PRODUCTS_EACH][BLOCK];
      UNROLLED for (uint n = 0; n < PRODUCTS_EACH; ++n) {
        const uint along = min(n * GROUP + item, size - 1);
        column[n] = columns[first + along / BLOCK];
        UNROLLED for (uint c = 0; c < BLOCK; ++c) {
          entry[n][c] = BLOCK_ENTRY(first * BLOCK + along, c);
        }
      }
      UNROLLED for (uint n = 0; n < PRODUCTS_EACH; ++n) {
        number product = ZERO;
        UNROLLED for (uint c = 0; c < BLOCK; ++c) {
          product += TIMES(entry[n][c], BLOCK_FACTOR(column[n], c));
        }
        products[n * GROUP + item] = product;
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      UNROLLED for (uint n = 0; n < ROWS_EACH; ++n) {
        const uint r = (n * GROUP + item) % BLOCK, stop = min(row_end[n], end);
        number total = ZERO;
        for (uint k = max(row_first[n], first); k < stop; ++k) {
          total += products[(k - first) * BLOCK + r];
        }
        totals[n] += total;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }

    UNROLLED for (uint n = 0; n < ROWS_EACH; ++n) {
      if (n * GROUP + item < rows) {
        STORE_ROW(totals[n], own, position, n * GROUP + item)
      }
    }
  }
  deliver_sums(sums, shared, scratch ? scratch + pieces * BLOCK : 0 RESULT_ARGUMENTS);
}

#endif
)cl"
