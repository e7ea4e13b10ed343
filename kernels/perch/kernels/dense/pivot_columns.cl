R"cl(
// Finds the order in which QR with column pivoting takes the columns of a column-major matrix. They
// stay where they are, and `order` has the column at each position.
//
// Each reflection is made at once. That gives exact norms in the same pass, whereas norms that are
// only updated lose their digits just where the rank shows.

// A group takes the column at one of the positions from `step` on. It reflects it by the pivot of
// the step before, and measures what is left from row `step` on.
//
// `tails` has each column's sum of squares below that row. `sizes` gets each position's norm, times
// the column's element of `weights`.
KERNEL reflect_and_measure(ulong rows, ulong step, MATRIX(a), ARRAY(uint, order),
                           ARRAY(real, weights), ARRAY(real, tails), ARRAY(real, sizes)) {
  local real spare[GROUP];
  const ulong position = step + get_group_id(0);
  const ulong own = AT(order, position, 0);
  const ulong head = max(step, (ulong)1) - 1;
  const ulong pivot = AT(order, head, 0);
  const int reflected_end = ONLY_IF(step > 0, rows);
  global const number* const x = &AT(a, 0, pivot);
  global number* const y = &AT(a, 0, own);

  number overlap = ZERO;
  ADD_UP(overlap, 4, GROUP, i, step + ITEM, reflected_end, times(conjugate(x[i]), y[i]))
  overlap = total_of_group(overlap, spare);
  const reflector h = reflector_for(x[head], step > 0 ? AT(tails, pivot, 0) : 0);
  const number along = h.weight * (y[head] + times(conjugate(h.scale), overlap));
  const number multiple = times(h.scale, along);
  STREAMING FOR_ITEMS(i, step, reflected_end) { y[i] -= times(x[i], multiple); }
  SYNC;

  number squares = ZERO;
  ADD_UP(squares, 4, GROUP, i, step + 1 + ITEM, rows, from_real(squared(y[i])))
  const real tail = sum_of_group(real_part(squares), spare, GROUP);
  if (ITEM == 0) {
    AT(tails, own, 0) = tail;
    AT(sizes, position, 0) = sqrt(squared(y[step]) + tail) * AT(weights, own, 0);
  }
}

// One group brings the largest of the remaining columns to position `step`.
KERNEL choose_column(ulong cols, ulong step, ARRAY(uint, order), ARRAY(real, sizes)) {
  local candidate spare[GROUP], winners[WARPS];
  candidate best = NO_CANDIDATE;
  FOR_ITEMS(position, step, cols) {
    best = better(best, candidate_at(from_real(AT(sizes, position, 0)), position));
  }
  best = best_of_warp(best, spare);
  if (ITEM % WARP == 0) {
    winners[ITEM / WARP] = best;
  }
  SYNC;
  if (ITEM == 0) {
    for (int warp = 1; warp < WARPS; ++warp) {
      best = better(best, winners[warp]);
    }
    const uint chosen = AT(order, best.row, 0);
    AT(order, best.row, 0) = AT(order, step, 0);
    AT(order, step, 0) = chosen;
  }
}
)cl"
