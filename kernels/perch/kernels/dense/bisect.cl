R"cl(
// The eigenvalues of a real symmetric tridiagonal matrix whose elements are below one. `band` has
// each element of the diagonal, followed by its neighbour off it.
//
// As many eigenvalues lie below x as the matrix less x has negative pivots. A work-item halves the
// intervals of STRIP eigenvalues at once.
KERNEL bisect_values(ulong size, ARRAY(real, band), ARRAY(real, values)) {
  const int first = get_global_id(0) * STRIP;
  real middle[STRIP];
  for (int n = 0; n < STRIP; ++n) {
    middle[n] = 0;
  }

  // By Gershgorin's theorem, no eigenvalue is beyond three.
  for (real reach = 2; reach > EPSILON / 16; reach /= 2) {
    real pivot[STRIP];
    int below[STRIP];
    for (int n = 0; n < STRIP; ++n) {
      pivot[n] = 1;
      below[n] = 0;
    }
    for (int i = 0; i < size; ++i) {
      const real diagonal = AT(band, 2 * i, 0);
      const real beside = i > 0 ? AT(band, 2 * i - 1, 0) : 0;
      STREAMING for (int n = 0; n < STRIP; ++n) {
        const real next = diagonal - middle[n] - beside * beside / pivot[n];
        pivot[n] = fabs(next) < SMALL ? -SMALL : next;
        below[n] += pivot[n] < 0;
      }
    }
    for (int n = 0; n < STRIP; ++n) {
      middle[n] += below[n] > first + n ? -reach : reach;
    }
  }

  for (int n = 0; n < STRIP && first + n < size; ++n) {
    AT(values, first + n, 0) = middle[n];
  }
}
)cl"
