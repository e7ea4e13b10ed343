#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "support.hpp"

namespace test {

using cfloat = std::complex<float>;
using cdouble = std::complex<double>;
using exact = std::complex<long double>;
using exact_row = std::vector<exact>;

/// A matrix on the host, in more precision than any device has. A vector is one row.
using exact_rows = std::vector<exact_row>;

template <class X>
exact_rows rows_of(const X& x) {
  const auto values = fetch(x);
  if constexpr (X::rank == 1) {
    return {exact_row(values.data(), values.data() + values.size())};
  } else {
    exact_rows rows(values.rows());
    for (Eigen::Index at = 0; at < values.size(); ++at) {
      rows[at % values.rows()].emplace_back(values.data()[at]);
    }
    return rows;
  }
}

inline exact_rows transposed(const exact_rows& rows) {
  exact_rows columns(rows.front().size());
  for (const exact_row& row : rows) {
    for (size_t j = 0; j < row.size(); ++j) {
      columns[j].push_back(row[j]);
    }
  }
  return columns;
}

inline exact_rows resized(exact_rows rows, size_t length) {
  for (exact_row& row : rows) {
    row.resize(length);
  }
  return rows;
}

/// The transform of the `n` elements that stand `roots.size() / n` apart, by Cooley and Tukey's
/// recursion on the least factor.
inline exact_row transformed(const exact* first, size_t n, const exact_row& roots) {
  if (n == 1) {
    return {*first};
  }
  size_t factor = 2;
  while (n % factor != 0) {
    ++factor;
  }
  const size_t stride = roots.size() / n;
  exact_row sums(n);
  for (size_t r = 0; r < factor; ++r) {
    const exact_row part = transformed(first + r * stride, n / factor, roots);
    for (size_t k = 0; k < n; ++k) {
      sums[k] += part[k % part.size()] * roots[r * k % n * stride];
    }
  }
  return sums;
}

inline exact_rows spectra(exact_rows rows, bool inverse = false) {
  const size_t n = rows.front().size();
  exact_row roots(n);
  for (size_t k = 0; k < n; ++k) {
    roots[k] = std::polar(1.L, (inverse ? 2 : -2) * std::numbers::pi_v<long double> * k / n);
  }
  for (exact_row& row : rows) {
    row = transformed(row.data(), n, roots);
    for (exact& value : row) {
      value /= inverse ? n : 1;
    }
  }
  return rows;
}

inline exact_rows column_spectra(const exact_rows& rows, bool inverse = false) {
  return transposed(spectra(transposed(rows), inverse));
}

/// The largest error of a row, relative to its Euclidean norm and in units of epsilon.
template <class X>
long double error_of(const X& x, const exact_rows& expected) {
  const exact_rows actual = rows_of(x);
  REQUIRE(actual.size() == expected.size());
  REQUIRE(actual.front().size() == expected.front().size());
  long double largest = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    long double difference = 0;
    long double size = 0;
    for (size_t j = 0; j < actual[i].size(); ++j) {
      difference += std::norm(actual[i][j] - expected[i][j]);
      size += std::norm(expected[i][j]);
    }
    const long double error = difference == 0 ? 0 : std::sqrt(difference / size);
    largest = std::isnan(error) ? INFINITY : std::max(largest, error);
  }
  return largest / Eigen::NumTraits<typename X::value_type>::epsilon();
}

/// What the manual promises for one transform of that length, in units of epsilon.
inline long double error_bound(size_t length) { return 1 + std::log2(length) / 2; }

template <class T, class Layout = row_major>
matrix<T, Layout> random_matrix(size_t rows, size_t cols, device place) {
  return to_matrix<Layout>(random_host<T>(rows, cols), place);
}

template <class T>
vector<T> random_vector(size_t size, device place) {
  return to_vector(random_host<T>(size), place);
}

/// A GPU with so little local memory that rows of a few thousand points take several passes.
inline device small_gpu() {
  static const device made = simulated(kernel_devices().back(), [](auto& can) {
    can.is_cpu = false;
    can.nvidia_sm = 0;
    can.local_bytes = 16 << 10;
  });
  return made;
}

/// A CPU, and the GPUs if they are real or the run is thorough, since a CPU's driver takes many
/// seconds over each of their programs. The quick tests try those under Oclgrind.
inline std::vector<device> transform_devices() {
  std::vector<device> all{kernel_devices().front()};
  const auto& can = context_of(kernel_devices().back()).link.can;
  if (can.is_gpu || is_thorough()) {
    all.push_back(small_gpu());
  }
  if (can.nvidia_sm != 0) {
    all.push_back(kernel_devices().back());
  }
  return all;
}

/// Checks `fft` and `ifft` of the rows of a matrix, which are one program.
template <class T, class Layout = row_major>
void check_complex(device place, size_t rows, size_t length) {
  INFO(rows, " x ", length, is_cpu(place) ? " on a CPU" : " on a GPU");
  const auto a = random_matrix<std::complex<T>, Layout>(rows, length, place);
  matrix<std::complex<T>, Layout> b = fft(a);
  CHECK(error_of(b, spectra(rows_of(a))) <= error_bound(length));
  b = a;
  b = ifft(b);
  CHECK(error_of(b, spectra(rows_of(a), true)) <= error_bound(length));
}

