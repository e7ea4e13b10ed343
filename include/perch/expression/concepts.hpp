/// \file
/// What can be an element, and what can stand in an expression.
#pragma once

#include <perch/backend/operations/element_type.hpp>
#include <perch/half.hpp>

#include <bit>
#include <complex>
#include <concepts>
#include <type_traits>

namespace perch {

/// float, double, `half` and `bfloat16`.
template <class T>
concept real_element = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, half> ||
                       std::same_as<T, bfloat16>;

/// `std::complex` of float or double.
template <class T>
concept complex_element =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// What solvers and sparse matrices work in: float, double, and `std::complex` of either.
template <class T>
concept solver_element = std::same_as<T, float> || std::same_as<T, double> || complex_element<T>;

/// The signed and unsigned integers of 8 to 64 bits.
template <class T>
concept integer_element = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8 &&
                          std::same_as<T, std::remove_cv_t<T>>;

/// What a container can hold.
template <class T>
concept element = real_element<T> || complex_element<T> || integer_element<T>;

/// A container, a view or an expression. It has a `value_type`, and a `rank` of 0, 1 or 2.
template <class X>
concept operand = requires { typename std::remove_cvref_t<X>::perch_operand; };

template <class X>
concept scalar_operand = operand<X> && (std::remove_cvref_t<X>::rank == 0);

template <class X>
concept vector_operand = operand<X> && (std::remove_cvref_t<X>::rank == 1);

template <class X>
concept matrix_operand = operand<X> && (std::remove_cvref_t<X>::rank == 2);

/// A vector or a matrix.
template <class X>
concept array_operand = vector_operand<X> || matrix_operand<X>;

/// A container or a view.
template <class X>
concept stored_operand = operand<X> && requires(const std::remove_cvref_t<X>& x) { tensor_of(x); };

namespace detail {

/// A matrix that is no operand, such as a sparse one, but that `to_dense` makes one.
template <class X>
concept has_dense_form = requires { typename X::perch_sparse_operand; };

/// An operand that can be the left side of a statement, wherever it keeps its elements.
template <class X>
concept assignable_operand =
    perch::operand<X> && requires(std::remove_reference_t<X>& x) { x.clear(); };

}  // namespace detail

/// A container or a view whose elements can be written through a reference of type `X`.
template <class X>
concept writable_operand = stored_operand<X> && detail::assignable_operand<X>;

/// A number on the host, which takes the element type of the operands beside it.
template <class X>
concept host_number =
    std::is_arithmetic_v<X> || element<X> || requires { typename X::perch_element; };

/// Arguments of an element-wise function: operands and host numbers, but not only the latter.
template <class... Xs>
concept element_arguments = (operand<Xs> || ...) && ((operand<Xs> || host_number<Xs>) && ...);

namespace detail {

template <class X>
using value_of = typename std::remove_cvref_t<X>::value_type;

template <class X>
inline constexpr int rank_of = 0;

template <perch::operand X>
inline constexpr int rank_of<X> = std::remove_cvref_t<X>::rank;

template <class T>
struct real_part {
  using type = T;
};

template <class T>
struct real_part<std::complex<T>> {
  using type = T;
};

template <class T>
using real_of = typename real_part<T>::type;

/// The host's type for the small computations that go with elements of `T`.
template <class T>
using double_of = std::conditional_t<complex_element<T>, std::complex<double>, double>;

template <class T>
concept short_float = std::same_as<T, half> || std::same_as<T, bfloat16>;

/// The built-in type that holds the values of `T`.
template <class T>
using working_of = std::conditional_t<short_float<T>, float, T>;

/// The type in which a device computes with `T`.
template <class T>
using promoted = std::conditional_t<integer_element<T> && sizeof(T) < 4, int, working_of<T>>;

template <element T>
inline constexpr element_type type_of = [] {
  if constexpr (integer_element<T>) {
    const int after_i8 = 2 * std::countr_zero(sizeof(T)) + (std::is_signed_v<T> ? 0 : 1);
    return static_cast<element_type>(static_cast<int>(element_type::i8) + after_i8);
  } else if constexpr (complex_element<T>) {
    return sizeof(T) == 8 ? element_type::c32 : element_type::c64;
  } else if constexpr (sizeof(T) == 2) {
    return std::same_as<T, half> ? element_type::f16 : element_type::bf16;
  } else {
    return sizeof(T) == 4 ? element_type::f32 : element_type::f64;
  }
}();

}  // namespace detail
}  // namespace perch
