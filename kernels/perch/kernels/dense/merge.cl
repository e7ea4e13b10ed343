R"cl(
// One level of divide and conquer, for eigenvalues or, if `singular`, singular values.
//
// Each block merges two solved halves. Its new values are the roots of the secular equation
// 1 + sum of weight^2 / (pole - x) = 0, where for singular values the poles and x are squared. A
// team has one position in its block: a root, or after those a value that was deflated. It is a
// warp where that runs in step, and else one work-item.

// These two are `dense::merge_entry` and `dense::merge_root`.
typedef struct {
  real pole, weight, cosine, sine;
  int first, middle, end, poles_end, source, partner;
} entry;

typedef struct {
  real offset, weight, top, bottom;
  int origin;
} root;

#define TEAM (NVIDIA ? WARP : 1)
#define MEMBER (ITEM % TEAM)
#define FOR_MEMBERS(n, from, to) UNROLLED_ON_GPU(4) FOR_EVERY(TEAM, n, (from) + MEMBER, to)

// Every member gets the same bits.
INLINE real merged_over_team(real own, bool multiplies) {
#if NVIDIA
  UNROLLED for (int distance = TEAM / 2; distance > 0; distance /= 2) {
    const real other = shuffle_xor(own, distance);
    own = multiplies ? own * other : own + other;
  }
#endif
  return own;
}

INLINE real sum_of_team(real own) { return merged_over_team(own, false); }

#define MERGE_PARAMETERS ulong size, ulong singular, ARRAY(entry, plan), ARRAY(root, roots)
#define TAKE_OWN_POSITION                     \
  global const entry* const plan = plan_data; \
  global root* const roots = roots_data;      \
  const int at = get_global_id(0) / TEAM;     \
  if (at >= size) {                           \
    return;                                   \
  }                                           \
  const entry own = plan[at]

// A root is kept as an offset from its nearest pole, so its distance to every pole is accurate.
INLINE real gap(real pole, real origin, bool singular) {
  return (pole - origin) * (singular ? pole + origin : 1);
}

// Some terms of the equation, and the weight^2 that would give their slope to a single pole.
typedef struct {
  real sum, weight;
} terms;

// The terms of `count` poles, from the farthest to the one at the distance `nearest`.
INLINE terms terms_of(global const entry* farthest, int count, int step, real origin, real offset,
                      real nearest, bool singular) {
  terms total = {0, 0};
  FOR_MEMBERS(n, 0, count) {
    const real weight = farthest[n * step].weight;
    const real ratio = weight / (gap(farthest[n * step].pole, origin, singular) - offset);
    total.sum += weight * ratio;
    total.weight += (ratio * nearest) * (ratio * nearest);
  }
  const terms merged = {sum_of_team(total.sum), sum_of_team(total.weight)};
  return merged;
}

// The root of level - near / x + far / (width - x) between 0 and `width`.
INLINE real root_of_two_poles(real level, real near, real far, real width) {
  const real middle = level * width + far, sum = middle + near;
  const real spread = sqrt((middle - near) * (middle - near) + 4 * near * far);
  return sum > 0 ? 2 * near / (sum + spread) * width : (sum - spread) / (2 * level);
}

// Each round replaces the poles on either side by one that matches their value and slope, and
// solves that. If the result leaves the bracket, it bisects instead.
KERNEL find_roots(MERGE_PARAMETERS) {
  TAKE_OWN_POSITION;
  if (at >= own.poles_end) {
    return;
  }
  const bool last = at + 1 == own.poles_end;
  real squares = 0;
  FOR_MEMBERS(n, own.first, ONLY_IF(last, at + 1)) { squares += plan[n].weight * plan[n].weight; }
  const real width = last ? 2 * sum_of_team(squares) : gap(plan[at + 1].pole, own.pole, singular);

  int origin = at;
  real low = 0, high = width, offset = width / 2;
  for (int round = 0; round < 100; ++round) {
    const real from = plan[origin].pole;
    const real below = origin == at ? -offset : -width - offset;
    const real above = origin == at ? width - offset : -offset;
    const terms lower =
        terms_of(plan + own.first, at + 1 - own.first, 1, from, offset, below, singular);
    const terms upper = terms_of(plan + own.poles_end - 1, own.poles_end - 1 - at, -1, from, offset,
                                 above, singular);
    const real value = 1 + lower.sum + upper.sum;
    if (round == 0 && !last && value < 0) {
      origin = at + 1;
      offset = -offset;
      high = 0;
    }
    low = value < 0 ? offset : low;
    high = value < 0 ? high : offset;

    const real level = value - lower.weight / below - (last ? 0 : upper.weight / above);
    real guess = lower.weight / level;
    if (!last) {
      const bool from_below = origin == at;
      const real near = from_below ? lower.weight : upper.weight;
      const real far = from_below ? upper.weight : lower.weight;
      guess = root_of_two_poles(level, near, far, from_below ? width : -width);
    }
    const bool inside = low < guess && guess < high;
    const bool value_vanishes = fabs(value) <= 4 * EPSILON * (1 - lower.sum + upper.sum);
    const bool step_vanishes = fmin(fabs(guess - offset), high - low) <= 2 * EPSILON * fabs(offset);
    if (value_vanishes || step_vanishes) {
      offset = inside ? guess : offset;
      break;
    }
    offset = inside ? guess : (low + high) / 2;
  }
  roots[at].origin = origin;
  roots[at].offset = offset;
}

