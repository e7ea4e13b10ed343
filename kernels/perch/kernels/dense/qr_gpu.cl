R"cl(
// The panel of a QR factorization, in registers, with the results that `qr.cl` describes.
//
// A warp has LEAF rows, and each of its work-items one column of those. So the inner products with
// a column need no more than that column in local memory, and one sum over the warps.
//
// A wider panel looks ahead. It has stripes of LEAF columns, each with its own groups. While one
// stripe finds its reflectors, the later ones apply them, a BATCH at a time. Several groups must be
// able to wait for each other.

#define BATCH 2

// The mailboxes follow a counter for each share of the rows, of the vectors that are stored there.
#define COUNTER_WORDS 512
#define STORED_VECTORS(part) ((global uint*)(mailboxes_data + 2 + 2 * (part)))

typedef struct {
  number vectors[BATCH][ROW_WARPS][LEAF];  // One that is being found starts below its head.
  real weights[BATCH];
  // The next two take turns, so that a step needs only one barrier.
  number sums[2][ROW_WARPS][LEAF], heads[2][LEAF];
  number received[NVIDIA ? ROW_WARPS : 1][LEAF];
} qr_scratch;

// Where a group is, among the `parts` of its stripe. The heads have a mailbox after those.
typedef struct {
  int part, parts, warps;
  global ulong* mailboxes;
} qr_group;

INLINE number sum_over_warps(local const number (*sums)[LEAF], int warps) {
  number halves[2] = {ZERO, ZERO};
  UNROLLED for (int warp = 0; warp < ROW_WARPS; ++warp) {
    halves[warp % 2] += warp < warps ? sums[warp][ITEM % WARP] : ZERO;
  }
  return halves[0] + halves[1];
}

