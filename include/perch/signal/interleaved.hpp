/// \file
/// ViennaCL's forms of the transforms, which write to an argument. Their containers are complex, or
/// real with the two parts of each number side by side.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/matrix.hpp>
#include <perch/signal/transforms.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace perch {
namespace detail {

/// All of a container as a matrix of complex numbers, with so many rows.
template <class X>
auto complex_rows(const X& x, std::size_t rows) {
  using T = value_of<X>;
  const tensor& whole = tensor_of(x);
  const std::size_t parts = complex_element<T> ? 1 : 2;
  const std::size_t cols = rows == 0 ? 0 : whole.at.size() / parts / rows;
  if (rows == 0 || rows * cols * parts != whole.at.size()) {
    fail<shape_error>({"cannot take ", whole.shape(), " for ", rows, " rows of complex numbers",
                       parts == 2 ? ", each of two elements" : ""});
  }
  using Complex = std::complex<real_of<T>>;
  return matrix_view<Complex>(
      tensor(whole.data, dense_window(rows, cols, false), {type_of<Complex>, 2}));
}

/// The same for an output, which gets the shape of the input if it has none.
template <class X>
auto output_rows(X& output, const X& input, std::size_t rows) {
  const tensor& given = tensor_of(input);
  if (tensor_of(output).at.empty() && !given.at.empty()) {
    output = input;
  }
  const tensor& target = tensor_of(output);
  if (target.at.rows != given.at.rows || target.at.cols != given.at.cols) {
    fail<shape_error>({"cannot put the transform of ", given.shape(), " in ", target.shape()});
  }
  return complex_rows(output, rows);
}

/// With a positive sign, the transform is the inverse without its division.
template <class Rows, class Transform>
void transform_with_sign(const Rows& from, const Rows& to, double sign, const Transform& forward) {
  if (sign == -1) {
    to = forward(from);
  } else if (sign == 1) {
    to = conj(forward(conj(from)));
  } else {
    fail<error>({"the sign of a transform must be -1 or 1"});
  }
}

}  // namespace detail

inline namespace linalg {

/// Transforms each of `batches` equal parts of `input`. `sign` is that of the exponent.
template <solver_element T>
void fft(const vector<T>& input, vector<T>& output, std::size_t batches = 1, double sign = -1) {
  const auto from = detail::complex_rows(input, batches);
  detail::transform_with_sign(from, detail::output_rows(output, input, batches), sign,
                              [](const auto& rows) { return fft(rows); });
}

/// The transform in two dimensions.
template <solver_element T>
void fft(const matrix<T>& input, matrix<T>& output, double sign = -1) {
  const auto from = detail::complex_rows(input, input.size1());
  detail::transform_with_sign(from, detail::output_rows(output, input, input.size1()), sign,
                              [](const auto& rows) { return fft2(rows); });
}

/// The inverse of `fft` with the same number of batches.
template <solver_element T>
void ifft(const vector<T>& input, vector<T>& output, std::size_t batches = 1) {
  const auto from = detail::complex_rows(input, batches);
  detail::output_rows(output, input, batches) = ifft(from);
}

template <solver_element T>
void inplace_fft(vector<T>& x, std::size_t batches = 1, double sign = -1) {
  fft(x, x, batches, sign);
}

template <solver_element T>
void inplace_fft(matrix<T>& a, double sign = -1) {
  fft(a, a, sign);
}

template <solver_element T>
void inplace_ifft(vector<T>& x, std::size_t batches = 1) {
  ifft(x, x, batches);
}

/// The same as `fft`, which uses Bluestein's method where that pays.
template <solver_element T>
void bluestein(const vector<T>& input, vector<T>& output, std::size_t batches = 1) {
  fft(input, output, batches == 0 ? 1 : batches);
}

/// The circular convolution of two vectors of one size.
template <solver_element T>
void convolve(const vector<T>& x, const vector<T>& y, vector<T>& output) {
  const auto spectrum =
      element_prod(fft(detail::complex_rows(x, 1)), fft(detail::complex_rows(y, 1)));
  detail::output_rows(output, x, 1) = ifft(spectrum);
}

/// The same. ViennaCL's may change its inputs, and this does not.
template <solver_element T>
void convolve_i(const vector<T>& x, const vector<T>& y, vector<T>& output) {
  convolve(x, y, output);
}

template <solver_element T>
void multiply_complex(const vector<T>& x, const vector<T>& y, vector<T>& output) {
  const auto product = element_prod(detail::complex_rows(x, 1), detail::complex_rows(y, 1));
  detail::output_rows(output, x, 1) = product;
}

/// Divides by the number of complex elements.
template <solver_element T>
void normalize(vector<T>& x) {
  x /= detail::complex_rows(x, 1).size();
}

/// Makes the first `size` complex numbers of `output` those of `input`, with no imaginary parts.
template <std::floating_point T>
void real_to_complex(const vector<T>& input, vector<T>& output, std::size_t size) {
  const vector<std::complex<T>> values(
      element_cast<std::complex<T>>(project(input, range(0, size))), output.device());
  project(row(detail::complex_rows(output, 1), 0), range(0, size)) = values;
}

/// Makes the first `size` elements of `output` the real parts of the numbers in `input`.
template <std::floating_point T>
void complex_to_real(const vector<T>& input, vector<T>& output, std::size_t size) {
  project(output, range(0, size)) = project(input, slice(0, 2, size));
}

}  // namespace linalg
}  // namespace perch
