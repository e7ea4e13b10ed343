R"cl(
// The steps that take a square matrix to tridiagonal or bidiagonal form. All matrices are
// column-major.
//
// Updates are put off: the true matrix is b - p adjoint(q), where p and q have `pending` columns.
// A step reflects column `j` of b from row `head` on, adds a column to both p and q, and brings up
// to date only the column that the next step reflects.

// One group turns column j of b into a reflector's vector. `band` gets the image, and `weight` the
// reflector's weight.
//
// A `hermitian` matrix is reflected from both sides. The other side of the step before needs an
// inner product, so it is finished here; and `band` gets the diagonal element before the image.
KERNEL_OF(LONE_GROUP)
reflect_column(ulong size, ulong j, ulong head, ulong pending, ulong hermitian, MATRIX(b),
               MATRIX(p), MATRIX(q), MATRIX(band), MATRIX(weight)) {
  local real spare[LONE_GROUP];
  global number* const x = &AT(b, 0, j);

  const bool finishes = hermitian && j > 0;
  const int unfinished_end = ONLY_IF(finishes, size);
  const int last = finishes ? pending - 2 : 0;
  global const number* const v = &AT(p, 0, last);
  global number* const y = &AT(q, 0, last);
  const number y_head = finishes ? y[j] : ZERO;
  const real last_weight = finishes ? real_part(*weight_data) : 0;
  number overlap = ZERO;
  ADD_UP(overlap, 4, LONE_GROUP, i, j + ITEM, unfinished_end, times(conjugate(v[i]), y[i]))
  const real shift = last_weight / 2 * sum_of_group(real_part(overlap), spare, LONE_GROUP);
  FOR_ROWS(i, j, unfinished_end) {
    const number along = v[i];
    const number w = y[i] - shift * along;
    x[i] += times(along, from_real(2 * shift) - conjugate(y_head));
    y[i] = AT(p, i, last + 1) = w;
    AT(q, i, last + 1) = along;
  }
  SYNC;

  const number diagonal = x[j];
  const number first = head < size ? x[head] : ZERO;
  number squares = ZERO;
  ADD_UP(squares, 4, LONE_GROUP, i, head + 1 + ITEM, size, from_real(squared(x[i])))
  const reflector h = reflector_for(first, sum_of_group(real_part(squares), spare, LONE_GROUP));
  FOR_ROWS(i, 0, size) {
    const number unit = i == head ? ONE : ZERO;
    x[i] = i > head ? times(x[i], h.scale) : unit;
  }
  if (ITEM == 0) {
    AT(band, j + head, 0) = h.image;
    *weight_data = from_real(h.weight);
    if (hermitian) {
      AT(band, 2 * j, 0) = from_real(real_part(diagonal));
    }
  }
}

// The inner products of the vector with each column of p, and then with each of b after it. A group
// takes one. Steps go through b in opposite orders, so each starts on what is still in the cache.
KERNEL project_columns(ulong size, ulong j, ulong head, ulong pending, MATRIX(b), MATRIX(p),
                       MATRIX(products)) {
  local real spare[GROUP];
  const ulong k = j % 2 == 0 ? get_group_id(0) : get_num_groups(0) - 1 - get_group_id(0);
  global const number* const v = &AT(b, 0, j);
  global const number* const column = k < pending ? &AT(p, 0, k) : &AT(b, 0, j + 1 + k - pending);
  number sum = ZERO;
  ADD_UP(sum, 4, GROUP, i, head + ITEM, size, times(conjugate(column[i]), v[i]))
  sum = total_of_group(sum, spare);
  if (ITEM == 0) {
    AT(products, k, 0) = sum;
  }
}

// Appends the vector to p and its effect to q, and updates column `head` of `next`, the adjoint of
// b. A group takes DEFER_ROWS rows, and its warps share the pending columns.
KERNEL defer_update(ulong size, ulong j, ulong head, ulong pending, MATRIX(b), MATRIX(p), MATRIX(q),
                    MATRIX(products), MATRIX(weight), MATRIX(next)) {
  local number effects[WARPS][DEFER_ROWS], updates[WARPS][DEFER_ROWS];
  const ulong top = head + get_group_id(0) * DEFER_ROWS;
  const int height = min(size - top, (ulong)DEFER_ROWS);
  FOR_WARP_ITEMS(n, 0, height) {
    number effect = ZERO, update = ZERO;
    ADD_UP(effect, 8, WARPS, k, ITEM / WARP, pending, times(AT(q, top + n, k), AT(products, k, 0)))
    ADD_UP(update, 8, WARPS, k, ITEM / WARP, pending,
           times(AT(q, top + n, k), conjugate(AT(p, head, k))))
    effects[ITEM / WARP][n] = effect;
    updates[ITEM / WARP][n] = update;
  }
  SYNC;
  FOR_ITEMS(n, 0, height) {
    const ulong i = top + n;
    const number along = AT(b, i, j);
    if (i > j) {
      number effect = AT(products, pending + i - j - 1, 0);
      number value = AT(next, i, head);
      UNROLLED for (int warp = 0; warp < WARPS; ++warp) {
        effect -= effects[warp][n];
        value -= updates[warp][n];
      }
      effect *= real_part(*weight_data);
      AT(q, i, pending) = effect;
      AT(next, i, head) = value - effect;
    }
    AT(p, i, pending) = along;
  }
}

// Gives the real vectors of the tridiagonal or bidiagonal matrix their order and their rows'
// phases.
KERNEL arrange_vectors(ulong size, MATRIX(to), ARRAY(real, from), ARRAY(uint, order),
                       MATRIX(phases)) {
  const ulong j = get_group_id(0), origin = AT(order, j, 0);
  FOR_ITEMS(i, 0, size) { AT(to, i, j) = AT(phases, i, 0) * AT(from, i, origin); }
}
)cl"
