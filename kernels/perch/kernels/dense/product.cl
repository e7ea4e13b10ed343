R"cl(
// A product that is too small to repay a program of its own. A work-item takes an element of `c`
// on a GPU, and LEAF of them on a CPU.
KERNEL small_product(ulong rows, ulong cols, ulong depth, ulong subtracts, ulong a_conjugated,
                     ulong b_conjugated, MATRIX(c), MATRIX(a), MATRIX(b)) {
  const int each = max(GROUP, LEAF), first = get_group_id(0) * each;
  ROLLED_ON_GPU FOR_ITEMS(n, first, min(first + each, (int)(rows * cols))) {
    const int i = n / (int)cols, j = n % (int)cols;
    number sum = ZERO;
    ADD_UP(sum, 8, 1, k, 0, depth,
           times(conjugate_if(a_conjugated, AT(a, i, k)), conjugate_if(b_conjugated, AT(b, k, j))))
    AT(c, i, j) = subtracts ? AT(c, i, j) - sum : sum;
  }
}
)cl"
