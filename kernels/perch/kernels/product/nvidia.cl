R"cl(
// What the kernels for NVIDIA's tensor cores share, in inline PTX.

#define SYNC_WARP asm volatile("bar.warp.sync -1;" ::: "memory")

INLINE float one_to_tf32(float value) {
  uint bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return as_float(bits);
}

INLINE float4 to_tf32(float4 a) {
  return (float4)(one_to_tf32(a.x), one_to_tf32(a.y), one_to_tf32(a.z), one_to_tf32(a.w));
}

INLINE uint word_across(uint low, uint high, uint shift) {
  uint word;
  asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(8 * shift));
  return word;
}

// The 16 bytes that start `shift` bytes into `first`, and go on in `second`.
INLINE uint4 shifted(uint4 first, uint4 second, uint shift) {
  const uint4 head = shift & 8 ? (uint4)(first.zw, second.xy) : first;
  const uint2 tail = shift & 8 ? second.zw : second.xy;
  const uint4 words = shift & 4 ? (uint4)(head.yzw, tail.x) : head;
  const uint last = shift & 4 ? tail.y : tail.x;
  return (uint4)(word_across(words.x, words.y, shift), word_across(words.y, words.z, shift),
                 word_across(words.z, words.w, shift), word_across(words.w, last, shift));
}

// The size of a factor's element, and the types as an instruction names them.
// clang-format off
#define f64_on_tensor_cores  8, "f64", "f64",  "+d"
#define f32_on_tensor_cores  4, "f32", "tf32", "+f"
#define f16_on_tensor_cores  2, "f32", "f16",  "+f"
#define bf16_on_tensor_cores 2, "f32", "bf16", "+f"
#define i8_on_tensor_cores   1, "s32", "s8",   "+r"
#define u8_on_tensor_cores   1, "s32", "u8",   "+r"
#define PICK_SIZE(size, sums, factors, tie) size
#define PICK_SUMS_TYPE(size, sums, factors, tie) sums
#define PICK_TYPES(size, sums, factors, tie) "." sums "." factors "." factors
#define PICK_TIE(size, sums, factors, tie) tie
// clang-format on
#define SIZE PICK(PICK_SIZE, OF(FACTOR, on_tensor_cores))
#define SUMS_TYPE PICK(PICK_SUMS_TYPE, OF(FACTOR, on_tensor_cores))
#define TYPES PICK(PICK_TYPES, OF(FACTOR, on_tensor_cores))

// Makes sums the operands that an instruction reads and writes.
#define TIE(sum) PICK(PICK_TIE, OF(FACTOR, on_tensor_cores))(sum)
#define TIE_4(s) TIE((s)[0]), TIE((s)[1]), TIE((s)[2]), TIE((s)[3])
)cl"
