R"cl(
// Sums the rows of the body that have each label. The labels come sorted, with the row of each.
//
// The sorted rows are the leaves of a tree in which each node has RUN children. A node whose leaves
// all have one label gets their sum, level by level. A label's sum is then that of the few nodes
// that cover its leaves. So the order is fixed, and no work-item has much to do however the labels
// are spread. A work-item takes LANES columns.

#define LABEL_PARAMETERS                                                                     \
  ulong each, ulong size, ulong cols, global NUMBER *nodes,                                  \
      global const STORED(FIRST_ARRAY) * labels, window labels_at, global const ulong *rows, \
      window rows_at BODY_PARAMETERS RESULT_PARAMETERS

#define BLOCKS ((cols + LANES - 1) / LANES)
#define LANES_IN(block) (uint) min((ulong)LANES, cols - (block) * LANES)
#define FOR_OWN(task, count)                                                                   \
  for (ulong task = get_global_id(0) * each; task < min((get_global_id(0) + 1) * each, count); \
       ++task)

// The nodes of the levels from 1 on follow each other.
INLINE ulong level_start(uint level, ulong size) {
  ulong start = 0;
  for (uint below = 1; below < level; ++below) {
    size /= RUN;
    start += size;
  }
  return start;
}

INLINE NUMBER sum_of(uint level, ulong first, ulong end, ulong block, ulong size, ulong cols,
                     global const NUMBER* nodes, global const ulong* rows BODY_PARAMETERS) {
  NUMBER sum = ZERO;
  if (level == 0) {
    for (ulong k = first; k < end; ++k) {
      sum += body_compute(rows[k], block * LANES, LANES_IN(block) BODY_ARGUMENTS).value[0];
    }
  } else {
    const ulong start = level_start(level, size);
    for (ulong k = first; k < end; ++k) {
      sum += nodes[(start + k) * BLOCKS + block];
    }
  }
  return sum;
}

#define SUM_OF(level, first, end) \
  sum_of(level, first, end, block, size, cols, nodes, rows BODY_ARGUMENTS)

KERNEL sum_level(ulong level, ulong leaves_each, LABEL_PARAMETERS) {
  FOR_OWN(task, size / leaves_each * BLOCKS) {
    const ulong node = task / BLOCKS, block = task % BLOCKS;
    if (labels[node * leaves_each] == labels[(node + 1) * leaves_each - 1]) {
      nodes[level_start(level, size) * BLOCKS + task] =
          SUM_OF(level - 1, node * RUN, (node + 1) * RUN);
    }
  }
}

INLINE ulong first_leaf(ulong label, global const STORED(FIRST_ARRAY) * labels, ulong size) {
  ulong first = 0;
  while (size > 0) {
    const ulong lower_half = size / 2;
    const bool is_beyond = (ulong)labels[first + lower_half] < label;
    first += is_beyond ? lower_half + 1 : 0;
    size = is_beyond ? size - lower_half - 1 : lower_half;
  }
  return first;
}

KERNEL sum_labels(ulong count, LABEL_PARAMETERS) {
  FOR_OWN(task, count * BLOCKS) {
    const ulong label = task / BLOCKS, block = task % BLOCKS;
    ulong first = first_leaf(label, labels, size), end = first_leaf(label + 1, labels, size);
    NUMBER sum = ZERO;
    for (uint level = 0; first < end; ++level) {
      const ulong first_parent = (first + RUN - 1) / RUN, end_parent = end / RUN;
      const ulong head_end = min(first_parent * RUN, end);
      sum += SUM_OF(level, first, head_end) + SUM_OF(level, max(end_parent * RUN, head_end), end);
      first = first_parent;
      end = end_parent;
    }
    const ulong j = block * LANES;
    result_store(result_compute(sum, label, j, LANES_IN(block) RESULT_ARGUMENTS), label, j,
                 LANES_IN(block) RESULT_ARGUMENTS);
  }
}
)cl"