// The inner product of `v` with the work-item's column, over all rows. If there is a `head_part`,
// the others get its heads. The whole group must call this.
INLINE number product_with(const number* x, local const number* v, uint tag, int head_part,
                           qr_group own, local qr_scratch* shared) {
  const int lane = ITEM % WARP, warp = ITEM / WARP;
  if (warp < own.warps) {
    number sums[4] = {ZERO, ZERO, ZERO, ZERO};
    FOR_LINE(n) { sums[n % 4] += times(conjugate(v[n]), x[n]); }
    shared->sums[tag % 2][warp][lane] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  SYNC;
  number total = warp < own.warps ? sum_over_warps(shared->sums[tag % 2], own.warps) : ZERO;
#if NVIDIA
  if (own.parts > 1) {
    global ulong* const mailboxes_data = own.mailboxes;
    local number* const heads = shared->heads[tag % 2];
    if (warp == 0) {
      send(MAILBOX(tag, own.part, own.parts + 1), tag, total);
    }
    if (warp == ROW_WARPS - 1 && own.part == head_part) {
      send(MAILBOX(tag, own.parts, own.parts + 1), tag, heads[lane]);
    }
    number sum = ZERO;
    const bool lacks_heads = head_part >= 0 && own.part != head_part;
    ROLLED FOR_EVERY(ROW_WARPS, box, warp, own.parts + lacks_heads) {
      const number received = receive(MAILBOX(tag, box, own.parts + 1), tag);
      if (box < own.parts) {
        sum += received;
      } else {
        heads[lane] = received;
      }
    }
    shared->received[warp][lane] = sum;
    SYNC;
    total = warp < own.warps ? sum_over_warps(shared->received, own.parts) : ZERO;
  }
#endif
  return total;
}

// A group takes `share` rows of a stripe, in whole warps. `mailboxes` and `steps_before` are as in
// LU's panel. `weights` is scratch, with an element for each column.
KERNEL_OF(ROW_GROUP)
qr_panel_in_registers(ulong rows, ulong cols, ulong share, ulong above, ulong steps_before,
                      ARRAY(ulong, mailboxes), MATRIX(a), MATRIX(r), MATRIX(weights)) {
  local union {
    number pieces[ALL_PIECES];
    qr_scratch step;
  } shared __attribute__((aligned(16)));
  local int seen[2];
  WARP_SPARE(spare, ROW_GROUP);
  const int parts = ((int)rows - 1) / (int)share + 1, stripe = (int)get_group_id(0) / parts;
  const int part = get_group_id(0) - stripe * parts, top = part * share, left = stripe * LEAF;
  const int height = min((int)rows - top, (int)share), width = min((int)cols - left, LEAF);
  const qr_group own = {part, parts, (height + LEAF - 1) / LEAF,
                        mailboxes_data + COUNTER_WORDS + stripe * 2 * (parts + 1) * WORDS * LEAF};
  const int lane = ITEM % WARP, warp = ITEM / WARP, warp_top = top + warp * LEAF;
  const bool has_rows = warp < own.warps, has_diagonal = has_rows && warp_top == left;

#define IN_PANEL(i, k) AT(a, above + (i), k)
#define LINE_ROW (line / WARP * LEAF + k)
#define LINE_COLUMN (line % WARP)
  number x[LEAF];
  LOAD_LINES(x, shared.pieces, IN_PANEL(top + LINE_ROW, left + LINE_COLUMN),
             (LINE_ROW < height) && (LINE_COLUMN < width))

  ROLLED FOR_EVERY(GROUPS * ROW_GROUP, n, get_global_id(0), above * cols) {
    const int i = n % (int)above, k = n / (int)above;
    AT(r, i, k) = AT(a, i, k);
    AT(a, i, k) = ZERO;
  }

  ROLLED for (int first = 0; first < left; first += BATCH) {
    await_counts(STORED_VECTORS(part), STORED_VECTORS(part), steps_before + first + BATCH, seen);
    UNROLLED for (int n = 0; n < BATCH; ++n) {
      shared.step.vectors[n][warp][lane] = ITEM < height ? IN_PANEL(top + ITEM, first + n) : ZERO;
    }
    if (ITEM < BATCH) {
      shared.step.weights[ITEM] = real_part(AT(weights, first + ITEM, 0));
    }
    SYNC;
    ROLLED for (int n = 0; n < BATCH; ++n) {
      local const number* const v = shared.step.vectors[n][warp];
      const number total = product_with(x, v, steps_before + first + n + 1, -1, own, &shared.step);
      const number factor = shared.step.weights[n] * total;
      if (has_rows) {
        FOR_LINE(i) { x[i] -= times(v[i], factor); }
      }
    }
  }
  SYNC;
  if (has_rows && warp_top < left) {
    FOR_LINE(n) {
      if (lane < width) {
        AT(r, above + warp_top + n, left + lane) = x[n];
      }
      x[n] = ZERO;
    }
  }

  local number* const v = shared.step.vectors[0][warp];
  ROLLED for (int j = 0; j < width; ++j) {
    const uint done = steps_before + left + j;
    local number* const heads = shared.step.heads[(done + 1) % 2];
    // Row j goes to R, and leaves zeros behind. A test for equality would put `x` in memory.
    if (has_diagonal && lane >= j) {
      number head = ZERO;
      FOR_LINE(n) {
        head = n <= j ? x[n] : head;
        x[n] = n <= j ? ZERO : x[n];
      }
      heads[lane] = head;
    }
    if (has_rows && lane == j) {
      FOR_LINE(n) { v[n] = x[n]; }
    }
    SYNC_WARP;
    const number total = product_with(x, v, done + 1, left / (int)share, own, &shared.step);
    if (ITEM == ROW_GROUP - 1 && j > 0 && j % BATCH == 0 && left + LEAF < cols) {
      raise_count(STORED_VECTORS(part), done);
    }
    const real tail_squares = real_part(of_lane(total, j, spare));
    if (has_rows) {
      const reflector h = reflector_for(heads[j], tail_squares);
      if (ITEM < height) {
        IN_PANEL(top + ITEM, left + j) = has_diagonal && lane == j ? ONE : times(v[lane], h.scale);
      }
      if (ITEM == 0) {
        AT(weights, left + j, 0) = from_real(h.weight);
      }
      if (lane >= j) {
        const number multiple = h.weight * (heads[lane] + times(conjugate(h.scale), total));
        if (has_diagonal && lane < width) {
          AT(r, above + left + j, left + lane) = lane == j ? h.image : heads[lane] - multiple;
        }
        const number factor = times(h.scale, multiple);
        FOR_LINE(n) { x[n] -= times(v[n], factor); }
      }
    }
    SYNC_WARP;
  }
  SYNC;
  if (ITEM == 0 && left + LEAF < cols) {
    raise_count(STORED_VECTORS(part), steps_before + left + LEAF);
  }
}
)cl"
