R"cl(
// The panel of an LU factorization, with a row in the registers of each work-item.
//
// Rows stay where they are until the end, and only their `position`s are exchanged. The columns
// move up a register at each step, and the multiplier comes in last, so the loop needs no
// unrolling. Several groups must be able to wait for each other.

#define ROW_WARPS (ROW_GROUP / WARP)
#define NO_POSITION 0xffffff

// Rows pass through local memory, so many columns at a time, to be read and written along memory.
#define PIECE (64 / (int)sizeof(number))
#define FOR_PIECE(n) UNROLLED for (int n = 0; n < PIECE; ++n)
#define PIECE_ROW(n) (ITEM / PIECE + (n) * (ROW_GROUP / PIECE))
#define IN_PIECE(row, k) pieces[(row) * (PIECE + 1) + (k)]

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

// Groups tell each other their best rows in words of 64 bits. Each has 32 bits of a row, its
// position, and a tag that differs from that of the word before it, so no fence is needed.
#define WORDS ((int)sizeof(number) / 4)
#define MESSAGE(group) (mailboxes + (tag % 2 * GROUPS + (group)) * WORDS * LEAF + ITEM % WARP)

typedef union {
  number whole;
  uint words[WORDS];
} in_words;

INLINE void send_row(global volatile ulong* mailboxes, uint tag, number element, int position) {
  const in_words sent = {element};
  UNROLLED for (int n = 0; n < WORDS; ++n) {
    MESSAGE(get_group_id(0))[n * LEAF] = upsample((uint)position << 8 | tag, sent.words[n]);
  }
}

// Each warp waits for some of the groups, and lists the best of them.
INLINE void receive_rows(global volatile ulong* mailboxes, uint tag, local shortlist* list) {
  number best = ZERO;
  int best_position = NO_POSITION;
  ROLLED FOR_EVERY(ROW_WARPS, group, ITEM / WARP, GROUPS) {
    in_words received;
    uint header;
    for (bool is_stale = true; is_stale;) {
      is_stale = false;
      UNROLLED for (int n = 0; n < WORDS; ++n) {
        const ulong word = MESSAGE(group)[n * LEAF];
        header = word >> 32;
        received.words[n] = word;
        is_stale |= header % 256 != tag;
      }
    }
    const int position = header >> 8;
    if (group < ROW_WARPS || better(candidate_of(of_lane(received.whole, 0, 0), position),
                                    candidate_of(of_lane(best, 0, 0), best_position))
                                     .row == position) {
      best = received.whole;
      best_position = position;
    }
  }
  list->rows[ITEM / WARP][ITEM % WARP] = best;
  list->positions[ITEM / WARP] = best_position;
}

#endif

// `exchanges` gets the row, counted from the panel's first, that was exchanged with each.
// `mailboxes` must start as zeros. Its first two words are the other kernel's, and `steps_before`
// counts the steps that have used them.
KERNEL_OF(ROW_GROUP)
lu_panel_by_rows(ulong rows, ulong cols, ulong pivoting, ulong steps_before,
                 ARRAY(ulong, mailboxes), MATRIX(a), ARRAY(uint, exchanges)) {
  local union {
    number pieces[ROW_GROUP * (PIECE + 1)];
    shortlist lists[2];
  } shared __attribute__((aligned(16)));
  local int destinations[ROW_GROUP];
  local candidate spare[NVIDIA ? 1 : ROW_GROUP];
  local number* const pieces = shared.pieces;
  const int top = get_group_id(0) * ROW_GROUP, height = min((int)rows - top, ROW_GROUP);

  number x[LEAF];
  UNROLLED for (int first = 0; first < LEAF; first += PIECE) {
    FOR_PIECE(n) {
      const int k = first + ITEM % PIECE;
      x[first + n] = PIECE_ROW(n) < height && k < cols ? AT(a, top + PIECE_ROW(n), k) : ZERO;
    }
  }
  UNROLLED for (int first = 0; first < LEAF; first += PIECE) {
    FOR_PIECE(n) { IN_PIECE(PIECE_ROW(n), ITEM % PIECE) = x[first + n]; }
    SYNC;
    FOR_PIECE(n) { x[first + n] = IN_PIECE(ITEM, n); }
    SYNC;
  }

  int position = top + ITEM;
  const bool has_row = ITEM < height;
  ROLLED for (int j = 0; j < cols; ++j) {
    local shortlist* list = shared.lists + (GROUPS > 1 ? 0 : j % 2);
    const bool is_eligible = has_row && (pivoting ? position >= j : position == j);
    const candidate of_warp =
        best_of_warp(candidate_of(x[0], is_eligible ? position : NO_POSITION), spare);
    if (of_warp.row == position) {
      UNROLLED for (int k = 0; k < LEAF; ++k) { list->rows[ITEM / WARP][k] = x[k]; }
    }
#if NVIDIA
    asm volatile("bar.warp.sync -1;" ::: "memory");
#else
    SYNC;
#endif
    if (ITEM % WARP >= LEAF - j) {
      list->rows[ITEM / WARP][ITEM % WARP] = ZERO;  // The multipliers change no other row.
    }
    if (ITEM % WARP == 0) {
      list->positions[ITEM / WARP] = min(of_warp.row, NO_POSITION);
    }
    SYNC;
#if NVIDIA
    if (GROUPS > 1) {
      const uint tag = (steps_before + j + 1) % 256;
      if (ITEM < WARP) {
        const int own = best_of_list(list, spare).row;
        send_row(mailboxes_data + 2, tag, list->rows[own % ROW_WARPS][ITEM], own / ROW_WARPS);
      }
      receive_rows(mailboxes_data + 2, tag, ++list);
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

  SYNC;
  destinations[ITEM] = position;
  UNROLLED for (int first = 0; first < LEAF; first += PIECE) {
    FOR_PIECE(n) { IN_PIECE(ITEM, n) = x[first + n]; }
    SYNC;
    const int k = first + ITEM % PIECE - (LEAF - (int)cols);
    FOR_PIECE(n) {
      if (PIECE_ROW(n) < height && k >= 0) {
        AT(a, destinations[PIECE_ROW(n)], k) = IN_PIECE(PIECE_ROW(n), ITEM % PIECE);
      }
    }
    SYNC;
  }
}
)cl"
