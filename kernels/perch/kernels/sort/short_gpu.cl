R"cl(
// Sorts lines that are no longer than a group. A work-item counts the keys that come before its
// own.

KERNEL sort_short_lines(ulong lines_each SORT_PARAMETERS) {
  local ordinal orders[GROUP];
  const uint item = get_local_id(0), width = length, k = item % width;
  const ulong line = get_group_id(0) * lines_each + item / width;
  const bool has_key = item / width < lines_each && line < lines;
  const key bits = has_key ? key_at(line, k SORT_ARGUMENTS) : 0;
  const ordinal own = ordinal_of(bits, flip);
  orders[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (has_key) {
    uint place = 0;
    for (uint other = 0; other < width; ++other) {
      const ordinal order = orders[item - k + other];
      place += (order < own) | ((order == own) & (other < k));
    }
    put(line, place, bits, position_at(line, k SORT_ARGUMENTS) SORT_ARGUMENTS);
  }
}
)cl"
