R"cl(
// Random numbers as a pure function of a seed and a position, by the Philox-4x32-10 generator of
// Salmon, Moraes, Dror and Shaw. It needs only integers, so every device gives the same bits.

typedef struct {
  u64 first, second;
} random_bits;

// The 32-bit words are kept in 64-bit lanes, where one multiplication gives both halves.
INLINE random_bits philox(u64 position, u64 seed) {
  const ulong low = 0xffffffffUL;
  u64 word0 = position & low, word1 = position >> 32, word2 = 0, word3 = 0;
  u64 key0 = seed & low, key1 = seed >> 32;
  UNROLLED for (int pass = 0; pass < 10; ++pass) {
    const u64 product0 = word0 * 0xd2511f53UL;
    const u64 product2 = word2 * 0xcd9e8d57UL;
    word0 = (product2 >> 32) ^ word1 ^ key0;
    word1 = product2 & low;
    word2 = (product0 >> 32) ^ word3 ^ key1;
    word3 = product0 & low;
    key0 = (key0 + 0x9e3779b9UL) & low;
    key1 = (key1 + 0xbb67ae85UL) & low;
  }
  const random_bits bits = {word0 << 32 | word1, word2 << 32 | word3};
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
