R"cl(
// Bluestein's chirp exp(i pi j^2 / size) for -size < j < size, wrapped round a row of `padded`
// elements. A work-item writes `run` of them.

KERNEL chirp(ulong size, ulong padded, ulong run, global NUMBER* row) {
  const ulong first = get_global_id(0) * run;
  for (ulong at = first; at < min(first + run, padded); ++at) {
    const ulong j = min(at, padded - at);
    row[at] = j < size ? conjugate(root(j * j % (2 * size), 2 * size)) : ZERO;
  }
}
)cl"
