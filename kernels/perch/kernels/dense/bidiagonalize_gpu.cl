R"cl(
// The last columns on the way to bidiagonal form, by the steps of `reflect_rest.cl`.
//
// The steps take a column of `a` and one of its `adjoint` in turn. A step that has the vector u and
// finds the product y takes `u adjoint(y)` from its own matrix, and `y adjoint(u)` from the other.
// So each finds two updates pending: that of the step before, and its own from the step before
// that.
//
// `scratch` starts as zeros. It has the products of three steps, and then the columns that three
// steps reflect, of which the first two are given.

#define PRODUCT(step) &AT(scratch, 0, ((step) + 3) % 3)
#define REFLECTED(step) &AT(scratch, 0, (step) % 3 + 3)

// Turns `u` into the vector of the reflector `h`, from `head` on. The whole group must call this.
INLINE void reflect_in_group(local number* u, int head, int size, local reflector* h,
                             local real* spare) {
  SYNC;
  real squares = 0;
  FOR_ROWS(i, head + 1, size) { squares += squared(u[i]); }
  squares = sum_of_group(squares, spare, LONE_GROUP);
  if (ITEM == 0) {
    *h = reflector_for(head < size ? u[head] : ZERO, squares);
  }
  SYNC;
  FOR_ROWS(i, head, size) { u[i] = i == head ? ONE : times(u[i], h->scale); }
  SYNC;
}

// The rows and columns from `skipped` on are left.
KERNEL_OF(LONE_GROUP)
bidiagonalize_rest(STEP_PARAMETERS, ulong skipped, ulong size, MATRIX(a), MATRIX(adjoint),
                   MATRIX(band), MATRIX(scratch)) {
  local number v[REST_ROWS], z[REST_ROWS], u[REST_ROWS];
  local real spare[NVIDIA ? WARP : LONE_GROUP];
  local reflector h;
  WARP_SPARE(warp_spare, LONE_GROUP);
#define COLUMN(step, k) \
  ((step) % 2 == 0 ? &AT(a, skipped, skipped + (k)) : &AT(adjoint, skipped, skipped + (k)))
#define VECTOR(step) COLUMN(max(step, 0), max(step, 0) / 2)

  ROLLED for (int step = first_step; step < end_step; ++step) {
    GRID_BARRIER_BEFORE(step);
    const int j = step / 2, head = (step + 1) / 2;
    global const number *const own_y = PRODUCT(step - 2), *const other_y = PRODUCT(step - 1);
    global const number *const own_u = VECTOR(step - 2), *const other_u = VECTOR(step - 1);
    global const number* const x = REFLECTED(step);
    global number* const y = PRODUCT(step);

    FOR_ROWS(i, head, size) {
      v[i] = step >= 2 ? own_u[i] : ZERO;
      z[i] = other_y[i];
      u[i] = updated(x[i], v[i], z[i], own_y[j], ONE);
    }
    reflect_in_group(u, head, size, &h, spare);
    if (get_global_id(0) == 0) {
      AT(band, 2 * skipped + step, 0) = h.image;
    }
    FOR_DEALT_ROWS(i) { COLUMN(step, j)[i] = i >= head ? u[i] : ZERO; }

    FOR_DEALT_COLUMNS(k) {
      const bool is_left = k > j && k < size;
      global number* const column = COLUMN(step, is_left ? k : 0);
      const number sum = update_and_project(
          column, k == j + 1 ? REFLECTED(step + 2) : column, head, ONLY_IF(is_left, size), v, z,
          is_left ? own_y[k] : ZERO, is_left && step >= 1 ? other_u[k] : ZERO, u, warp_spare);
      if (is_left && ITEM % WARP == 0) {
        y[k] = h.weight * sum;
      }
    }
  }
}
)cl"
