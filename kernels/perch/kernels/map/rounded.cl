R"cl(
// A value as a store would leave it. NVIDIA's compilers join a product with a later sum wherever
// they can, unless an instruction with a rounding mode stands between. Adding -0 changes no number.
#if defined(__NV_CL_C_VERSION) && LANES == 1
INLINE float rounded_float(float a) {
  asm("add.rn.f32 %0, %0, 0f80000000;" : "+f"(a));
  return a;
}
INLINE double rounded_double(double a) {
  asm("add.rn.f64 %0, %0, 0d8000000000000000;" : "+d"(a));
  return a;
}
#define rounded_float2(a) (float2)(rounded_float((a).x), rounded_float((a).y))
#define rounded_double2(a) (double2)(rounded_double((a).x), rounded_double((a).y))
#else
#define rounded_float(a) (a)
#define rounded_double(a) (a)
#define rounded_float2(a) (a)
#define rounded_double2(a) (a)
#endif
)cl"
