R"cl(
// The Cholesky factor U of a block of up to LEAF rows, in place of its upper triangle. A pivot that
// is not positive stays on the diagonal.
//
// The square roots are left to the end, so that a row takes only one barrier.
KERNEL cholesky_leaf(ulong size, MATRIX(a)) {
  local number u[LEAF][LEAF + 1];
  UNROLLED_ON_GPU(4) FOR_ITEMS(n, 0, LEAF * LEAF) {
    const int i = n / LEAF, k = n % LEAF;
    u[i][k] = AT(a, min(i, (int)size - 1), min(k, (int)size - 1));
  }
  SYNC;
  ROLLED_ON_GPU for (int j = 0; j + 1 < size; ++j) {
    const real pivot = real_part(u[j][j]);
#if GROUP == 1
    for (int i = j + 1; i < size; ++i) {
      const number multiple = conjugate(u[j][i]) / pivot;
      for (int k = i; k < size; ++k) {
        u[i][k] -= times(multiple, u[j][k]);
      }
    }
#else
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, j + 1, size) {
      number above[LEAF / WARPS], own[LEAF / WARPS];
      UNROLLED for (int n = 0; n < LEAF / WARPS; ++n) {
        above[n] = u[j][n * WARPS + ITEM / WARP];
        own[n] = u[n * WARPS + ITEM / WARP][k];
      }
      const number multiple = u[j][k] / pivot;
      UNROLLED for (int n = 0; n < LEAF / WARPS; ++n) {
        const int i = n * WARPS + ITEM / WARP;
        if (i > j && i <= k) {
          u[i][k] = own[n] - times(conjugate(above[n]), multiple);
        }
      }
    }
#endif
    SYNC;
  }
  ROLLED_ON_GPU FOR_WARPS(i, 0, size) {
    const real pivot = real_part(u[i][i]);
    const real root = sqrt(pivot);
    const number diagonal = from_real(pivot > 0 ? root : pivot);
    ROLLED_ON_GPU FOR_WARP_ITEMS(k, i, size) { AT(a, i, k) = k > i ? u[i][k] / root : diagonal; }
  }
}
)cl"
