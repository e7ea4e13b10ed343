R"cl(
// The set-up of a level of smoothed aggregation: first its smoother, and then its aggregates.

// The vector with this seed from random_uniform, less one half.
INLINE real noise_at(ulong i) {
  const uint digits = sizeof(real) == 8 ? 53 : 24;
  return (real)(philox(i, 1).first >> (64 - digits)) / (real)(1UL << digits) - 0.5f;
}

INLINE number entry_at(INDICES starts, INDICES columns, global const number* values, uint i,
                       uint j) {
  const uint k = position_in_row(starts, columns, i, j);
  return k != NONE ? values[k] : ZERO;
}

// Whether a row has nothing beside its diagonal, like one that fixes a value on a boundary.
INLINE bool is_fixed(INDICES starts, INDICES columns, global const number* values, uint i) {
  FOR_ROW(k, starts, i) {
    if (columns[k] != i && MODULUS(values[k]) > 0) {
      return false;
    }
  }
  return true;
}

// Sets found[0] unless the matrix is Hermitian, but for rounding and for the columns of fixed rows.
// Sets found[1] unless every diagonal entry is positive, and about outweighs the rest of its row.
kernel void survey(TILED, ulong rows, global const number* values, global uint* found) {
#define ENTRY(i, j) entry_at(starts, columns, values, i, j)
  FOR_ENTRIES(k, i) {
    const uint j = columns[k];
    const number mirrored = ENTRY(j, i);
    const real difference = MODULUS(values[k] - CONJUGATED(mirrored));
    if (difference > 0 &&
        difference > 1e-4f * sqrt(MODULUS(ENTRY(i, i))) * sqrt(MODULUS(ENTRY(j, j))) &&
        !is_fixed(starts, columns, values, i) && !is_fixed(starts, columns, values, j)) {
      found[0] = 1;
    }
  }
  FOR_EACH(i, rows) {
    real excess = 0;
    FOR_ROW(k, starts, i) {
      excess +=
          columns[k] == i ? (1 + 16 * REAL_EPSILON) * REAL_PART(values[k]) : -MODULUS(values[k]);
    }
    if (!(excess >= 0)) {
      found[1] = 1;
    }
  }
}

// A diagonal entry gets zero if it has no finite inverse, or is only the rounding of terms with
// that row's magnitude. `first_zero` falls to the first row whose entry is zero or NaN. With
// `by_sums`, each entry first gets the size of its whole row. `start` gets noise in the scale of
// each row, for the power iteration.
kernel void invert_diagonal(ulong rows, ulong by_sums, INDICES starts, INDICES columns,
                            global const number* values, global const real* magnitudes,
                            global number* inverse_diagonal, global number* start,
                            global uint* first_zero) {
  FOR_EACH(i, rows) {
    number diagonal = ZERO;
    real sum = 0;
    FOR_ROW(k, starts, i) {
      diagonal = columns[k] == i ? values[k] : diagonal;
      sum += by_sums ? MODULUS(values[k]) : 0;
    }
    if (!(MODULUS(diagonal) > 0)) {
      atomic_min(first_zero, (uint)i);
    }
    const number inverse = OVER(ONE, by_sums ? diagonal / MODULUS(diagonal) * sum : diagonal);
    const real size = MODULUS(inverse);
    const bool is_of_use =
        size < INFINITY && (!magnitudes || MODULUS(diagonal) > 4 * REAL_EPSILON * magnitudes[i]);
    inverse_diagonal[i] = is_of_use ? inverse : ZERO;
    start[i] = is_of_use ? sqrt(size) * noise_at(i) * ONE : ZERO;
  }
}

#define LARGEST_GROUP 128

// Sums a `term` for the entries k of each row i, and then makes a `store` of that `sum`. Each group
// takes a run of rows, and each of its teams one row at a time.
#define SUM_ROWS(type, term, store)                                                          \
  local type parts[LARGEST_GROUP];                                                           \
  const uint members = team, item = get_local_id(0), member = item % members;                \
  const uint teams = (uint)get_local_size(0) / members;                                      \
  const uint share = ((uint)rows - 1) / (uint)get_num_groups(0) + 1;                         \
  const uint first = get_group_id(0) * share;                                                \
  ROLLED for (uint offset = 0; offset < share; offset += teams) {                            \
    const uint i = first + offset + item / members;                                          \
    const bool is_row = i < rows && i < first + share;                                       \
    type sum = (type)(0);                                                                    \
    if (is_row) {                                                                            \
      ROLLED for (uint k = starts[i] + member, end = starts[i + 1]; k < end; k += members) { \
        sum += term;                                                                         \
      }                                                                                      \
    }                                                                                        \
    parts[item] = sum;                                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                            \
    if (is_row && member == 0) {                                                             \
      ROLLED for (uint other = 1; other < members; ++other) { sum += parts[item + other]; }  \
      store;                                                                                 \
    }                                                                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                                            \
  }

