R"cl(
// The panel of a QR factorization, in registers, with the results that `qr.cl` describes.
//
// A warp has LEAF rows, and each of its work-items one column of those. So the inner products with
// a column need no more than that column in local memory, and one sum over the warps. Several
// groups must be able to wait for each other.

typedef struct {
  number column[ROW_WARPS][LEAF];  // The one that is being reflected, from below its head.
  // The next two take turns, so that a step needs only one barrier.
  number sums[2][ROW_WARPS][LEAF], heads[2][LEAF];
  number received[NVIDIA ? ROW_WARPS : 1][LEAF];
} qr_scratch;

INLINE number sum_over_warps(local const number (*sums)[LEAF], int warps) {
  number halves[2] = {ZERO, ZERO};
  UNROLLED for (int warp = 0; warp < ROW_WARPS; ++warp) {
    halves[warp % 2] += warp < warps ? sums[warp][ITEM % WARP] : ZERO;
  }
  return halves[0] + halves[1];
}

// A group takes `share` rows, in whole warps. `mailboxes` and `steps_before` are as in LU's panel.
KERNEL_OF(ROW_GROUP)
qr_panel_in_registers(ulong rows, ulong cols, ulong share, ulong above, ulong steps_before,
                      ARRAY(ulong, mailboxes), MATRIX(a), MATRIX(r)) {
  local union {
    number pieces[ALL_PIECES];
    qr_scratch step;
  } shared __attribute__((aligned(16)));
  WARP_SPARE(spare, ROW_GROUP);
  const int top = get_group_id(0) * share, height = min((int)rows - top, (int)share);
  const int lane = ITEM % WARP, warp = ITEM / WARP, warps = (height + LEAF - 1) / LEAF;
  const bool has_diagonal = get_global_id(0) < WARP, has_rows = warp < warps;

  global number* const own_rows = &AT(a, above + top, 0);
#define LINE_ROW (line / WARP * LEAF + k)
#define LINE_COLUMN (line % WARP)
#define ELEMENT own_rows[LINE_COLUMN * a_at.across + LINE_ROW]
#define EXISTS ((LINE_ROW < height) && (LINE_COLUMN < cols))
  number x[LEAF];
  LOAD_LINES(x, shared.pieces, ELEMENT, EXISTS)

  ROLLED FOR_EVERY(GROUPS * ROW_GROUP, n, get_global_id(0), above * cols) {
    const int i = n % (int)above, k = n / (int)above;
    AT(r, i, k) = AT(a, i, k);
    AT(a, i, k) = ZERO;
  }

  local number* const v = shared.step.column[warp];
  number own_scale = ZERO;
  ROLLED for (int j = 0; j < cols; ++j) {
    local number* const heads = shared.step.heads[j % 2];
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
    if (has_rows) {
      number sums[4] = {ZERO, ZERO, ZERO, ZERO};
      FOR_LINE(n) { sums[n % 4] += times(conjugate(v[n]), x[n]); }
      shared.step.sums[j % 2][warp][lane] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    SYNC;
    number total = has_rows ? sum_over_warps(shared.step.sums[j % 2], warps) : ZERO;
#if NVIDIA
    if (GROUPS > 1) {
      // The heads have the last mailbox.
      const uint tag = steps_before + j + 1;
      if (warp == 0) {
        send(MAILBOX(tag, get_group_id(0), GROUPS + 1), tag, total);
      }
      if (has_diagonal) {
        send(MAILBOX(tag, GROUPS, GROUPS + 1), tag, heads[lane]);
      }
      number sum = ZERO;
      ROLLED FOR_EVERY(ROW_WARPS, box, warp, GROUPS + 1) {
        const number received = receive(MAILBOX(tag, box, GROUPS + 1), tag);
        if (box < GROUPS) {
          sum += received;
        } else if (get_group_id(0) != 0) {
          heads[lane] = received;
        }
      }
      shared.step.received[warp][lane] = sum;
      SYNC;
      total = has_rows ? sum_over_warps(shared.step.received, GROUPS) : ZERO;
    }
#endif
    const real tail_squares = real_part(of_lane(total, j, spare));
    if (has_rows && lane >= j) {
      const reflector h = reflector_for(heads[j], tail_squares);
      const number multiple = h.weight * (heads[lane] + times(conjugate(h.scale), total));
      if (has_diagonal && lane < cols) {
        AT(r, above + j, lane) = lane == j ? h.image : heads[lane] - multiple;
      }
      // Column j itself becomes the reflector's vector at the end.
      own_scale = h.scale;
      const number factor = lane == j ? ZERO : times(h.scale, multiple);
      FOR_LINE(n) { x[n] -= times(v[n], factor); }
    }
    SYNC_WARP;
  }

  FOR_LINE(n) { x[n] = has_diagonal && n == lane ? ONE : times(x[n], own_scale); }
  STORE_LINES(x, shared.pieces, ELEMENT, EXISTS)
}
)cl"