template <class T, class Layout = row_major>
void check_real(device place, size_t rows, size_t length) {
  INFO(rows, " x ", length, is_cpu(place) ? " on a CPU" : " on a GPU");
  const auto a = random_matrix<T, Layout>(rows, length, place);
  const matrix<std::complex<T>, Layout> b = rfft(a);
  CHECK(error_of(b, resized(spectra(rows_of(a)), length / 2 + 1)) <= error_bound(length));
  CHECK(error_of(matrix<T, Layout>(irfft(b, length)), rows_of(a)) <= 2 * error_bound(length));
}

/// Each row's spectrum times a row of `filter`, or its only one, transformed back.
inline exact_rows filtered_rows(const exact_rows& signal, const exact_rows& filter) {
  exact_rows product = spectra(signal);
  for (size_t i = 0; i < product.size(); ++i) {
    std::ranges::transform(product[i], filter[i % filter.size()], product[i].begin(),
                           std::multiplies());
  }
  return spectra(product, true);
}

/// The elements of the full convolution in two dimensions that a mode keeps.
inline exact_rows convolved(const exact_rows& signal, const exact_rows& taps,
                            perch::convolution_mode mode, bool each_row = false) {
  const auto kept = [&](size_t n, size_t m) {
    using enum perch::convolution_mode;
    return mode == full   ? range(0, n + m - 1)
           : mode == same ? range((m - 1) / 2, (m - 1) / 2 + n)
                          : range(std::min(n, m) - 1, std::max(n, m));
  };
  const range down = each_row ? range(0, signal.size()) : kept(signal.size(), taps.size());
  const range along = kept(signal[0].size(), taps[0].size());
  exact_rows sums(down.size(), exact_row(along.size()));
  for (size_t i = 0; i < signal.size(); ++i) {
    for (size_t p = 0; p < taps.size(); ++p) {
      const size_t row = i + p - down.start();
      for (size_t j = 0; j < signal[0].size() && row < down.size(); ++j) {
        for (size_t q = 0; q < taps[0].size(); ++q) {
          if (const size_t col = j + q - along.start(); col < along.size()) {
            sums[row][col] += signal[i][j] * taps[p][q];
          }
        }
      }
    }
  }
  return sums;
}

/// Three transforms, of at most twice the length.
inline long double convolution_bound(size_t length) { return 3 * error_bound(2 * length); }

template <class T>
void check_vectors(device place, size_t size, size_t count, perch::convolution_mode mode,
                   perch::convolution_method method) {
  INFO(size, " by ", count, " in mode ", static_cast<int>(mode), is_cpu(place) ? " on a CPU" : "");
  const auto x = random_vector<T>(size, place);
  const auto taps = random_vector<T>(count, place);
  CHECK(error_of(convolve(x, taps, mode, method), convolved(rows_of(x), rows_of(taps), mode)) <=
        convolution_bound(size + count));
}

/// Checks the elements and the product of a matrix against `element(numbers, i, j)`.
template <class Matrix, class Element>
void check_structure(device place, size_t n, size_t count, Element element) {
  using T = typename Matrix::value_type;
  const vector<T> numbers = random_vector<T>(count, place);
  const vector<T> x = random_vector<T>(n, place);
  const exact_row given = rows_of(numbers).front();
  const exact_row factor = rows_of(x).front();
  exact_rows dense(n, exact_row(n));
  exact_row product(n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      dense[i][j] = element(given, i, j);
      product[i] += dense[i][j] * factor[j];
    }
  }
  const Matrix a(numbers);
  CHECK(a.size1() == n);
  CHECK(values_of(a.numbers()) == values_of(numbers));
  CHECK(std::abs(exact(a(n - 1, n / 2)) - dense[n - 1][n / 2]) <= 1e-5);
  CHECK(error_of(a.to_dense(), dense) <= convolution_bound(n));
  CHECK(error_of(prod(a, x), {product}) <= convolution_bound(n));
}

template <class T>
void check_structures(device place, size_t n) {
  CAPTURE(n);
  check_structure<perch::circulant_matrix<T>>(
      place, n, n, [&](const exact_row& c, size_t i, size_t j) { return c[(n + i - j) % n]; });
  check_structure<perch::toeplitz_matrix<T>>(
      place, n, 2 * n - 1,
      [&](const exact_row& d, size_t i, size_t j) { return d[j + n - 1 - i]; });
  check_structure<perch::hankel_matrix<T>>(
      place, n, 2 * n - 1, [](const exact_row& d, size_t i, size_t j) { return d[i + j]; });
  const size_t few = std::min<size_t>(n, 9);
  check_structure<perch::vandermonde_matrix<T>>(
      place, few, few,
      [](const exact_row& v, size_t i, size_t j) { return std::pow(v[i], static_cast<int>(j)); });
}

}  // namespace test