// A row of the finest level has no magnitude but that of its diagonal.
INLINE real weighted_magnitude(number weight, uint j, global const real* magnitudes,
                               global const number* inverse_diagonal) {
  const real magnitude = magnitudes ? magnitudes[j] : 1 / MODULUS(inverse_diagonal[j]);
  return magnitude < INFINITY ? SQUARED(weight) * magnitude : 0;
}

// The size of the terms that cancel in each diagonal entry of the next level.
kernel void restrict_magnitudes(ulong rows, ulong team, INDICES starts, INDICES columns,
                                global const number* restriction, global const real* magnitudes,
                                global const number* inverse_diagonal, global real* coarse) {
  SUM_ROWS(real, weighted_magnitude(restriction[k], columns[k], magnitudes, inverse_diagonal),
           coarse[i] = sum);
}

// next = inverse(D) * A * v / norm.
kernel void power_step(ulong rows, ulong team, INDICES starts, INDICES columns,
                       global const number* values, global const number* inverse_diagonal,
                       global const number* v, global const real* norm, global number* next) {
  SUM_ROWS(number, TIMES(values[k], v[columns[k]]),
           next[i] = TIMES(inverse_diagonal[i], sum) / *norm);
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

// With an `inverse_diagonal`, entries are compared as if the diagonal were scaled to ones, and
// those with the diagonal's sign count as negative. Errors are smooth only along the others.
INLINE real strength_of(number entry, uint i, uint j, global const number* inverse_diagonal) {
  if (i == j || !inverse_diagonal) {
    return i == j ? 0 : MODULUS(entry);
  }
  const real size = MODULUS(entry) * sqrt(MODULUS(inverse_diagonal[j]));
  return REAL_PART(TIMES(entry, inverse_diagonal[i])) < 0 ? size : -size;
}

// `strong` gets the columns of the diagonal and the strong entries, and NONE for the rest and for
// columns beyond `reach`. A node with no neighbour is left to the smoother. A hub is a root that
// has none, since its row would otherwise join every aggregate to every other.
#define STRENGTH(k) strength_of(values[k], i, columns[k], inverse_diagonal)

// Unrolled, its square roots would add a tenth of a second to NVIDIA's first build.
kernel void find_strong(ulong rows, ulong reach, ulong hub_length, float threshold, INDICES starts,
                        INDICES columns, global const number* values,
                        global const number* inverse_diagonal, global uint* strong,
                        global uint* states) {
  FOR_EACH(i, rows) {
    const bool is_hub = starts[i + 1] - starts[i] > hub_length;
    real strongest = 0;
    ROLLED FOR_ROW(k, starts, i) { strongest = fmax(strongest, STRENGTH(k)); }
    ROLLED FOR_ROW(k, starts, i) {
      const bool is_strong = !is_hub && columns[k] < reach && STRENGTH(k) > threshold * strongest;
      strong[k] = columns[k] == i || is_strong ? columns[k] : NONE;
    }
    const uint connected = is_hub ? ROOT : UNDECIDED | priority_of(i);
    states[i] = strongest > 0 ? connected : MEMBER;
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

// The entries of I - weight * inverse(D) * F, where F is A with its weak entries moved to the
// diagonal. D is A's diagonal or, with `by_sums`, has the sizes of F's rows. A row without a
// strong entry is that of I.
kernel void weigh_smoother(ulong rows, ulong by_sums, float weight, INDICES starts, INDICES strong,
                           global const number* values, global const number* inverse_diagonal,
                           global number* smoother) {
  FOR_EACH(i, rows) {
    number diagonal = ZERO;
    real beside = 0;
    FOR_ROW(k, starts, i) {
      const bool is_moved = strong[k] == NONE || strong[k] == i;
      diagonal += is_moved ? values[k] : ZERO;
      beside += is_moved ? 0 : MODULUS(values[k]);
    }
    number scale = beside > 0 ? -weight * inverse_diagonal[i] : ZERO;
    if (by_sums && MODULUS(scale) > 0) {
      scale = scale / MODULUS(inverse_diagonal[i]) / (MODULUS(diagonal) + beside);
    }
    FOR_ROW(k, starts, i) {
      smoother[k] = strong[k] == i ? ONE + TIMES(scale, diagonal) : TIMES(scale, values[k]);
    }
  }
}
)cl"
