R"cl(
// The passes over long lines on a CPU. A work-item takes a chunk, in order.

// Without `keys`, it also stores those that it computes, so that later kernels see the same.
KERNEL count_digits(PASS_PARAMETERS) {
  const chunk own = own_chunk(chunk_size, lines, length);
  if (!keys) {
    for (ulong k = own.first; k < own.end; ++k) {
      new_keys[own.line * length + k] = computed_key(own.line, k SORT_ARGUMENTS);
    }
  }
  global const key* const line = (keys ? keys : new_keys) + own.line * length;

  uint seen[QUERIES][DIGITS] = {{0}};
  ordinal prefixes[QUERIES];
  UNROLLED for (uint q = 0; q < QUERIES; ++q) {
    prefixes[q] = prefix_for(queries, own.line, q, shift);
  }
  for (ulong k = own.first; k < own.end; ++k) {
    const ordinal order = ordinal_of(line[k], flip);
    UNROLLED for (uint q = 0; q < QUERIES; ++q) {
      seen[q][digit_in_pass(order, shift, prefixes[q])] += is_counted(order, shift, prefixes[q]);
    }
  }
  for (uint q = 0; q < QUERIES; ++q) {
    for (uint digit = 0; digit < DIGITS; ++digit) {
      counts_of(own, q, chunks, counts, totals)[digit] = seen[q][digit];
    }
  }
}

// Replaces each count by the sum over the earlier chunks. A work-item takes `width` digits.
KERNEL sum_counts(ulong width, PASS_PARAMETERS) {
  for (ulong number = get_group_id(0) * width; number < (get_group_id(0) + 1) * width; ++number) {
    global position* const column = counts + number / DIGITS * chunks * DIGITS + number % DIGITS;
    position sum = 0;
    for (ulong c = 0; c < chunks; ++c) {
      const position counted = column[c * DIGITS];
      column[c * DIGITS] = sum;
      sum += counted;
    }
    totals[number] = sum;
  }
}

#if !SEEKING

// Places the keys.
KERNEL act_on_counts(PASS_PARAMETERS) {
  const chunk own = own_chunk(chunk_size, lines, length);
  const ordinal prefix = prefix_for(queries, own.line, 0, shift);
  position next[DIGITS], before = 0;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    next[digit] = before + (chunks > 1 ? counts_of(own, 0, chunks, counts, totals)[digit] : 0);
    before += totals[own.line * DIGITS + digit];
  }
  for (ulong k = own.first; k < own.end; ++k) {
    const key bits = keys[own.line * length + k];
    const position place = next[digit_in_pass(ordinal_of(bits, flip), shift, prefix)]++;
    put(own.line, place, bits, position_at(own.line, k SORT_ARGUMENTS) SORT_ARGUMENTS);
  }
}

#endif
)cl"
