R"cl(
// The panel of an LU factorization, with a row in the registers of each work-item.
//
// Rows stay where they are until the end, and only their `position`s are exchanged. The columns
// move up a register at each step, and the multiplier comes in last. Several groups must be able to
// wait for each other.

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
INLINE void receive_rows(global ulong* mailboxes_data, uint tag, int groups,
                         local shortlist* list) {
  number best = ZERO;
  int best_position = NO_POSITION;
  ROLLED FOR_EVERY(ROW_WARPS, group, ITEM / WARP, groups) {
    uint header;
    const number received = receive_with(MAILBOX(tag, group, groups), tag, TAGS - 1, &header);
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

// Eliminates `cols` columns, together with the first `groups`. Gives the row's last position.
INLINE int eliminate_rows(number* x, int position, bool has_row, int cols, bool pivoting,
                          int groups, ulong steps_before, global ulong* mailboxes_data,
                          ARRAY(uint, exchanges), local shortlist* lists, local candidate* spare) {
  ROLLED for (int j = 0; j < cols; ++j) {
    local shortlist* list = lists + (groups > 1 ? 0 : j % 2);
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
    if (groups > 1) {
      const uint tag = (steps_before + j + 1) % TAGS;
      if (ITEM < WARP) {
        const int own = best_of_list(list, spare).row;
        send(MAILBOX(tag, get_group_id(0), groups), (uint)(own / ROW_WARPS) * TAGS + tag,
             list->rows[own % ROW_WARPS][ITEM]);
      }
      receive_rows(mailboxes_data, tag, groups, ++list);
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
      move_up(x, is_below ? last : ZERO, pivot_row);
      x[LEAF - 1] = last;
    }
  }
  return position;
}

// What a group keeps of the panel before, whose exchanges and update it makes in its own columns.
// Where local memory is too small for that, no launch asks for it.
#define EARLIER_ROWS (NVIDIA || sizeof(number) <= 8 ? LEAF : 1)

typedef struct {
  number u[EARLIER_ROWS][LEAF];  // The rows that it finishes.
  int exchanges[LEAF];
} earlier_panel;

// Solves for `count` rows of U with a triangle that has each column from its diagonal down.
INLINE void finish_earlier_rows(number* x, int count, local earlier_panel* earlier,
                                local const number (*below)[LEAF]) {
  if (ITEM < count) {
    FOR_LINE(i) { x[i] = earlier->u[i % EARLIER_ROWS][ITEM]; }
    ROLLED for (int k = 0; k < count; ++k) {
      earlier->u[k][ITEM] = x[0];
      move_up(x, x[0], below[k]);
    }
  }
}

// `a` is row-major, with `cols` columns, and the panel has `rows` rows from column `left` on. Its
// `groups` come first. `exchanges` gets the row, counted from the panel's first, that was exchanged
// with each, and `steps_before` counts the steps that have used the `mailboxes`.
//
// To look ahead, `a` and `exchanges` start with the `before` rows of an earlier panel, which has
// not been applied yet. The panel's groups apply it to their own rows. Beside them, a further group
// takes each other stripe of LEAF columns.
KERNEL_OF(ROW_GROUP)
lu_panel_by_rows(ulong rows, ulong cols, ulong left, ulong before, ulong groups, ulong pivoting,
                 ulong steps_before, ARRAY(ulong, mailboxes), MATRIX(a), ARRAY(uint, exchanges)) {
  local union {
    number pieces[ALL_PIECES], below[EARLIER_ROWS][LEAF];
    shortlist lists[2];
  } shared __attribute__((aligned(16)));
  local earlier_panel earlier __attribute__((aligned(16)));
  local int places[ROW_GROUP];  // From which rows come, and then to which they go.
  local candidate spare[NVIDIA ? 1 : ROW_GROUP];

  const bool in_panel = get_group_id(0) < groups;
  const int other = (get_group_id(0) - groups) * LEAF;
  const int column = in_panel ? left : other < left - before ? other : other + 2 * LEAF;
  const int width = min((int)cols - column, LEAF), depth = ONLY_IF(column >= left, before);
  const int share = ((int)rows - 1) / (int)groups + 1;
  const int first_row = ONLY_IF(in_panel, get_group_id(0) * share);
  const int end_row = in_panel ? min(first_row + share, (int)rows) : rows;
  global number* const stripe = &AT(a, 0, column);
  global const number* const multipliers = &AT(a, 0, left - before);
#define IN_ROW(of, i, k) (of)[(i) * a_at.down + (k)]
#define FOR_EARLIER(n, count) ROLLED FOR_EVERY(ROW_GROUP, n, ITEM, (count) * LEAF)

  if (ITEM < before) {
    earlier.exchanges[ITEM] = AT(exchanges, ITEM, 0);
  }
  FOR_EARLIER(n, depth) {
    const int i = n / LEAF, k = n % LEAF;
    shared.below[k][(i - k + LEAF) % LEAF] = i > k ? IN_ROW(multipliers, i, k) : ZERO;
  }
  SYNC;
  FOR_EARLIER(n, before) {
    const int i = n / LEAF, k = n % LEAF;
    earlier.u[i][k] = k < width ? IN_ROW(stripe, origin_of(i, before, earlier.exchanges), k) : ZERO;
  }
  SYNC;
  number x[LEAF];
  finish_earlier_rows(x, depth, &earlier, shared.below);

  ROLLED for (int top = first_row; top < end_row; top += ROW_GROUP) {
    const int height = min(end_row - top, ROW_GROUP), own = before + top + ITEM;
    const int origin = origin_of(own, ONLY_IF(ITEM < height, before), earlier.exchanges);
    const bool changes = ITEM < height && (column >= left || origin != own);
    SYNC;
    places[ITEM] = changes ? origin : -1;
    SYNC;
    LOAD_LINES(x, shared.pieces, IN_ROW(stripe, places[line], k), places[line] >= 0 && k < width)

    ROLLED for (int first = 0; first < depth; first += PIECE) {
      FOR_PIECE(n) {
        const int i = before + top + min(PIECE_LINE(n), height - 1);
        IN_PIECE(shared.pieces, PIECE_LINE(n), ITEM % PIECE) =
            IN_ROW(multipliers, i, first + ITEM % PIECE);
      }
      SYNC;
      ROLLED for (int n = 0; n < ONLY_IF(changes, PIECE); ++n) {
        const number multiplier = IN_PIECE(shared.pieces, ITEM, n);
        FOR_LINE(k) { x[k] -= times(multiplier, earlier.u[first + n][k]); }
      }
      SYNC;
    }

    const window own_exchanges = {exchanges_at.offset + before, 1, 1};
    const int position = eliminate_rows(x, top + ITEM, changes, ONLY_IF(in_panel, width), pivoting,
                                        groups, steps_before, mailboxes_data, exchanges_data,
                                        own_exchanges, shared.lists, spare);
    places[ITEM] = changes ? before + position : -1;
    const int unused = ONLY_IF(in_panel, LEAF - width);
    STORE_LINES(x, shared.pieces, IN_ROW(stripe, places[line], k - unused),
                places[line] >= 0 && k >= unused && k - unused < width)
  }

  // By now every group has read what these overwrite.
  FOR_EARLIER(n, ONLY_IF(first_row == 0, before)) {
    if (n % LEAF < width) {
      IN_ROW(stripe, n / LEAF, n % LEAF) = earlier.u[n / LEAF][n % LEAF];
    }
  }
}
)cl"
