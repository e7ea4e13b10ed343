R"cl(
// Random numbers as a pure function of a seed and a position, by the Philox-4x32-10 generator of
// Salmon, Moraes, Dror and Shaw. It needs only integers, so every device gives the same bits.

typedef struct {
  u64 first, second;
} random_bits;

// A CPU keeps the 32-bit words in 64-bit lanes, where one multiplication gives both halves.
#if LANES == 1
typedef uint philox_word;
#define HIGH_HALF(a, b) mul_hi(a, b)
#else
typedef u64 philox_word;
#define HIGH_HALF(a, b) ((a) * (b) >> 32)
#endif

INLINE random_bits philox(u64 position, u64 seed) {
  const uint low = 0xffffffff, factor0 = 0xd2511f53, factor2 = 0xcd9e8d57;
  philox_word word0 = position & low, word1 = position >> 32, word2 = 0, word3 = 0;
  philox_word key0 = seed & low, key1 = seed >> 32;
  UNROLLED for (int pass = 0; pass < 10; ++pass) {
    const philox_word high0 = HIGH_HALF(word0, factor0), low0 = word0 * factor0 & low;
    word0 = HIGH_HALF(word2, factor2) ^ word1 ^ key0;
    word1 = word2 * factor2 & low;
    word2 = high0 ^ word3 ^ key1;
    word3 = low0;
    key0 = (key0 + 0x9e3779b9) & low;
    key1 = (key1 + 0xbb67ae85) & low;
  }
  const random_bits bits = {(u64)word0 << 32 | word1, (u64)word2 << 32 | word3};
  return bits;
}

// A multiple of 2^-digits in [0, 1), which a type with that many digits holds exactly.
#define FRACTION(bits, digits) (CONVERT(T)((bits) >> (64 - digits)) / (OP(one))(1UL << digits))

#define UNIFORM(position, seed, digits) FRACTION(philox(position, seed).first, digits)

// The Box-Muller transform.
#define NORMAL(position, seed, digits)                                  \
  (sqrt(-2 * log(1 - FRACTION(philox(position, seed).first, digits))) * \
   cospi(2 * FRACTION(philox(position, seed).second, digits)))
)cl"
