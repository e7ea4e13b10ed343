R"cl(
// Substitution with a large triangle and a few right sides, in one launch.
//
// A group is one warp, with LEAF rows of one side. It subtracts the earlier unknowns as they
// arrive, and sends on its own. Rows are handed out in order, so a group waits only for those that
// have started.

// The first word of the `mailboxes` counts the groups that have started.
KERNEL substitute_in_relay(TRIANGLE_PARAMETERS, ARRAY(ulong, mailboxes)) {
  local number corner[LEAF][LEAF], known[LEAF] __attribute__((aligned(16)));
  local int ticket;
  WARP_SPARE(spare, GROUP);
  if (ITEM == 0) {
    ticket = atomic_inc((global uint*)mailboxes_data);
  }
  SYNC;
  const int side = ticket % (int)sides, top = ticket / (int)sides * LEAF;
  const int i = min(top + ITEM, (int)size - 1);
  const long step = upper ? -t_at.across : t_at.across;
  global const number* const row = &AT(t, LINE(i), LINE(0));
#define MAILBOX_OF(first_row) MAILBOX(0, (first_row) / LEAF * sides + side, 0)

  UNROLLED_ON_GPU(16) for (int k = 0; k < LEAF; ++k) {
    corner[k][ITEM] = conjugate_if(conjugated, row[min(top + k, i) * step]);
  }
  const divisor by = as_divisor(divisor_of(corner[i - top][ITEM], diagonal));
  number sum = AT(b, LINE(i), side);

  ROLLED for (int left = 0; left < top; left += LEAF) {
    number held[LEAF], sums[4] = {ZERO, ZERO, ZERO, ZERO};
    UNROLLED for (int k = 0; k < LEAF; ++k) { held[k] = row[(left + k) * step]; }
    known[ITEM] = receive(MAILBOX_OF(left), SENT);
    SYNC;
    UNROLLED for (int k = 0; k < LEAF; ++k) {
      sums[k % 4] += times(conjugate_if(conjugated, held[k]), known[k]);
    }
    sum -= (sums[0] + sums[1]) + (sums[2] + sums[3]);
    SYNC;
  }

  sum = solve_corner(sum, &corner[0][ITEM], LEAF, by, LEAF, diagonal, spare);
  send(MAILBOX_OF(top), SENT, sum);
  if (top + ITEM < size) {
    AT(b, LINE(i), side) = sum;
  }
}
)cl"
