R"cl(
// The Cholesky factor U of a block of up to LEAF rows, in place of its upper triangle, on a CPU. A
// pivot that is not positive stays on the diagonal.
//
// The square roots are left to the end, so that a row takes only one barrier.
KERNEL cholesky_leaf(ulong size, MATRIX(a)) {
  local number u[LEAF][LEAF + 1];
  FOR_ITEMS(n, 0, LEAF * LEAF) {
    const int i = n / LEAF, k = n % LEAF;
    u[i][k] = AT(a, min(i, (int)size - 1), min(k, (int)size - 1));
  }
  SYNC;
  for (int j = 0; j + 1 < size; ++j) {
    const real pivot = real_part(u[j][j]);
    FOR_ITEMS(i, j + 1, size) {
      const number multiple = conjugate(u[j][i]) / pivot;
      for (int k = i; k < size; ++k) {
        u[i][k] -= times(multiple, u[j][k]);
      }
    }
    SYNC;
  }
  FOR_WARPS(i, 0, size) {
    const real pivot = real_part(u[i][i]);
    const real root = sqrt(pivot);
    const number diagonal = from_real(pivot > 0 ? root : pivot);
    FOR_WARP_ITEMS(k, i, size) { AT(a, i, k) = k > i ? u[i][k] / root : diagonal; }
  }
}
)cl"
