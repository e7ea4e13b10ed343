/// \file
/// Products, transposes and broadcasts.
#pragma once

#include <perch/backend/operations/map/rearrange.hpp>
#include <perch/backend/operations/product/operation.hpp>
#include <perch/expression/apply.hpp>
#include <perch/expression/concepts.hpp>
#include <perch/expression/element_functions.hpp>
#include <perch/expression/expression.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace perch {

/// The arithmetic of a product of `float` or `double` matrices, real or complex. A device without
/// the means for one, and any other product, uses `ieee`.
enum class precision : std::uint8_t {
  ieee,   ///< Plain arithmetic in the elements' type.
  split,  ///< Several products on tensor cores, which together have that accuracy and range.
  tf32,   ///< One product on tensor cores, of floats that are rounded to 11 significant bits.
};

namespace detail {

/// How matrices of `T` are multiplied by default: bytes and 16-bit floats on tensor cores.
template <element T>
constexpr product_method default_method() {
  if constexpr (sizeof(T) == (real_element<T> ? 2 : 1)) {
    return launch_on_tensor_cores;
  } else {
    return nullptr;
  }
}

/// The product of floats or doubles, real or complex. It is a template, so that only programs that
/// ask for a precision compile its kernels' launchers.
template <std::same_as<precision> Precision>
const operation& product_in(Precision arithmetic, element_type type) {
  if (arithmetic == precision::split) {
    return operations::product<launch_split_on_tensor_cores>;
  }
  if (arithmetic == precision::tf32 && !needs_double(type)) {
    return operations::product<launch_on_tensor_cores>;
  }
  return operations::product<>;
}

}  // namespace detail

inline namespace linalg {

/// The transpose. It moves no data.
template <matrix_operand X>
[[nodiscard]] auto trans(X&& x) {
  return detail::make_node<detail::value_of<X>, 2>(
      {.op = &detail::operations::transpose, .writable = writable_operand<X>}, x);
}

/// The conjugate transpose.
template <matrix_operand X>
[[nodiscard]] auto adjoint(const X& x) {
  if constexpr (complex_element<detail::value_of<X>>) {
    return trans(conj(x));
  } else {
    return trans(x);
  }
}

/// The product of two matrices, of a matrix and a column vector, or of a row vector and a matrix.
template <array_operand X, array_operand Y>
[[nodiscard]] auto prod(const X& x, const Y& y) {
  static_assert(matrix_operand<X> || matrix_operand<Y>,
                "perch: for two vectors, use inner_prod or outer_prod");
  using T = detail::value_of<X>;
  return detail::make_node<T, std::min(X::rank, Y::rank)>(
      {&detail::operations::product<detail::default_method<T>()>}, x, detail::as_argument<T>(y));
}

/// The product in the given arithmetic.
template <array_operand X, array_operand Y>
[[nodiscard]] auto prod(const X& x, const Y& y, precision arithmetic) {
  using T = detail::value_of<X>;
  if constexpr (std::floating_point<detail::real_of<T>> && matrix_operand<X> && matrix_operand<Y>) {
    return detail::make_node<T, 2>({&detail::product_in(arithmetic, detail::type_of<T>)}, x,
                                   detail::as_argument<T>(y));
  } else {
    return prod(x, y);
  }
}

/// The product of factors of 8 or 16 bits, with the 32 bits in which it is summed: `std::int32_t`
/// for integers, and `float` for `half` and `bfloat16`.
template <array_operand X, array_operand Y>
  requires(sizeof(detail::value_of<X>) <= 2)
[[nodiscard]] auto widening_prod(const X& x, const Y& y) {
  using T = detail::value_of<X>;
  using Wide = std::conditional_t<integer_element<T>, std::int32_t, float>;
  if constexpr (matrix_operand<X> && matrix_operand<Y>) {
    return detail::make_node<Wide, 2>(
        {&detail::operations::widening_product<detail::default_method<T>()>}, x,
        detail::as_argument<T>(y));
  } else {
    return prod(element_cast<Wide>(x), element_cast<Wide>(detail::as_argument<T>(y)));
  }
}

/// `count` products at once. Each operand, and the result, is a stack of `count` matrices of equal
/// shape, one below the other.
template <matrix_operand X, matrix_operand Y>
[[nodiscard]] auto batched_prod(const X& x, const Y& y, std::size_t count) {
  using T = detail::value_of<X>;
  const detail::owning_callee stacks(
      std::make_shared<const detail::product_operation>(detail::default_method<T>(), count));
  return detail::make_node<T, 2>(stacks, x, detail::as_argument<T>(y));
}

/// A matrix whose every row is `x`. Without a count, it has as many rows as the operands beside it.
template <vector_operand X>
[[nodiscard]] auto as_rows(const X& x, std::size_t count = detail::any_extent) {
  return detail::make_node<detail::value_of<X>, 2>(
      {.op = &detail::operations::as_rows, .rows = count}, x);
}

/// A matrix whose every column is `x`. Without a count, it has as many as the operands beside it.
template <vector_operand X>
[[nodiscard]] auto as_columns(const X& x, std::size_t count = detail::any_extent) {
  return trans(as_rows(x, count));
}

/// The matrix of all products `x(i) * y(j)`. Neither side is conjugated.
template <vector_operand X, vector_operand Y>
[[nodiscard]] auto outer_prod(const X& x, const Y& y) {
  return element_prod(as_columns(x), as_rows(y));
}

}  // namespace linalg
}  // namespace perch
