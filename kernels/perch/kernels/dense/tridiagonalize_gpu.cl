R"cl(
// The last columns on the way to tridiagonal form, with one pass and one barrier for each.
//
// The warps of all groups deal out the columns. In a step they make the update of the reflector
// before, and multiply by the next one. Every group works out that reflector for itself, from
// `scratch`. That has two pairs of columns, which take turns: the product of the matrix with the
// last vector, which has the vector's weight above it, and the column that is next to be reflected.

#define LONE_WARPS (LONE_GROUP / WARP)
#define AT_ONCE (64 / (int)sizeof(number))

INLINE number updated(number element, number v_i, number z_i, number v_k, number z_k) {
  return element - times(v_i, conjugate(z_k)) - times(z_i, conjugate(v_k));
}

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
      u[i] = updated(u[i], v[i], z[i], ONE, weight * (y_head - shift * ONE));
      squares += i > j + 1 ? squared(u[i]) : 0;
    }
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
    FOR_EVERY(GROUPS * LONE_GROUP, i, (int)get_global_id(0) - (int)skipped, size) {
      AT(a, (int)skipped + i, skipped + j) = i > j ? u[i] : ZERO;
    }

    ROLLED for (int first = 0; first < size; first += GROUPS * LONE_WARPS) {
      const int k = first + ITEM / WARP * GROUPS + get_group_id(0);
      const bool is_left = k > j && k < size;
      global number* const column = &LEFT(0, is_left ? k : 0);
      const number v_k = is_left ? v[k] : ZERO, z_k = is_left ? z[k] : ZERO;
      number sum = ZERO;
      ROLLED FOR_EVERY(AT_ONCE * WARP, start, (j + 1) / 4 * 4 + ITEM % WARP,
                       ONLY_IF(is_left, size)) {
        number held[AT_ONCE];
        UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
          held[n] = start + n * WARP < size ? column[start + n * WARP] : ZERO;
        }
        UNROLLED for (int n = 0; n < AT_ONCE; ++n) {
          const int i = start + n * WARP;
          if (i > j && i < size) {
            const number element = updated(held[n], v[i], z[i], v_k, z_k);
            (k == j + 1 ? next_x : column)[i] = element;
            sum += times(conjugate(element), u[i]);
          }
        }
      }
      sum = total_of_warp(sum, warp_spare);
      if (is_left && ITEM % WARP == 0) {
        next_y[k] = sum;
      }
    }
  }
}
)cl"
