R"cl(
// The steps that take a row-major matrix `a` to Hessenberg form, a panel of LEAF columns at a time.
//
// The panel starts at column `start`. Its first `pending` reflectors multiply to
// I - v t adjoint(v), where t is upper triangular. They have been applied only to the panel's own
// columns, and y is the stored matrix times v. The rows up to `start` are left to products.
// v, y and t are column-major.

#define LONE_WARPS (LONE_GROUP / WARP)
#define FOR_LONE_ITEMS(i, from, to) FOR_EVERY(LONE_GROUP, i, (from) + ITEM, to)

// The exponent of a size, such that both it and its negative are those of normal numbers. A column
// is scaled by it before it is squared, because those of a graded matrix can be very small.
INLINE int power_of(real size) { return ilogb(fmax(size, two_to(LEAST_POWER))); }

// Element (m, last) of t, of whose column only the diagonal element is stored yet. `overlaps` are
// the inner products of the earlier vectors with that column's.
INLINE number newest_weight(int m, int last, MATRIX(t), MATRIX(overlaps)) {
  number sum = m == last ? -ONE : ZERO;
  ADD_UP(sum, 16, 1, k, m, last, times(AT(t, m, k), AT(overlaps, k, 0)))
  return -real_part(AT(t, last, last)) * sum;
}

// x = from - columns * factors, in the rows after `start`. The two may be the same.
INLINE void subtract_columns(global number* x, global const number* from, ulong step, int start,
                             int size, int count, MATRIX(columns), local const number* factors) {
#if GROUP == 1
  FOR_EVERY(1, i, start + 1, size) { x[i] = from[i * step]; }
  FOR_EVERY(1, k, 0, count) {
    global const number* const column = &AT(columns, 0, k);
    const number factor = factors[k];
    STREAMING FOR_EVERY(1, i, start + 1, size) { x[i] -= times(column[i], factor); }
  }
#else
  FOR_LONE_ITEMS(i, start + 1, size) {
    const number before = from[i * step];
    number sum = ZERO;
    ADD_UP(sum, 8, 1, k, 0, count, times(AT(columns, i, k), factors[k]))
    x[i] = before - sum;
  }
#endif
}

// One group brings the panel's next column up to date, and reflects it to the row below its
// diagonal. That adds a column to v, and a diagonal element to t.
KERNEL_OF(LONE_GROUP)
reflect_next(ulong size, ulong start, ulong pending, MATRIX(a), MATRIX(v), MATRIX(y), MATRIX(t),
             MATRIX(overlaps)) {
  local real spare[LONE_GROUP];
  local number factors[LEAF], projections[LEAF], shares[LEAF][WARP + 1];
  const int j = start + pending, head = j + 1, last = (int)pending - 1;
  global number* const x = &AT(v, 0, pending);

  // From the right.
  FOR_LONE_ITEMS(m, 0, pending) {
    const number newest = newest_weight(m, last, t_data, t_at, overlaps_data, overlaps_at);
    number sum = newest;
    ADD_UP(sum, 16, 1, k, m, last, times(AT(t, m, k), conjugate(AT(v, j, k))))
    factors[m] = sum;
    if (m < last) {
      AT(t, m, last) = newest;
    }
  }
  SYNC;
  subtract_columns(x, &AT(a, 0, j), a_at.down, start, size, pending, y_data, y_at, factors);
  SYNC;

  // From the left.
  FOR_EVERY(LONE_WARPS, k, ITEM / WARP, pending) {
    global const number* const column = &AT(v, 0, k);
    number sum = ZERO;
    ADD_UP(sum, 8, WARP, i, start + 1 + ITEM % WARP, size, times(conjugate(column[i]), x[i]))
    shares[k][ITEM % WARP] = sum;
  }
  SYNC;
  FOR_LONE_ITEMS(k, 0, pending) {
    number sum = ZERO;
    UNROLLED FOR_EVERY(1, item, 0, WARP) { sum += shares[k][item]; }
    projections[k] = sum;
  }
  SYNC;
  FOR_LONE_ITEMS(m, 0, pending) {
    number sum = ZERO;
    ADD_UP(sum, 16, 1, k, 0, m + 1, times(conjugate(AT(t, k, m)), projections[k]))
    factors[m] = sum;
  }
  SYNC;
  subtract_columns(x, x, 1, start, size, pending, v_data, v_at, factors);
  SYNC;

  const number first = x[head];
  number sizes = ZERO, squares = ZERO;
  ADD_UP(sizes, 4, LONE_GROUP, i, head + ITEM, size, from_real(rough_size(x[i])))
  const int power = power_of(sum_of_group(real_part(sizes), spare, LONE_GROUP));
  const real lift = two_to(-power);
  ADD_UP(squares, 4, LONE_GROUP, i, head + 1 + ITEM, size, from_real(squared(lift * x[i])))
  const reflector h =
      reflector_for(lift * first, sum_of_group(real_part(squares), spare, LONE_GROUP));
  FOR_LONE_ITEMS(i, 0, size) {
    const number value = i > start ? x[i] : ZERO;
    if (i > start) {
      AT(a, i, j) = i < head ? value : i == head ? h.image * two_to(power) : ZERO;
    }
    x[i] = i > head ? times(lift * value, h.scale) : i == head ? ONE : ZERO;
  }
  if (ITEM == 0) {
    AT(t, pending, pending) = from_real(h.weight);
  }
}

// Finds the `overlaps` of the newest vector, and its column of y. A group takes one element. Steps
// go through the rows in opposite orders, so each starts on what is still in the cache.
KERNEL multiply_newest(ulong size, ulong start, ulong pending, MATRIX(a), MATRIX(v), MATRIX(y),
                       MATRIX(overlaps)) {
  local real spare[GROUP];
  const ulong k = pending % 2 == 0 ? get_group_id(0) : get_num_groups(0) - 1 - get_group_id(0);
  const bool is_overlap = k < pending;
  const ulong row = start + 1 + k - pending;
  global const number* const newest = &AT(v, 0, pending);
  global const number* const line = is_overlap ? &AT(v, 0, k) : &AT(a, row, 0);
  number sum = ZERO;
  ADD_UP(sum, 4, GROUP, i, start + pending + 1 + ITEM, size,
         times(conjugate_if(is_overlap, line[i]), newest[i]))
  sum = total_of_group(sum, spare);
  if (ITEM == 0) {
    *(is_overlap ? &AT(overlaps, k, 0) : &AT(y, row, pending)) = sum;
  }
}

// weighted = v adjoint(t), at the end of a panel of `width` columns. A group takes LEAF rows.
KERNEL weigh_vectors(ulong rows, ulong width, MATRIX(v), MATRIX(t), MATRIX(overlaps),
                     MATRIX(weighted)) {
  const int last = width - 1, top = get_group_id(0) * LEAF;
  FOR_WARPS(m, 0, width) {
    const number newest = newest_weight(m, last, t_data, t_at, overlaps_data, overlaps_at);
    FOR_WARP_ITEMS(i, top, min(top + LEAF, (int)rows)) {
      number sum = times(AT(v, i, last), conjugate(newest));
      ADD_UP(sum, 8, 1, k, m, last, times(AT(v, i, k), conjugate(AT(t, m, k))))
      AT(weighted, i, m) = sum;
    }
  }
}
)cl"
