R"cl(
// Finds the `wanted` first keys of each tile in order, where those are at most half a group.
//
// The tile stays in registers. Any `wanted` of its keys bound those that are sought, and the first
// keys of several classes bound them closely. The few keys within the bound are then ranked. If
// they are too many, some of them give a closer bound.

#define TILE (GROUP * ITEMS)

// The index tells equal keys apart.
typedef struct {
  ordinal order;
  uint index;
} candidate;

INLINE bool precedes(candidate a, candidate b) {
  return (a.order < b.order) | ((a.order == b.order) & (a.index < b.index));
}

INLINE uint rank_among(local const candidate* found, uint count, candidate own) {
  uint rank = 0;
  for (uint other = 0; other < count; ++other) {
    rank += precedes(found[other], own);
  }
  return rank;
}

KERNEL keep_first(ulong wanted, ulong classes SORT_PARAMETERS) {
  local candidate found[GROUP], shared_bound;
  local uint within_bound;
  const uint item = get_local_id(0);
  const chunk tile = own_chunk(TILE, lines, length);
  const uint size = tile.end - tile.first;

  key bits[ITEMS];
  if (keys) {
    UNROLLED for (uint n = 0; n < ITEMS; ++n) {
      bits[n] = keys[tile.line * length + tile.first + min(n * GROUP + item, size - 1)];
    }
  } else {
    UNROLLED for (uint n = 0; n < ITEMS; ++n) {
      bits[n] =
          computed_key(tile.line, tile.first + min(n * GROUP + item, size - 1) SORT_ARGUMENTS);
    }
  }
  ordinal orders[ITEMS];
  candidate best = {LAST_ORDINAL, item};
  UNROLLED for (uint n = 0; n < ITEMS; ++n) {
    orders[n] = n * GROUP + item < size ? ordinal_of(bits[n], flip) : LAST_ORDINAL;
    best.index = orders[n] < best.order ? n * GROUP + item : best.index;
    best.order = min(orders[n], best.order);
  }
  found[item] = best;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < classes) {
    for (uint other = item + classes; other < GROUP; other += classes) {
      if (precedes(found[other], best)) {
        best = found[other];
      }
    }
    found[item] = best;
  }

  uint count = classes;
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    count = min(count, (uint)GROUP);
    if (item < count && rank_among(found, count, found[item]) == wanted - 1) {
      shared_bound = found[item];
      within_bound = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const candidate bound = shared_bound;
    UNROLLED for (uint n = 0; n < ITEMS; ++n) {
      const candidate own = {orders[n], n * GROUP + item};
      if (own.order <= bound.order && !precedes(bound, own)) {
        const uint free = atomic_inc(&within_bound);
        if (free < GROUP) {
          found[free] = own;
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    count = within_bound;
  } while (count > GROUP);

  if (item < count && found[item].index < size) {
    const uint rank = rank_among(found, count, found[item]);
    const ulong k = tile.first + found[item].index;
    if (rank < wanted) {
      put(tile.line, tile.number * wanted + rank, key_at(tile.line, k SORT_ARGUMENTS),
          position_at(tile.line, k SORT_ARGUMENTS) SORT_ARGUMENTS);
    }
  }
}
)cl"
