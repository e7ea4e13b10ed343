R"cl(
// Takes a tall least-squares problem to a shorter one that has the same solutions, on a GPU.
//
// A group reflects its share of the rows onto one triangle, HEIGHT rows at a time. Each work-item
// has a column of them in its registers, and the same column of the triangle, which has the right
// sides beside it. So no sum is shared, and only the reflectors' vectors pass through local memory.

#define HEIGHT (sizeof(number) > 8 ? 16 : 32)
#define FOR_HEIGHT(n) UNROLLED for (int n = 0; n < HEIGHT; ++n)

// `r` has `cols` rows for each group.
KERNEL compress_rows(ulong rows, ulong cols, ulong sides, ulong share, MATRIX(a), MATRIX(b),
                     MATRIX(r)) {
  local number tails[2][HEIGHT] __attribute__((aligned(16)));
  local reflector reflectors[2];
  const int k = ITEM;
  const bool has_column = k < cols + sides;
  global const number* const column =
      k < cols ? &AT(a, 0, k) : &AT(b, 0, has_column ? k - cols : 0);
  const ulong down = k < cols ? a_at.down : b_at.down;
  global number* const own = &AT(r, get_group_id(0) * cols, has_column ? k : 0);
  FOR_EVERY(1, j, 0, ONLY_IF(has_column, cols)) { own[j * r_at.down] = ZERO; }

  const ulong end = min((get_group_id(0) + 1) * share, rows);
  ROLLED for (ulong top = get_group_id(0) * share; top < end; top += HEIGHT) {
    number x[HEIGHT];
    FOR_HEIGHT(n) { x[n] = has_column && top + n < end ? column[(top + n) * down] : ZERO; }
    number next_head = has_column ? own[0] : ZERO;
    ROLLED for (int j = 0; j < cols; ++j) {
      const number head = next_head;
      if (has_column && k > j && j + 1 < cols) {
        next_head = own[(j + 1) * r_at.down];
      }
      local number* const tail = tails[j % 2];
      if (k == j) {
        real squares[4] = {0, 0, 0, 0};
        FOR_HEIGHT(n) {
          tail[n] = x[n];
          squares[n % 4] += squared(x[n]);
        }
        const reflector h =
            reflector_for(head, (squares[0] + squares[1]) + (squares[2] + squares[3]));
        reflectors[j % 2] = h;
        own[j * r_at.down] = h.image;
      }
      SYNC;
      if (has_column && k > j) {
        const reflector h = reflectors[j % 2];
        number sums[4] = {ZERO, ZERO, ZERO, ZERO};
        FOR_HEIGHT(n) { sums[n % 4] += times(conjugate(tail[n]), x[n]); }
        const number multiple =
            h.weight *
            (head + times(conjugate(h.scale), (sums[0] + sums[1]) + (sums[2] + sums[3])));
        own[j * r_at.down] = head - multiple;
        const number of_tail = times(multiple, h.scale);
        FOR_HEIGHT(n) { x[n] -= times(of_tail, tail[n]); }
      }
    }
    SYNC;
  }
}
)cl"
