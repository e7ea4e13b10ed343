R"cl(
// The last columns on the way to tridiagonal form, by the steps of `reflect_rest.cl`.
//
// `scratch` has two pairs of columns, which take turns: the product of the matrix with the last
// vector, which has the vector's weight above it, and the column that is next to be reflected.

// The rows and columns of `a` from `skipped` on are left, and the first of them is a vector by now.
KERNEL_OF(LONE_GROUP)
tridiagonalize_rest(STEP_PARAMETERS, ulong skipped, ulong size, MATRIX(a), MATRIX(band),
                    MATRIX(scratch)) {
  local number vectors[2][REST_ROWS], z[REST_ROWS];
  local real spare[NVIDIA ? WARP : LONE_GROUP];
  WARP_SPARE(warp_spare, LONE_GROUP);
#define LEFT(i, k) AT(a, skipped + (i), skipped + (k))

  FOR_ROWS(i, first_step, size) { vectors[(first_step - 1) % 2][i] = LEFT(i, first_step - 1); }
  ROLLED for (int j = first_step; j < end_step; ++j) {
    GRID_BARRIER_BEFORE(j);
    local const number* const v = vectors[(j - 1) % 2];
    local number* const u = vectors[j % 2];
    global const number* const y = &AT(scratch, 0, (j - 1) % 2 * 2);
    global const number* const x = &AT(scratch, 0, (j - 1) % 2 * 2 + 1);
    global number* const next_y = &AT(scratch, 0, j % 2 * 2);
    global number* const next_x = &AT(scratch, 0, j % 2 * 2 + 1);

    const real weight = real_part(y[j - 1]);
    const number y_head = y[j];
    real overlap = 0;
    FOR_ROWS(i, j, size) {
      z[i] = y[i];
      u[i] = x[i];
      overlap += real_part(times(conjugate(v[i]), z[i]));
    }
    const real shift = weight / 2 * sum_of_group(overlap, spare, LONE_GROUP);
    real squares = 0;
    FOR_ROWS(i, j, size) {
      z[i] = weight * (z[i] - shift * v[i]);
      u[i] = updated(u[i], v[i], z[i], weight * (y_head - shift * ONE), ONE);
      squares += i > j + 1 ? squared(u[i]) : 0;
    }
    // PoCL would miscompile this kernel with the bidiagonal one's `reflect_in_group`.
    squares = sum_of_group(squares, spare, LONE_GROUP);
    reflector h = {ZERO, ZERO, 0};
    if (ITEM < size - j) {
      h = reflector_for(j + 1 < size ? u[j + 1] : ZERO, squares);
    }
    if (get_global_id(0) == 0) {
      AT(band, 2 * (skipped + j), 0) = from_real(real_part(u[j]));
      AT(band, 2 * (skipped + j) + 1, 0) = h.image;
      next_y[j] = from_real(h.weight);
    }
    SYNC;
    FOR_ROWS(i, j + 1, size) { u[i] = i == j + 1 ? ONE : times(u[i], h.scale); }
    SYNC;
    FOR_DEALT_ROWS(i) { AT(a, (int)skipped + i, skipped + j) = i > j ? u[i] : ZERO; }

    FOR_DEALT_COLUMNS(k) {
      const bool is_left = k > j && k < size;
      global number* const column = &LEFT(0, is_left ? k : 0);
      const number sum =
          update_and_project(column, k == j + 1 ? next_x : column, j + 1, ONLY_IF(is_left, size), v,
                             z, is_left ? z[k] : ZERO, is_left ? v[k] : ZERO, u, warp_spare);
      if (is_left && ITEM % WARP == 0) {
        next_y[k] = sum;
      }
    }
  }
}
)cl"
