R"cl(
// Substitution with a sparse triangle, whose rows are stored level by level. The rows of a level
// need only the unknowns of earlier ones. Without `diagonal`, that is all ones.

#define TRIANGLE                                                                \
  INDICES order, INDICES starts, INDICES columns, global const number *entries, \
      global const number *diagonal, global number *x

INLINE void substitute(uint n, TRIANGLE) {
  const uint row = order[n];
  number rest = x[row];
  _Pragma("unroll 4") FOR_ROW(k, starts, n) { rest -= TIMES(entries[k], x[columns[k]]); }
  x[row] = diagonal ? OVER(rest, diagonal[row]) : rest;
}

// One level, on the whole device.
kernel void solve_level(ulong first, ulong count, TRIANGLE) {
  FOR_EACH(n, count) { substitute(first + n, order, starts, columns, entries, diagonal, x); }
}

// A run of narrow levels, in one group.
kernel void solve_levels(ulong first, ulong end, INDICES levels, TRIANGLE) {
  for (uint level = first; level < end; ++level) {
    for (uint n = levels[level] + get_local_id(0); n < levels[level + 1]; n += get_local_size(0)) {
      substitute(n, order, starts, columns, entries, diagonal, x);
    }
#if !ON_CPU
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  }
}
)cl"
