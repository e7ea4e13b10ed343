R"cl(
// What a GPU's last steps towards tridiagonal and bidiagonal form share. Each step takes one pass,
// and one barrier among the groups.
//
// Every group works out the step's reflector for itself, in local memory. Then the warps of all
// groups deal out the columns. They make the updates that are pending, and multiply by its vector.

#define LONE_WARPS (LONE_GROUP / WARP)
#define AT_ONCE (64 / (int)sizeof(number))

#define FOR_DEALT_COLUMNS(k)                                                           \
  ROLLED for (int first = 0, k = ITEM / WARP * GROUPS + get_group_id(0); first < size; \
              first += GROUPS * LONE_WARPS, k += GROUPS * LONE_WARPS)

// The `skipped` rows above those that are left count as negative.
#define FOR_DEALT_ROWS(i) \
  FOR_EVERY((GROUPS * LONE_GROUP), i, (int)get_global_id(0) - (int)skipped, size)

// An element, less two updates. Each is a number for its row, times the conjugate of one for its
// column.
INLINE number updated(number element, number v_i, number z_i, number of_v, number of_z) {
  return element - times(v_i, conjugate(of_v)) - times(z_i, conjugate(of_z));
}

// A warp updates a column from row `head` up to `end`, and stores it in `to`. Gives the product of
// its adjoint with `u`. The whole group must call this.
INLINE number update_and_project(global const number* column, global number* to, int head, int end,
                                 local const number* v, local const number* z, number of_v,
                                 number of_z, local const number* u, local number* spare) {
  number sum = ZERO;
  ROLLED FOR_EVERY(AT_ONCE * WARP, start, head / 4 * 4 + ITEM % WARP, end) {
    number held[AT_ONCE];
    UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
      held[n] = start + n * WARP < end ? column[start + n * WARP] : ZERO;
    }
    UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
      const int i = start + n * WARP;
      if (i >= head && i < end) {
        const number element = updated(held[n], v[i], z[i], of_v, of_z);
        to[i] = element;
        sum += times(conjugate(element), u[i]);
      }
    }
  }
  return total_of_warp(sum, spare);
}
)cl"
