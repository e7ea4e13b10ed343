R"cl(
// The values of a polynomial at the elements of the body, by Horner's rule. A work-item takes LANES
// of them.

KERNEL polynomial(ulong size, ulong terms, global const STORED(NUMBER) * coefficients,
                  window at BODY_PARAMETERS RESULT_PARAMETERS) {
  const ulong j = get_global_id(0) * LANES;
  if (j >= size) {
    return;
  }
  const uint lanes = min(size - j, (ulong)LANES);
  const NUMBER x = body_compute(0, j, lanes BODY_ARGUMENTS).value[0];
  NUMBER sum = coefficients[at.offset + (terms - 1) * at.down];
  for (ulong power = terms - 1; power-- > 0;) {
    sum = TIMES(sum, x) + coefficients[at.offset + power * at.down];
  }
  result_store(result_compute(sum, 0, j, lanes RESULT_ARGUMENTS), 0, j, lanes RESULT_ARGUMENTS);
}
)cl"