// The weights for which the computed roots are exact. With those, the vectors are orthogonal
// however close the roots are (Gu and Eisenstat).
KERNEL refit_weights(MERGE_PARAMETERS) {
  TAKE_OWN_POSITION;
  if (at < own.poles_end) {
    real product = 1;
    FOR_MEMBERS(n, own.first, own.poles_end) {
      const real distance = gap(plan[roots[n].origin].pole, own.pole, singular) + roots[n].offset;
      product *= distance / (n == at ? 1 : gap(plan[n].pole, own.pole, singular));
    }
    roots[at].weight = copysign(sqrt(fabs(merged_over_team(product, true))), own.weight);
  }
}

// Column `at` of `mixture` gets the new vector in terms of the halves' vectors: a right singular
// vector or an eigenvector, or else a `left` singular vector.
KERNEL mix_vectors(MERGE_PARAMETERS, ulong left, MATRIX(mixture)) {
  TAKE_OWN_POSITION;
  const bool deflated = at >= own.poles_end;
  const int first_fixed = deflated ? own.first : own.poles_end;
  FOR_MEMBERS(n, first_fixed, own.end) { AT(mixture, plan[n].source, at) = n == at; }
  if (!deflated) {
    const int origin = roots[at].origin;
    const real from = plan[origin].pole;
    const real offset = roots[at].offset;
    // This keeps the squares in range.
    const real unit = left && origin == own.first ? 1 : fabs(offset);
    real squares = 0;
    for (int storing = 0; storing < 2; ++storing) {
      const real scale = storing ? 1 / sqrt(sum_of_team(squares)) : 1;
      FOR_MEMBERS(n, own.first, own.poles_end) {
        const real pole = plan[n].pole;
        const real right = roots[n].weight * (unit / (gap(pole, from, singular) - offset));
        const real of_left = n == own.first ? -unit : pole * right;
        const real element = left ? of_left : right;
        squares += element * element;
        if (storing) {
          AT(mixture, plan[n].source, at) = element * scale;
        }
      }
    }
  }

  // Undoes deflation's rotations, latest first. The last position's joins two right null vectors.
#if NVIDIA
  SYNC_WARP;
#endif
  for (int n = own.poles_end; n < ONLY_IF(MEMBER == 0, own.end - (int)left); ++n) {
    const entry turn = plan[n];
    if (turn.partner != turn.source) {
      const real a = AT(mixture, turn.source, at), b = AT(mixture, turn.partner, at);
      AT(mixture, turn.source, at) = turn.cosine * a + turn.sine * b;
      AT(mixture, turn.partner, at) = turn.cosine * b - turn.sine * a;
    }
  }
}

// The new vectors of blocks that are too small and many for a product each. A group takes one.
KERNEL combine_vectors(MERGE_PARAMETERS, MATRIX(to), MATRIX(halves), MATRIX(mixture)) {
  const int at = get_group_id(0);
  const entry own = plan_data[at];
  FOR_ITEMS(i, own.first, own.end) {
    const bool in_first_half = i < own.middle;
    const int half_first = in_first_half ? own.first : own.middle;
    const int half_end = in_first_half ? own.middle : own.end;
    real sum = 0;
    UNROLLED_ON_GPU(4) FOR_EVERY(1, k, half_first, half_end) {
      sum += AT(halves, i, k) * AT(mixture, k, at);
    }
    AT(to, i, at) = sum;
  }
}

// The ends of the new vectors, which couple them to their neighbours on the next level.
KERNEL read_ends(MERGE_PARAMETERS, MATRIX(vectors)) {
  TAKE_OWN_POSITION;
  roots[at].top = AT(vectors, own.first, at);
  roots[at].bottom = AT(vectors, own.end - 1, at);
}
)cl"
