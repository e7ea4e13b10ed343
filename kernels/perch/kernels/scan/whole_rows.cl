R"cl(
// Running sums along short rows on a GPU. A group holds a `band` of whole rows in local memory, and
// reads and writes them in memory order. Each work-item adds up RUN neighbours, whichever rows they
// belong to, so one program serves every length.

// The padding keeps the runs off each other's banks.
#define HELD(n) held[(n) + (n) / RUN]

// The row and the column of a band's element n.
INLINE uint2 place_of(uint n, uint length) { return (uint2)(n / length, n % length); }

INLINE uint2 moved(uint2 place, uint2 step, uint length) {
  place += step;
  return place.y >= length ? (uint2)(place.x + 1, place.y - length) : place;
}

KERNEL scan_whole_rows(ulong lines, ulong length, ulong band BODY_PARAMETERS RESULT_PARAMETERS) {
  local BODY held[GROUP * (RUN + 1)], sums[2 * GROUP];
  const ulong top = get_group_id(0) * band;
  const uint count = min(band, lines - top) * length;
  const uint2 step = place_of(GROUP, length);

  uint2 at = place_of(ITEM, length);
  ROLLED for (uint first = ITEM; first < GROUP * RUN; first += GROUP * AT_ONCE) {
    BODY loaded[AT_ONCE];
    UNROLLED for (uint n = 0; n < AT_ONCE; ++n, at = moved(at, step, length)) {
      loaded[n] = first + n * GROUP < count
                      ? body_compute(top + at.x, at.y, 1 BODY_ARGUMENTS).value[0]
                      : ZERO;
    }
    UNROLLED for (uint n = 0; n < AT_ONCE; ++n) { HELD(first + n * GROUP) = loaded[n]; }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A run hands on what it has of the row in which it ends.
  local BODY* const run = &HELD(ITEM * RUN);
  const uint last = ITEM * RUN + RUN - 1, last_column = place_of(last, length).y;
  BODY running = ZERO;
  UNROLLED for (uint n = 0; n < RUN; ++n) { running += n + last_column >= RUN - 1 ? run[n] : ZERO; }
  local const BODY* const table = running_sums(sums, running, ITEM - (last - last_column) / RUN);

  uint column = place_of(ITEM * RUN, length).y;
  running = column > 0 ? table[ITEM - 1] : ZERO;
  UNROLLED for (uint n = 0; n < RUN; ++n) {
    const BODY next = running + run[n];
    run[n] = EXCLUSIVE ? running : next;
    const bool ends_row = ++column == (uint)length;
    running = ends_row ? ZERO : next;
    column = ends_row ? 0 : column;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  at = place_of(ITEM, length);
  _Pragma("unroll 4") for (uint n = ITEM; n < count; n += GROUP, at = moved(at, step, length)) {
    result_store(result_compute(HELD(n), top + at.x, at.y, 1 RESULT_ARGUMENTS), top + at.x, at.y,
                 1 RESULT_ARGUMENTS);
  }
}
)cl"
