R"cl(
// For matrices whose unknowns come in nodes of `block` each: block Jacobi, and multigrid with
// candidates, which are the vectors that its coarse levels must represent.

// The place of the largest entry of column j, from row `top` down.
INLINE uint pivot_row(global const number* square, uint block, uint top, uint j) {
  uint best = top;
  for (uint i = top + 1; i < block; ++i) {
    best = MODULUS(square[i * block + j]) > MODULUS(square[best * block + j]) ? i : best;
  }
  return best;
}

INLINE void swap_rows(global number* square, uint block, uint i, uint other) {
  for (uint j = 0; j < block; ++j) {
    const number kept = square[i * block + j];
    square[i * block + j] = square[other * block + j];
    square[other * block + j] = kept;
  }
}

// Row i becomes `kept` times itself plus `added` times another.
INLINE void combine_rows(global number* square, uint block, uint i, number kept, uint other,
                         number added) {
  for (uint j = 0; j < block; ++j) {
    square[i * block + j] =
        TIMES(kept, square[i * block + j]) + TIMES(added, square[other * block + j]);
  }
}

// Inverts each diagonal block by Gauss-Jordan elimination, in `copies`. An unknown without a pivot
// is set to zero, and `first_singular` falls to the first such row. With `magnitudes`, so is one
// whose pivot is only their rounding.
kernel void invert_blocks(ulong nodes, ulong block, INDICES starts, INDICES columns,
                          global const number* values, global const real* magnitudes,
                          global number* copies, global uint* inverse_columns,
                          global number* inverses, global uint* first_singular) {
  FOR_EACH(node, nodes) {
    const uint first = node * block;
    global number* const copy = copies + first * block;
    global number* const inverse = inverses + first * block;
    for (uint i = 0; i < block; ++i) {
      for (uint j = 0; j < block; ++j) {
        const uint k = position_in_row(starts, columns, first + i, first + j);
        copy[i * block + j] = k != NONE ? values[k] : ZERO;
        inverse[i * block + j] = i == j ? ONE : ZERO;
        inverse_columns[(first + i) * block + j] = first + j;
      }
    }
    for (uint j = 0; j < block; ++j) {
      const real noise = magnitudes ? 4 * REAL_EPSILON * magnitudes[first + j] : 0;
      const uint best = pivot_row(copy, block, j, j);
      const number pivot = copy[best * block + j];
      number scale = OVER(ONE, pivot);
      if (MODULUS(pivot) > noise && MODULUS(scale) < INFINITY) {
        swap_rows(copy, block, j, best);
        swap_rows(inverse, block, j, best);
      } else {
        atomic_min(first_singular, first + j);
        scale = ZERO;
      }
      combine_rows(copy, block, j, scale, j, ZERO);
      combine_rows(inverse, block, j, scale, j, ZERO);
      for (uint i = 0; i < block; ++i) {
        const number factor = i == j ? ZERO : -copy[i * block + j];
        combine_rows(copy, block, i, ONE, j, factor);
        combine_rows(inverse, block, i, ONE, j, factor);
      }
    }
  }
}

// Two factors whose product has the squared norm of each block, with the diagonal scaled to ones.
// The left has a row for each node, and the right a one in each row, in the column of its node.
kernel void measure_blocks(ulong rows, ulong block, INDICES starts, INDICES columns,
                           global const number* values, global const number* inverse_diagonal,
                           global uint* node_starts, global number* squares, global uint* one_each,
                           global uint* nodes, global number* ones) {
  FOR_EACH(i, rows) {
    FOR_ROW(k, starts, i) {
      const real size = MODULUS(values[k]);
      squares[k] = size * MODULUS(inverse_diagonal[i]) *
                   (size * MODULUS(inverse_diagonal[columns[k]])) * ONE;
    }
    if (i == 0) {
      node_starts[0] = one_each[0] = 0;
    }
    if ((i + 1) % block == 0) {
      node_starts[(i + 1) / block] = starts[i + 1];
    }
    one_each[i + 1] = i + 1;
    nodes[i] = i / block;
    ones[i] = ONE;
  }
}

// Gives each row the `count` columns of its node's aggregate, and the candidates' values.
kernel void lay_candidates(ulong rows, ulong block, ulong count, INDICES aggregates,
                           global const number* candidates, global uint* starts,
                           global uint* columns, global number* values) {
  FOR_EACH(i, rows) {
    const uint aggregate = aggregates[i / block];
    for (uint n = 0; n < count; ++n) {
      columns[i * count + n] = aggregate == NONE ? NONE : aggregate * count + n;
      values[i * count + n] = candidates[i * count + n];
    }
    if (i == 0) {
      starts[0] = 0;
    }
    starts[i + 1] = (i + 1) * count;
  }
}

// Visits the rows of an aggregate.
#define FOR_MEMBERS(row)                                                                     \
  FOR_ROW(m, member_starts, aggregate)                                                       \
  for (global number* row = values + members[m] * block * count, *end = row + block * count; \
       row != end; row += count)

// Makes the columns of each aggregate orthonormal, by two passes of Gram-Schmidt. One that adds
// nothing becomes zero. The triangular factors are the candidates of the next level.
kernel void fit_candidates(ulong aggregates, ulong block, ulong count, INDICES member_starts,
                           INDICES members, global number* values, global number* factors) {
  FOR_EACH(aggregate, aggregates) {
    global number* const factor = factors + aggregate * count * count;
    for (uint j = 0; j < count; ++j) {
      real before = 0, after = 0;
      FOR_MEMBERS(row) { before += SQUARED(row[j]); }
      for (uint i = 0; i < count; ++i) {
        factor[i * count + j] = ZERO;
      }
      for (uint step = 0; step < 2 * j; ++step) {
        const uint i = step % j;
        number part = ZERO;
        FOR_MEMBERS(row) { part += TIMES(CONJUGATED(row[i]), row[j]); }
        FOR_MEMBERS(row) { row[j] -= TIMES(part, row[i]); }
        factor[i * count + j] += part;
      }
      FOR_MEMBERS(row) { after += SQUARED(row[j]); }
      const real norm = sqrt(after) > 32 * REAL_EPSILON * sqrt(before) ? sqrt(after) : 0;
      FOR_MEMBERS(row) { row[j] = norm > 0 ? row[j] / norm : ZERO; }
      factor[j * count + j] = norm * ONE;
    }
  }
}

// The entries of D - weight * A, where D has A's diagonal blocks. The rows of a hub are those of D.
kernel void weigh_blocks(ulong rows, ulong block, ulong hub_length, float weight, INDICES starts,
                         INDICES columns, global const number* values, global uint* kept,
                         global number* weighted) {
  FOR_EACH(i, rows) {
    const uint first = i / block * block;
    const bool is_hub = starts[first + block] - starts[first] > block * hub_length;
    FOR_ROW(k, starts, i) {
      const bool is_inside = columns[k] >= first && columns[k] < first + block;
      kept[k] = is_inside || !is_hub ? columns[k] : NONE;
      weighted[k] = ((is_inside ? 1 : 0) - (is_hub ? 0 : (real)weight)) * values[k];
    }
  }
}
)cl"
