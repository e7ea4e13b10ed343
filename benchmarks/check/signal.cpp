// Cases for Fourier transforms, convolution and polynomials.
#include <perch/signal.hpp>

#include <bit>
#include <numbers>

#include "cases.hpp"

namespace checks {
namespace {

using samples = std::vector<std::complex<double>>;

/// By Cooley and Tukey's recursion on the least factor of the length.
samples spectrum_of(const samples& x) {
  const size_t n = x.size();
  if (n == 1) {
    return x;
  }
  size_t radix = 2;
  while (n % radix != 0) {
    ++radix;
  }
  samples spectrum(n);
  samples part(n / radix);
  for (size_t first = 0; first < radix; ++first) {
    for (size_t j = 0; j < part.size(); ++j) {
      part[j] = x[first + j * radix];
    }
    part = spectrum_of(part);
    for (size_t k = 0; k < n; ++k) {
      const double turns = static_cast<double>(first * k % n) / static_cast<double>(n);
      spectrum[k] += part[k % part.size()] * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
  }
  return spectrum;
}

template <class T>
void transform(device place, size_t n) {
  const table parts = fractions(n, 2, 1);
  samples signal(n);
  for (size_t i = 0; i < n; ++i) {
    signal[i] = {parts(i, 0), parts(i, 1)};
  }
  vector<std::complex<T>> x(place);
  perch::copy(signal, x);
  const samples spectrum = spectrum_of(signal);
  const table expected = tabulate(n, 2, [&](size_t k, size_t part) {
    return part == 0 ? spectrum[k].real() : spectrum[k].imag();
  });
  expect("fft(x)", computed(place, fft(x)), expected,
         roundings<T>(4 * static_cast<size_t>(std::bit_width(n))) * largest_in(expected));
}

template <perch::convolution_method Method>
void convolution(device place, size_t n) {
  const table a = whole_numbers(n, 1, 2);
  const table taps = whole_numbers(33, 1, 3);
  table sums(n + taps.rows - 1);
  for (size_t i = 0; i < n; ++i) {
    for (size_t k = 0; k < taps.rows; ++k) {
      sums(i + k) += a(i) * taps(k);
    }
  }
  expect("convolve(x, taps)",
         computed(place, convolve(vector_on(place, a), vector_on(place, taps),
                                  perch::convolution_mode::full, Method)),
         sums, Method == perch::convolution_method::fft ? roundings(64) * largest_in(sums) : 0);
}

/// At -1, 0 and 1 the values are exact, whatever the degree.
void polynomial_values(device place, size_t n) {
  const table points = whole_numbers(n, 1, 4, 1);
  const table coefficients = whole_numbers(n, 1, 5);
  const perch::vandermonde_matrix<float> V(vector_on(place, points));
  expect("prod(V, c)", computed(place, prod(V, vector_on(place, coefficients))),
         tabulate(n, 1, [&](size_t i, size_t) {
           double value = 0;
           for (size_t power = n; power-- > 0;) {
             value = value * points(i) + coefficients(power);
           }
           return value;
         }));
}

}  // namespace

std::vector<check_case> signal_cases() {
  using enum perch::convolution_method;
  return {{"fft", "smooth length", transform<float>, 0, 3 << 16},
          {"fft", "prime length", transform<float>, 131, 2003},
          {"fft", "double", transform<double>, 0, 2000, true},
          {"fft", "convolution by sums", convolution<direct>, 1001, 1'000'001},
          {"fft", "convolution by transforms", convolution<fft>, 0, 1'000'001},
          {"fft", "polynomial", polynomial_values, 101, 5001}};
}

}  // namespace checks
