#include "signal_support.hpp"

namespace test {
TEST_SUITE_BEGIN("convolution");

using perch::convolution_method;
using perch::convolution_mode;

namespace {

constexpr std::array all_modes{convolution_mode::full, convolution_mode::same,
                               convolution_mode::valid};

}  // namespace

TEST_CASE("convolve and correlate have SciPy's modes") {
  for (const device place : transform_devices()) {
    using floats = std::vector<float>;
    const vector<float> x = vector_of<float>({1, 2, 3}, place);
    const vector<float> taps = vector_of<float>({0, 1, 0.5}, place);
    CHECK(values_of(convolve(x, taps)) == floats{0, 1, 2.5, 4, 1.5});
    CHECK(values_of(convolve(x, taps, convolution_mode::same)) == floats{1, 2.5, 4});
    CHECK(values_of(convolve(x, taps, convolution_mode::valid)) == floats{2.5});
    CHECK(values_of(correlate(x, taps)) == floats{0.5, 2, 3.5, 3, 0});
  }
}

TEST_CASE("routes: both methods agree, whichever operand is longer" * needs_thorough()) {
  const device place = transform_devices().front();
  for (const convolution_method method : {convolution_method::direct, convolution_method::fft}) {
    for (const convolution_mode mode : all_modes) {
      check_vectors<float>(place, 301, 20, mode, method);
      check_vectors<float>(place, 20, 301, mode, method);
    }
  }
}

TEST_CASE("a long signal is filtered in blocks, in one launch after that of the taps") {
  for (const device place : transform_devices()) {
    const auto x = random_vector<float>(5000, place);
    const auto taps = random_vector<float>(60, place);
    const counter counted(place);
    const vector<float> smoothed = convolve(x, taps, perch::convolution_mode::same);
    CHECK(counted.launches() == 2);
    CHECK(error_of(smoothed, convolved(rows_of(x), rows_of(taps), convolution_mode::same)) <=
          convolution_bound(x.size()));
  }
}

TEST_CASE("a convolution refuses operands without elements") {
  const vector<float> x(4, transform_devices().front());
  const vector<float> none(0);
  CHECK(throws<perch::shape_error>([&] { (void)convolve(x, none); }, {"both need elements"}));
  CHECK(throws<perch::shape_error>([&] { (void)convolve(none, x); }, {"both need elements"}));
  CHECK(throws<perch::shape_error>(
      [&] { (void)convolve(matrix<float>(2, 5), matrix<float>(3, 4), convolution_mode::valid); },
      {"cover the other"}));
}

TEST_CASE("routes: a solver takes a Toeplitz matrix as its operator" * needs_thorough()) {
  const size_t n = 300;
  const vector<double> offsets = perch::iota<double>(2 * n - 1, 1. - n);
  const vector<double> b = random_vector<double>(n, offsets.device());

  const perch::toeplitz_matrix<double> covariance(element_exp(-element_fabs(offsets) / 3));
  const vector<double> weights = solve(covariance, b, perch::cg_tag(1e-10));

  CHECK(double(norm_2(prod(covariance.to_dense(), weights) - b)) <= 1e-10 * double(norm_2(b)));
}

TEST_CASE("routes: structured matrices of other orders" * needs_thorough()) {
  for (const device place : transform_devices()) {
    check_structures<float>(place, 1);
    check_structures<cdouble>(place, 300);
  }
}

TEST_CASE("routes: convolutions of vectors" * needs_thorough()) {
  for (const device place : transform_devices()) {
    for (const convolution_mode mode : all_modes) {
      check_vectors<cdouble>(place, 3000, 33, mode, convolution_method::fft);
      check_vectors<cdouble>(place, 30, 33, mode, convolution_method::direct);
      check_vectors<float>(place, 1, 1, mode, convolution_method::fft);
    }
    check_vectors<float>(place, 2500, 2100, convolution_mode::full, convolution_method::fft);
  }
}

TEST_CASE("routes: convolutions of rows, of columns and in two dimensions" * needs_thorough()) {
  for (const device place : transform_devices()) {
    const auto a = random_matrix<float>(30, 41, place);
    const auto taps = random_vector<float>(6, place);
    const auto patch = random_matrix<float>(4, 7, place);
    const convolution_mode mode = convolution_mode::same;
    for (const convolution_method method : {convolution_method::direct, convolution_method::fft}) {
      INFO("method ", static_cast<int>(method), is_cpu(place) ? " on a CPU" : "");
      const long double bound = convolution_bound(a.size());
      CHECK(error_of(convolve(a, taps, perch::each_row, mode, method),
                     convolved(rows_of(a), rows_of(taps), mode, true)) <= bound);
      CHECK(error_of(convolve(a, taps, perch::each_column, mode, method),
                     convolved(rows_of(a), transposed(rows_of(taps)), mode)) <= bound);
      CHECK(error_of(convolve(a, patch, mode, method),
                     convolved(rows_of(a), rows_of(patch), mode)) <= bound);
    }
  }
}

TEST_SUITE_END();
}  // namespace test
