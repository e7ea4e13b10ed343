#include <fftw3.h>

#include "signal_support.hpp"

namespace test {
TEST_SUITE_BEGIN("beside_fftw");

namespace {

exact_rows fftw_spectra(exact_rows rows) {
  for (exact_row& row : rows) {
    auto* const points = reinterpret_cast<fftwl_complex*>(row.data());
    fftwl_plan plan = fftwl_plan_dft_1d(static_cast<int>(row.size()), points, points, FFTW_FORWARD,
                                        FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
  }
  return rows;
}

template <class T>
void check_beside_fftw(std::initializer_list<size_t> lengths) {
  for (const device place : transform_devices()) {
    for (const size_t length : lengths) {
      INFO(length, is_cpu(place) ? " on a CPU" : " on a GPU");
      const auto a = random_matrix<std::complex<T>>(length > 20000 ? 1 : 8, length, place);
      CHECK(error_of(fft(a), fftw_spectra(rows_of(a))) <= error_bound(length));
    }
  }
}

}  // namespace

TEST_CASE("the error against FFTW in long double grows with the logarithm of the length") {
  check_beside_fftw<float>({1000, 1009, 4099, 8192, 15625, 1 << 18});
}

TEST_CASE("routes: the same in double, and for long primes" * needs_thorough()) {
  check_beside_fftw<double>({1000, 1009, 8192, 100003, 1 << 20});
  check_beside_fftw<float>({1000003});
}

TEST_SUITE_END();
}  // namespace test
