// Shifts, structured matrices and ViennaCL's forms. They index without checks, so Oclgrind runs
// them.
#include "signal_support.hpp"

namespace test {
TEST_SUITE_BEGIN("signal_forms");

using perch::each_column;
using perch::each_row;

TEST_CASE("shifts put the frequencies in ascending order") {
  const device place = transform_devices().front();
  using floats = std::vector<float>;
  const vector<float> odd(perch::fftfreq<float>(5, 0.2F), place);
  CHECK(values_of(odd) == floats{0, 1, 2, -2, -1});
  CHECK(values_of(perch::fftfreq<float>(4, 0.25F)) == floats{0, 1, -2, -1});
  CHECK(values_of(perch::rfftfreq<float>(4, 0.25F)) == floats{0, 1, 2});
  CHECK(values_of(fftshift(odd)) == floats{-2, -1, 0, 1, 2});
  CHECK(values_of(ifftshift(odd)) == floats{2, -2, -1, 0, 1});

  matrix<float> a(2, 3, place);
  perch::copy(floats{1, 2, 3, 4, 5, 6}, a);
  CHECK(values_of(fftshift(a)) == floats{6, 4, 5, 3, 1, 2});
  CHECK(values_of(fftshift(a, each_row)) == floats{3, 1, 2, 6, 4, 5});
  CHECK(values_of(fftshift(a, each_column)) == floats{4, 5, 6, 1, 2, 3});
  a = ifftshift(a);
  CHECK(values_of(a) == floats{5, 6, 4, 2, 3, 1});
}

TEST_CASE("ViennaCL's forms take real containers as pairs of parts") {
  const device place = transform_devices().front();
  using floats = std::vector<float>;
  const floats signal{1, 0, 2, 0, 3, 0, 4, 0};
  vector<float> x = vector_of(signal, place);
  vector<float> y(8, place);
  perch::fft(x, y);
  CHECK(values_of(y) == floats{10, 0, -2, 2, -2, 0, -2, -2});
  perch::inplace_ifft(y);
  CHECK(values_of(y) == signal);
  perch::fft(x, y, 2);
  CHECK(values_of(y) == floats{3, 0, -1, 0, 7, 0, -1, 0});
  perch::fft(x, y, 1, 1);
  CHECK(values_of(y) == floats{10, 0, -2, -2, -2, 0, -2, 2});
  perch::linalg::convolve(x, x, y);
  CHECK(values_of(y) == floats{26, 0, 28, 0, 26, 0, 20, 0});

  matrix<float> a(2, 4, place);
  perch::copy(signal, a);
  perch::inplace_fft(a);
  CHECK(values_of(a) == floats{10, 0, -2, 0, -4, 0, 0, 0});

  vector<float> odd(7, place);
  CHECK(throws<perch::shape_error>([&] { perch::inplace_fft(odd); }, {"7", "two elements"}));
  CHECK(throws<perch::shape_error>([&] { perch::fft(x, odd); }, {"8", "7"}));
  CHECK(throws<perch::shape_error>([&] { perch::fft(x, y, 3); }, {"3 rows"}));
  CHECK(throws<perch::error>([&] { perch::fft(x, y, 1, 0); }, {"sign"}));
}

TEST_CASE("structured matrices multiply as their dense forms do") {
  check_structures<float>(transform_devices().front(), 12);
}

TEST_CASE("structured matrices have ViennaCL's copies, elements and resizing") {
  using floats = std::vector<float>;
  perch::toeplitz_matrix<float> a(2, 2, transform_devices().front());
  perch::copy(floats{1, 2, 3}, a);
  CHECK(values_of(a.elements()) == floats{2, 1, 0, 3});
  a(0, 0) = 5;
  a.resize(3);
  host<float> dense(3, 3);
  perch::copy(a, dense);
  CHECK(dense == (host<float>(3, 3) << 5, 3, 0, 1, 5, 3, 0, 1, 5).finished());

  perch::hankel_matrix<float> b;
  perch::copy(dense, b);
  floats numbers(5);
  perch::copy(b, numbers);
  CHECK(numbers == floats{5, 3, 0, 3, 5});

  using perch::shape_error;
  CHECK(throws<shape_error>([&] { perch::copy(floats{1, 2, 3}, a); }));
  CHECK(throws<shape_error>([&] { a(3, 0) = 1; }, {"(3, 0)"}));
  CHECK(throws<shape_error>([&] { (void)prod(a, vector<float>(4)); }, {"3", "4"}));
  CHECK(throws<shape_error>([] { (void)perch::circulant_matrix<float>(2, 3); }, {"square"}));
  CHECK(
      throws<shape_error>([] { (void)perch::hankel_matrix<float>(vector<float>(4)); }, {"2n - 1"}));
  CHECK(values_of(a.numbers()) == floats{0, 1, 5, 3, 0});
}

TEST_CASE("ViennaCL's helpers convert, multiply and scale pairs of parts") {
  const device place = transform_devices().front();
  using floats = std::vector<float>;
  vector<float> reals = vector_of<float>({1, 2}, place);
  vector<float> x(4, place);
  perch::linalg::real_to_complex(reals, x, 2);
  CHECK(values_of(x) == floats{1, 0, 2, 0});
  perch::linalg::multiply_complex(x, vector_of<float>({0, 1, 3, 4}, place), x);
  CHECK(values_of(x) == floats{0, 1, 6, 8});
  perch::linalg::normalize(x);
  perch::linalg::complex_to_real(x, reals, 2);
  CHECK(values_of(reals) == floats{0, 3});
  vector<float> y(place);
  perch::linalg::bluestein(x, y, 0);
  CHECK(values_of(y) == floats{3, 4.5, -3, -3.5});
}

TEST_SUITE_END();
}  // namespace test
