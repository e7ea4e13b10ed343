R"cl(
// Puts each sum together from its remainders, and finishes it.

// A number modulo 2^128.
typedef struct {
  ulong low, high;
} wide;

INLINE wide times(wide a, uint b) {
  const wide product = {a.low * b, a.high * b + mul_hi(a.low, (ulong)b)};
  return product;
}

INLINE wide plus(wide a, wide b) {
  const wide sum = {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
  return sum;
}

INLINE wide negated(wide a) {
  const wide negative = {-a.low, ~a.high + (a.low == 0)};
  return negative;
}

// Rounds once. The bits that do not fit 64 leave a mark in the last one.
INLINE element scaled_value(wide number, int exponent) {
  const bool is_negative = (long)number.high < 0;
  const wide size = is_negative ? negated(number) : number;
  const int excess = 64 - clz(size.high);
  const ulong lost = excess == 0 ? 0 : size.low << (64 - excess);
  const ulong kept =
      excess == 0 ? size.low : size.high << (64 - excess) | size.low >> excess | (lost != 0);
  const element value = ldexp((element)kept, exponent + excess);
  return is_negative ? -value : value;
}

// The left factor's residues include the inverses. So the sum is that of each remainder times the
// other moduli, less the nearest multiple of them all. Three moduli at a time fit 32 bits.
INLINE wide from_remainders(global const uchar* remainders, ulong step) {
  wide sum = {0, 0}, all = {1, 0};
  float multiple = 0;
  UNROLLED for (uint first = 0; first < MODULI; first += 3) {
    uint part = 0, product = 1;
    UNROLLED for (uint m = first; m < first + 3 && m < MODULI; ++m) {
      part = part * moduli[m] + remainders[m * step] * product;
      product *= moduli[m];
    }
    sum = plus(times(sum, product), times(all, part));
    all = times(all, product);
    multiple += part * (1.f / product);
  }
  return plus(sum, times(negated(all), convert_uint_rte(multiple)));
}

// For the block of `height` x `width` sums at (top, left).
KERNEL_OF(256)
from_residues(ulong top, ulong left, ulong height, ulong width, global const uchar* remainders,
              global const element* left_norms, global const element* right_norms,
              PRODUCT_PARAMETERS RESULT_PARAMETERS) {
  const uint groups_across = (width / PARTS + 255) / 256, y = (uint)get_group_id(0) / groups_across;
  const ulong x = (((uint)get_group_id(0) - y * groups_across) * 256 + get_local_id(0)) * PARTS;
  if (x >= width || !HAS_TURN) {
    return;
  }
  element sums[2];
  UNROLLED for (uint part = 0; part < PARTS; ++part) {
    sums[part] =
        scaled_value(from_remainders(remainders + y * width + x + part, height * width),
                     -scale_for(left_norms[top + y]) - scale_for(right_norms[left + x + part]));
  }
  const ulong i = top + y, j = (left + x) / PARTS;
  result_store(result_compute(FUSED(sums), i, j, 1 RESULT_ARGUMENTS), i, j, 1 RESULT_ARGUMENTS);
}
)cl"
