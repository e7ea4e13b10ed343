/// \file
/// Discrete Fourier transforms of any length, with NumPy's signs and scaling.
///
/// Each takes a vector, or a matrix and `each_row`, which is the default, or `each_column`. A
/// length before that cuts the operand or pads it with zeros. All are lazy, and a length of 0 is a
/// `shape_error` from the statement.
#pragma once

#include <perch/backend/operations/fft/operation.hpp>
#include <perch/expression.hpp>
#include <perch/reductions.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace perch {
namespace detail {

/// A vector or a matrix alone, or a matrix with `each_row` or `each_column`.
template <class X, class... Each>
concept has_lines = reducible<X, Each...>;

template <class... Each>
inline constexpr bool by_columns = (std::same_as<Each, each_column_tag> || ...);

template <fourier_kind Kind, class X, class Callee, class... Each>
auto transform_by(const Callee& called, const X& x, Each... /*each*/) {
  using T = value_of<X>;
  static_assert(solver_element<T>,
                "perch: a transform needs float, double or complex elements; use element_cast");
  static_assert(Kind != fourier_kind::real_forward || !complex_element<T>,
                "perch: rfft needs real elements; use fft");
  static_assert(Kind != fourier_kind::real_inverse || complex_element<T>,
                "perch: irfft needs complex elements; use element_cast");
  using Result =
      std::conditional_t<Kind == fourier_kind::real_inverse, real_of<T>, std::complex<real_of<T>>>;
  if constexpr (by_columns<Each...>) {
    return trans(make_node<Result, 2>(called, trans(x)));
  } else {
    return make_node<Result, X::rank>(called, x);
  }
}

template <fourier_kind Kind, class X, line_tag... Each>
auto transform(const X& x, Each... each) {
  return transform_by<Kind>(callee{&operations::fourier<Kind>}, x, each...);
}

template <fourier_kind Kind, class X, line_tag... Each>
auto transform(const X& x, std::size_t length, Each... each) {
  const owning_callee called(std::make_shared<const fourier_operation>(fourier_form{Kind, length}));
  return transform_by<Kind>(called, x, each...);
}

}  // namespace detail

inline namespace linalg {

/// The complex spectrum of a real or complex signal: element `k` is the sum over `j` of
/// `x(j) * exp(-2 pi i j k / n)`.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto fft(const X& x, Each... each) {
  return detail::transform<detail::fourier_kind::forward>(x, each...);
}

template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto fft(const X& x, std::size_t length, Each... each) {
  return detail::transform<detail::fourier_kind::forward>(x, length, each...);
}

/// The inverse of `fft`, with the opposite sign and divided by `n`.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto ifft(const X& x, Each... each) {
  return detail::transform<detail::fourier_kind::inverse>(x, each...);
}

template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto ifft(const X& x, std::size_t length, Each... each) {
  return detail::transform<detail::fourier_kind::inverse>(x, length, each...);
}

/// The first `n / 2 + 1` elements of the spectrum of a real signal. The others are their
/// conjugates.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto rfft(const X& x, Each... each) {
  return detail::transform<detail::fourier_kind::real_forward>(x, each...);
}

template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto rfft(const X& x, std::size_t length, Each... each) {
  return detail::transform<detail::fourier_kind::real_forward>(x, length, each...);
}

/// The inverse of `rfft`, for a signal of even length. The imaginary parts that no real signal
/// gives, at the lowest and the highest frequency, are ignored.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto irfft(const X& x, Each... each) {
  return detail::transform<detail::fourier_kind::real_inverse>(x, each...);
}

/// The same for a signal of the given length, which may be odd.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto irfft(const X& x, std::size_t length, Each... each) {
  return detail::transform<detail::fourier_kind::real_inverse>(x, length, each...);
}

/// The transform in two dimensions.
template <matrix_operand X>
[[nodiscard]] auto fft2(const X& x) {
  return fft(fft(x, each_row), each_column);
}

/// The same for a matrix that is cut or padded to `rows` by `cols`.
template <matrix_operand X>
[[nodiscard]] auto fft2(const X& x, std::size_t rows, std::size_t cols) {
  return fft(fft(x, cols, each_row), rows, each_column);
}

template <matrix_operand X>
[[nodiscard]] auto ifft2(const X& x) {
  return ifft(ifft(x, each_column), each_row);
}

template <matrix_operand X>
[[nodiscard]] auto ifft2(const X& x, std::size_t rows, std::size_t cols) {
  return ifft(ifft(x, rows, each_column), cols, each_row);
}

/// The first `size2() / 2 + 1` columns of `fft2` of a real matrix.
template <matrix_operand X>
[[nodiscard]] auto rfft2(const X& x) {
  return fft(rfft(x, each_row), each_column);
}

template <matrix_operand X>
[[nodiscard]] auto rfft2(const X& x, std::size_t rows, std::size_t cols) {
  return fft(rfft(x, cols, each_row), rows, each_column);
}

/// The inverse of `rfft2`, for an even number of columns.
template <matrix_operand X>
[[nodiscard]] auto irfft2(const X& x) {
  return irfft(ifft(x, each_column), each_row);
}

/// The same for a real matrix of `rows` by `cols`.
template <matrix_operand X>
[[nodiscard]] auto irfft2(const X& x, std::size_t rows, std::size_t cols) {
  return irfft(ifft(x, rows, each_column), cols, each_row);
}

}  // namespace linalg
}  // namespace perch
