// Both families of kernels at small sizes, for Oclgrind to find races and stray accesses in.
#include "signal_support.hpp"

namespace test {
TEST_SUITE_BEGIN("transform_safety");

TEST_CASE("short rows and columns are transformed safely") {
  for (const device place : {kernel_devices().front(), small_gpu()}) {
    check_complex<float>(place, 11, 7);
    check_complex<float>(place, 3, 360);
    check_complex<double, column_major>(place, 9, 20);
    check_real<float>(place, 3, 40);
  }
  check_complex<float>(small_gpu(), 2, 37);
}

TEST_CASE("long rows are transformed and filtered safely") {
  const device tiny = simulated(small_gpu(), [](auto& can) {
    can.is_cpu = false;
    can.nvidia_sm = 0;
    can.local_bytes = 256;
  });
  check_complex<float>(tiny, 2, 360);
  check_complex<float>(tiny, 2, 37);
}

TEST_CASE("convolutions stay within their operands") {
  using enum perch::convolution_mode;
  for (const device place : {kernel_devices().front(), small_gpu()}) {
    check_vectors<float>(place, 99, 5, full, perch::convolution_method::direct);
    check_vectors<float>(place, 50, 9, same, perch::convolution_method::fft);
  }
  check_vectors<float>(small_gpu(), 2400, 3, full, perch::convolution_method::fft);
}

TEST_SUITE_END();
}  // namespace test
