R"cl(
// Short forward transforms in registers. A `point` is one complex number of each of WIDE_LINES
// lines, which are transformed side by side. Where a radix is a constant, all loops here unroll,
// and all roots are constants too.

#if WIDE_LINES == 1
typedef NUMBER point;
#define TIMES_I(a) (point)(-(a).y, (a).x)
#elif WIDE_LINES == 2
typedef JOIN(REAL, 4) point;
#define TIMES_I(a) ((a).s1032 * (point)(-1, 1, -1, 1))
#elif WIDE_LINES == 4
typedef JOIN(REAL, 8) point;
#define TIMES_I(a) ((a).s10325476 * (point)(-1, 1, -1, 1, -1, 1, -1, 1))
#else
typedef JOIN(REAL, 16) point;
#define TIMES_I(a) \
  ((a).s1032547698badcfe * (point)(-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1))
#endif

INLINE point rotated(point a, NUMBER by) { return a * by.x + TIMES_I(a) * by.y; }

INLINE void apply_twiddles(point* v, uint radix, const NUMBER* twiddles) {
  UNROLLED for (uint r = 1; r < radix; ++r) { v[r] = rotated(v[r], twiddles[r]); }
}

INLINE void fill_roots(NUMBER* roots, uint radix) {
  UNROLLED for (uint k = 0; k < radix; ++k) { roots[k] = root(k, radix); }
}

// Frequencies k and radix - k share their cosines and their sines, which halves the work. The roots
// of this radix stand `apart` in `roots`.
INLINE void odd_butterfly(point* v, uint radix, const NUMBER* roots, uint apart) {
  point sums[MOST_RADIX / 2 + 1], differences[MOST_RADIX / 2 + 1];
  const point first = v[0];
  UNROLLED for (uint j = 1; j <= radix / 2; ++j) {
    sums[j] = v[j] + v[radix - j];
    differences[j] = TIMES_I(v[j] - v[radix - j]);
    v[0] += sums[j];
  }
  UNROLLED for (uint k = 1; k <= radix / 2; ++k) {
    point even = first + sums[1] * roots[k * apart].x;
    point odd = differences[1] * roots[k * apart].y;
    uint power = k;
    UNROLLED for (uint j = 2; j <= radix / 2; ++j) {
      power += power + k < radix ? k : k - radix;
      even += sums[j] * roots[power * apart].x;
      odd += differences[j] * roots[power * apart].y;
    }
    v[k] = even + odd;
    v[radix - k] = even - odd;
  }
}

// The radix is 2, 4 or odd.
INLINE void simple_butterfly(point* v, uint radix, const NUMBER* roots, uint apart) {
  if (radix == 2) {
    const point difference = v[0] - v[1];
    v[0] += v[1];
    v[1] = difference;
  } else if (radix == 4) {
    const point even_sum = v[0] + v[2], even_difference = v[0] - v[2];
    const point odd_sum = v[1] + v[3], odd_difference = TIMES_I(v[1] - v[3]);
    v[0] = even_sum + odd_sum;
    v[1] = even_difference - odd_difference;
    v[2] = even_sum - odd_sum;
    v[3] = even_difference + odd_difference;
  } else {
    odd_butterfly(v, radix, roots, apart);
  }
}

// One step of decimation in frequency, which cuts each block of `span` points into `factor`.
INLINE void decimate(point* v, uint radix, uint span, uint factor, const NUMBER* roots) {
  const uint stride = span / factor;
  UNROLLED for (uint n = 0; n < radix / factor; ++n) {
    const uint j = n % stride, first = n / stride * span + j;
    point own[MOST_RADIX];
    UNROLLED for (uint r = 0; r < factor; ++r) { own[r] = v[first + r * stride]; }
    simple_butterfly(own, factor, roots, radix / factor);
    UNROLLED for (uint r = 0; r < factor; ++r) {
      const uint power = j * r * (radix / span);
      v[first + r * stride] = power == 0           ? own[r]
                              : 4 * power == radix ? -TIMES_I(own[r])
                                                   : rotated(own[r], roots[power]);
    }
  }
}

INLINE uint simple_factor(uint n) {
  return n % 4 == 0 ? 4 : n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : n % 5 == 0 ? 5 : n;
}

// The radix is a constant up to 32, and so a product of at most three simple factors.
INLINE void butterfly(point* v, uint radix) {
  const uint a = simple_factor(radix), b = simple_factor(radix / a), c = radix / a / b;
  NUMBER roots[MOST_RADIX];
  fill_roots(roots, radix);
  decimate(v, radix, radix, a, roots);
  if (b > 1) {
    decimate(v, radix, b * c, b, roots);
  }
  if (c > 1) {
    decimate(v, radix, c, c, roots);
  }
  point ordered[MOST_RADIX];
  UNROLLED for (uint k = 0; k < radix; ++k) {
    ordered[k] = v[k % a * b * c + k / a % b * c + k / a / b];
  }
  UNROLLED for (uint k = 0; k < radix; ++k) { v[k] = ordered[k]; }
}
)cl"
