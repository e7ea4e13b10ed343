R"cl(
// Coarsening for smoothed aggregation. Aggregates grow around roots that are more than two strong
// connections apart, found in parallel rounds after Bell, Dalton and Olson (2012).

// A node's state. The undecided add a priority, and the highest within reach becomes a root.
#define MEMBER 0u
#define UNDECIDED 0x40000000u
#define ROOT 0x80000000u

// Shuffles the numbers below UNDECIDED, so no two priorities are equal.
INLINE uint priority_of(uint i) {
  for (uint round = 0; round < 3; ++round) {
    i = i * 0x2c1b3c6du % UNDECIDED;
    i ^= i >> 15;
  }
  return i;
}

// `strong` gets the columns of the diagonal and the strong entries, and NONE for the rest. Entries
// are compared within their row, as if the diagonal were scaled to ones. A node with no neighbour
// is left to the smoother.
#define STRENGTH(k) \
  (columns[k] == i ? 0 : MODULUS(values[k]) * sqrt(MODULUS(inverse_diagonal[columns[k]])))

kernel void find_strong(ulong rows, float threshold, INDICES starts, INDICES columns,
                        global const number* values, global const number* inverse_diagonal,
                        global uint* strong, global uint* states) {
  FOR_EACH(i, rows) {
    real strongest = 0;
    FOR_ROW(k, starts, i) { strongest = fmax(strongest, STRENGTH(k)); }
    FOR_ROW(k, starts, i) {
      strong[k] = columns[k] == i || STRENGTH(k) > threshold * strongest ? columns[k] : NONE;
    }
    states[i] = strongest > 0 ? UNDECIDED | priority_of(i) : MEMBER;
  }
}

INLINE uint highest_around(uint i, INDICES starts, INDICES strong, INDICES states) {
  uint highest = states[i];
  FOR_ROW(k, starts, i) { highest = strong[k] != NONE ? max(highest, states[strong[k]]) : highest; }
  return highest;
}

kernel void spread_states(ulong rows, INDICES starts, INDICES strong, INDICES states,
                          global uint* nearby) {
  FOR_EACH(i, rows) { nearby[i] = highest_around(i, starts, strong, states); }
}

// `roots` gets 1 or 0, and `unfinished` gets the number of the round if another is needed.
kernel void decide_states(ulong rows, ulong round, INDICES starts, INDICES strong, INDICES nearby,
                          global uint* states, global uint* roots, global uint* unfinished) {
  bool undecided = false;
  FOR_EACH(i, rows) {
    if (states[i] & UNDECIDED) {
      const uint highest = highest_around(i, starts, strong, nearby);
      if (highest == states[i] || highest == ROOT) {
        states[i] = highest == ROOT ? MEMBER : ROOT;
      } else {
        undecided = true;
      }
    }
    roots[i] = states[i] == ROOT;
  }
  if (undecided) {
    *unfinished = round;
  }
}

// Numbers the roots, and gives their neighbours those numbers too.
kernel void join_roots(ulong rows, INDICES starts, INDICES strong, INDICES states,
                       INDICES roots_before, global uint* aggregates) {
  FOR_EACH(i, rows) {
    uint root = states[i] == ROOT ? i : NONE;
    FOR_ROW(k, starts, i) {
      root = root == NONE && strong[k] != NONE && states[strong[k]] == ROOT ? strong[k] : root;
    }
    aggregates[i] = root == NONE ? NONE : roots_before[root];
  }
}

// Each other node joins the aggregate that has most of its neighbours, of the first few.
#define CANDIDATES 32

kernel void join_neighbours(ulong rows, INDICES starts, INDICES strong, INDICES joined,
                            global uint* aggregates) {
  FOR_EACH(i, rows) {
    uint best = joined[i], most_votes = 0, tried = best == NONE ? 0 : CANDIDATES;
    for (uint k = starts[i]; k < starts[i + 1] && tried < CANDIDATES; ++k) {
      const uint candidate = strong[k] != NONE ? joined[strong[k]] : NONE;
      if (candidate != NONE) {
        ++tried;
        uint votes = 0;
        FOR_ROW(n, starts, i) { votes += strong[n] != NONE && joined[strong[n]] == candidate; }
        best = votes > most_votes ? candidate : best;
        most_votes = max(votes, most_votes);
      }
    }
    aggregates[i] = best;
  }
}

// The entries of I - weight * inverse(D) * A, with A's weak entries moved to its diagonal.
kernel void weigh_smoother(ulong rows, float weight, INDICES starts, INDICES strong,
                           global const number* values, global const number* inverse_diagonal,
                           global number* smoother) {
  FOR_EACH(i, rows) {
    const number scale = -weight * inverse_diagonal[i];
    number weak = (number)(0);
    FOR_ROW(k, starts, i) { weak += strong[k] == NONE ? values[k] : (number)(0); }
    FOR_ROW(k, starts, i) {
      smoother[k] = strong[k] == i ? ONE + TIMES(scale, values[k] + weak) : TIMES(scale, values[k]);
    }
  }
}
)cl"
