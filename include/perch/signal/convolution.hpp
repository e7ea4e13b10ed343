/// \file
/// Convolution and correlation, with SciPy's modes. All are lazy.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/backend/operations/fft/convolution.hpp>
#include <perch/signal/transforms.hpp>

#include <memory>

namespace perch {
namespace detail {

template <class X>
node outline_of(const X& x) {
  return {.type = type_of<value_of<X>>, .rank = X::rank, .at = shape_of(x)};
}

template <class X, class Taps>
auto convolution(const X& x, const Taps& taps, convolution_mode mode, convolution_method method) {
  using T = value_of<X>;
  static_assert(solver_element<T>,
                "perch: a convolution needs float, double or complex elements; use element_cast");
  const owning_callee called(
      std::make_shared<const convolution_operation>(outline_of(x), outline_of(taps), mode, method));
  return make_node<T, X::rank>(called, x, as_argument<T>(taps));
}

}  // namespace detail

inline namespace linalg {

/// The convolution of two vectors, whose element `k` is the sum over `j` of `x(k - j) * taps(j)`,
/// or that of two matrices in two dimensions.
/// \throws shape_error if one has no elements.
template <array_operand X, array_operand Taps>
  requires(X::rank == Taps::rank)
[[nodiscard]] auto convolve(const X& x, const Taps& taps,
                            convolution_mode mode = convolution_mode::full,
                            convolution_method method = convolution_method::automatic) {
  return detail::convolution(x, taps, mode, method);
}

/// The convolution of `each_row` or `each_column` of a matrix with one vector.
template <matrix_operand X, vector_operand Taps, detail::line_tag Each>
[[nodiscard]] auto convolve(const X& x, const Taps& taps, Each /*each*/,
                            convolution_mode mode = convolution_mode::full,
                            convolution_method method = convolution_method::automatic) {
  if constexpr (detail::by_columns<Each>) {
    return trans(detail::convolution(trans(x), taps, mode, method));
  } else {
    return detail::convolution(x, taps, mode, method);
  }
}

/// The convolution with the reversed conjugate of `pattern`. In the full result, element `k` is the
/// sum over `j` of `x(j + k - (m - 1)) * conj(pattern(j))`, for a pattern of `m` elements. The
/// further arguments are those of `convolve`.
template <array_operand X, array_operand Pattern, class... Options>
  requires(!operand<Options> && ...) &&
          requires(const X& x, const Pattern& pattern, Options... options) {
            convolve(x, pattern, options...);
          }
[[nodiscard]] auto correlate(const X& x, const Pattern& pattern, Options... options) {
  return convolve(x, reverse(conj(pattern)), options...);
}

}  // namespace linalg
}  // namespace perch
