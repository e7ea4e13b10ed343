R"cl(
// The set-up of a level of smoothed aggregation: first its smoother, and then its aggregates.

// The vector with this seed from random_uniform, less one half.
INLINE real noise_at(ulong i) {
  const uint digits = sizeof(real) == 8 ? 53 : 24;
  return (real)(philox(i, 1).first >> (64 - digits)) / (real)(1UL << digits) - 0.5f;
}

// A diagonal entry without a finite inverse gets zero, and `first_zero` falls to the first row
// whose entry is zero or NaN. `start` gets noise in the scale of each row, for the power iteration.
kernel void invert_diagonal(ulong rows, INDICES starts, INDICES columns,
                            global const number* values, global number* inverse_diagonal,
                            global number* start, global uint* first_zero) {
  FOR_EACH(i, rows) {
    number diagonal = ZERO;
    FOR_ROW(k, starts, i) { diagonal = columns[k] == i ? values[k] : diagonal; }
    if (!(MODULUS(diagonal) > 0)) {
      atomic_min(first_zero, (uint)i);
    }
    const number inverse = OVER(ONE, diagonal);
    const real size = MODULUS(inverse);
    inverse_diagonal[i] = size < INFINITY ? inverse : ZERO;
    start[i] = size < INFINITY ? sqrt(size) * noise_at(i) * ONE : ZERO;
  }
}

#define LARGEST_GROUP 128

// next = inverse(D) * A * v / norm. Each group takes a run of rows, and each of its teams one row
// at a time.
kernel void power_step(ulong rows, ulong team, INDICES starts, INDICES columns,
                       global const number* values, global const number* inverse_diagonal,
                       global const number* v, global const real* norm, global number* next) {
  local number parts[LARGEST_GROUP];
  const uint members = team, item = get_local_id(0), member = item % members;
  const uint teams = (uint)get_local_size(0) / members;
  const uint share = ((uint)rows - 1) / (uint)get_num_groups(0) + 1;
  const uint first = get_group_id(0) * share;
  ROLLED for (uint offset = 0; offset < share; offset += teams) {
    const uint i = first + offset + item / members;
    const bool is_row = i < rows && i < first + share;
    number sum = ZERO;
    if (is_row) {
      ROLLED for (uint k = starts[i] + member, end = starts[i + 1]; k < end; k += members) {
        sum += TIMES(values[k], v[columns[k]]);
      }
    }
    parts[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_row && member == 0) {
      ROLLED for (uint other = 1; other < members; ++other) { sum += parts[item + other]; }
      next[i] = TIMES(inverse_diagonal[i], sum) / *norm;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// Aggregates grow around roots that are more than two strong connections apart, found in parallel
// rounds after Bell, Dalton and Olson (2012).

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

// Each other node joins the aggregate that has most of its neighbours, of the first few. The result
// is a sparse matrix that has a one in each row, in the column of the node's aggregate.
#define CANDIDATES 32

kernel void join_neighbours(ulong rows, INDICES starts, INDICES strong, INDICES joined,
                            global uint* one_each, global uint* aggregates, global number* ones) {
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
    if (i == 0) {
      one_each[0] = 0;
    }
    one_each[i + 1] = i + 1;
    aggregates[i] = best;
    ones[i] = ONE;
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
