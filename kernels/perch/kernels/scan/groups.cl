R"cl(
// How a GPU's groups share running sums, along the rows or DOWNWARDS. A group takes one chunk of a
// band of lines, with WORKERS work-items for each. A worker takes RUN elements at a time.

#define LINES (GROUP / WORKERS)
#define ITEM ((uint)get_local_id(0) % GROUP)  // For PoCL 5, which `LOCAL_ID` does not help here.
#define WORD_STRIDE 1                         // Of their messages.

// Neighbouring work-items take neighbours in memory.
#if DOWNWARDS
#define WORKER (ITEM / LINES)
#define NEXT_WORKER LINES
#define LINE_IN_GROUP (ITEM % LINES)
#define AT(position) position, own.line
#else
#define WORKER (ITEM % WORKERS)
#define NEXT_WORKER 1
#define LINE_IN_GROUP (ITEM / WORKERS)
#define AT(position) own.line, position
#endif

typedef struct {
  ulong line, start, end;
  ulong own_end;  // Which is `start` for a line that does not exist.
  uint number;    // Of the chunk.
} share;

INLINE share share_of(uint band, uint number, ulong lines, ulong length, ulong chunk) {
  const ulong line = (ulong)band * LINES + LINE_IN_GROUP;
  const ulong start = number * chunk, end = min(start + chunk, length);
  const share own = {line, start, end, line < lines ? end : start, number};
  return own;
}

INLINE BODY value_at(share own, ulong position BODY_PARAMETERS) {
  return position < own.own_end ? body_compute(AT(position), 1 BODY_ARGUMENTS).value[0] : ZERO;
}

// Gives a table of each work-item's sum of `own` over itself and the `earlier` workers before it.
// The two halves of `sums` take turns, which spares each round a second barrier.
INLINE local const BODY* running_sums(local BODY* sums, BODY own, uint earlier) {
  uint in_use = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[ITEM] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint reach = 1; reach < WORKERS; reach *= 4) {
    UNROLLED for (uint back = reach; back < 4 * reach && back < WORKERS; back += reach) {
      own += earlier >= back ? sums[in_use + ITEM - back * NEXT_WORKER] : ZERO;
    }
    in_use = GROUP - in_use;
    sums[in_use + ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return sums + in_use;
}

// The sum of `own` over the line's workers before this one. `total` gets the sum over them all.
INLINE BODY sum_before(local BODY* sums, BODY own, BODY* total) {
#if WORKERS == 1
  *total = own;
  return ZERO;
#else
  local const BODY* const table = running_sums(sums, own, WORKER);
  *total = table[ITEM + (WORKERS - 1 - WORKER) * NEXT_WORKER];
  return WORKER > 0 ? table[ITEM - NEXT_WORKER] : ZERO;
#endif
}

// For kernels that hold their runs in local memory. More loads in flight would take the registers
// of other groups.
#define AT_ONCE (RUN / 2)
)cl"
