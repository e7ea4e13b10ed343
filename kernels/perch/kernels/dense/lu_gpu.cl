R"cl(
// The panel of an LU factorization, with a row in the registers of each work-item.
//
// Rows stay where they are until the end, and only their `position`s are exchanged. The columns
// move up a register at each step, and the multiplier comes in last, so the loop needs no
// unrolling. Several groups must be able to wait for each other.

#define NO_POSITION 0xffffff

// The best row of each warp, or of some of the groups.
typedef struct {
  number rows[ROW_WARPS][LEAF];
  int positions[ROW_WARPS];
} shortlist;

INLINE candidate candidate_of(number value, int position) {
  const candidate none = NO_CANDIDATE;
  return position == NO_POSITION ? none : candidate_at(value, position);
}

// Every warp picks the same. The result's `row` is the position times ROW_WARPS, plus the entry.
INLINE candidate best_of_list(local const shortlist* list, local candidate* spare) {
  const int entry = ITEM % ROW_WARPS;
  candidate own = candidate_of(list->rows[entry][0], list->positions[entry]);
  own.row = list->positions[entry] * ROW_WARPS + entry;
  return best_of_warp(own, spare);
}

#if NVIDIA

// Groups send each other their best rows. A header has the row's position, and then a tag.
#define TAGS 256

// Each warp waits for some of the groups, and lists the best of them.
INLINE void receive_rows(global ulong* mailboxes_data, uint tag, local shortlist* list) {
  number best = ZERO;
  int best_position = NO_POSITION;
  ROLLED FOR_EVERY(ROW_WARPS, group, ITEM / WARP, GROUPS) {
    uint header;
    const number received = receive(MAILBOX(tag, group, GROUPS), tag, TAGS - 1, &header);
    const int position = header / TAGS;
    if (group < ROW_WARPS || better(candidate_of(of_lane(received, 0, 0), position),
                                    candidate_of(of_lane(best, 0, 0), best_position))
                                     .row == position) {
      best = received;
      best_position = position;
    }
  }
  list->rows[ITEM / WARP][ITEM % WARP] = best;
  list->positions[ITEM / WARP] = best_position;
}

#endif

// `exchanges` gets the row, counted from the panel's first, that was exchanged with each.
// `steps_before` counts the steps that have used the `mailboxes`.
KERNEL_OF(ROW_GROUP)
lu_panel_by_rows(ulong rows, ulong cols, ulong pivoting, ulong steps_before,
                 ARRAY(ulong, mailboxes), MATRIX(a), ARRAY(uint, exchanges)) {
  local union {
    number pieces[ALL_PIECES];
    shortlist lists[2];
  } shared __attribute__((aligned(16)));
  local int destinations[ROW_GROUP];
  local candidate spare[NVIDIA ? 1 : ROW_GROUP];
  const int top = get_group_id(0) * ROW_GROUP, height = min((int)rows - top, ROW_GROUP);

  number x[LEAF];
  LOAD_LINES(x, shared.pieces, AT(a, top + line, k), line < height && k < cols)

  int position = top + ITEM;
  const bool has_row = ITEM < height;
  ROLLED for (int j = 0; j < cols; ++j) {
    local shortlist* list = shared.lists + (GROUPS > 1 ? 0 : j % 2);
    const bool is_eligible = has_row && (pivoting ? position >= j : position == j);
    const candidate of_warp =
        best_of_warp(candidate_of(x[0], is_eligible ? position : NO_POSITION), spare);
    if (of_warp.row == position) {
      FOR_LINE(k) { list->rows[ITEM / WARP][k] = x[k]; }
    }
    SYNC_WARP;
    if (ITEM % WARP >= LEAF - j) {
      list->rows[ITEM / WARP][ITEM % WARP] = ZERO;  // The multipliers change no other row.
    }
    if (ITEM % WARP == 0) {
      list->positions[ITEM / WARP] = min(of_warp.row, NO_POSITION);
    }
    SYNC;
#if NVIDIA
    if (GROUPS > 1) {
      const uint tag = (steps_before + j + 1) % TAGS;
      if (ITEM < WARP) {
        const int own = best_of_list(list, spare).row;
        send(MAILBOX(tag, get_group_id(0), GROUPS), (uint)(own / ROW_WARPS) * TAGS + tag,
             list->rows[own % ROW_WARPS][ITEM]);
      }
      receive_rows(mailboxes_data, tag, ++list);
      SYNC;
    }
#endif
    const int chosen = best_of_list(list, spare).row, pivot_position = chosen / ROW_WARPS;
    local const number* const pivot_row = list->rows[chosen % ROW_WARPS];
    if (get_global_id(0) == 0) {
      AT(exchanges, j, 0) = pivot_position;
    }
    position = position == pivot_position ? j : position == j ? pivot_position : position;

    if (has_row) {
      const bool is_below = position > j;
      const number last =
          is_below && rough_size(pivot_row[0]) != 0 ? over(x[0], pivot_row[0]) : x[0];
      const number multiplier = is_below ? last : ZERO;
      UNROLLED for (int k = 1; k < LEAF; ++k) { x[k - 1] = x[k] - times(multiplier, pivot_row[k]); }
      x[LEAF - 1] = last;
    }
  }

  destinations[ITEM] = position;
  const int unused = LEAF - cols;
  STORE_LINES(x, shared.pieces, AT(a, destinations[line], k - unused), line < height && k >= unused)
}
)cl"
