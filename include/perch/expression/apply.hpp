/// \file
/// Applying a function element by element: which types and ranks may meet, and what results.
#pragma once

#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/expression/concepts.hpp>
#include <perch/expression/expression.hpp>

#include <algorithm>
#include <concepts>
#include <string>
#include <type_traits>
#include <utility>

namespace perch::detail {

/// The first vector or matrix among the arguments, or else the first device scalar.
template <class... Xs>
struct leader;

template <class X>
struct leader<X> {
  using type = X;
};

template <class X, class Y, class... Rest>
struct leader<X, Y, Rest...>
    : leader<std::conditional_t<perch::operand<X> && rank_of<X> >= rank_of<Y>, X, Y>, Rest...> {};

template <class... Xs>
using common_element = value_of<typename leader<Xs...>::type>;

namespace functions {

inline constexpr function saturate = cheap("SATURATE(T, a != a ? (A)(0) : a)").converting();
inline constexpr function to_complex = cheap("(T)((OP(part))a, 0)").converting();
inline constexpr overloads round_once{
    .real =
        costly("OP(as_stored)(ROUNDED_TO_ODD(a, CONVERT(A)))", sources::round_to_odd).converting(),
    .integer =
        costly("OP(as_stored)(ROUNDED_TO_ODD(a, JOIN(CONVERT(A), _sat)))", sources::round_to_odd)
            .converting()};

template <element To, element From>
constexpr const function& conversion() {
  if (complex_element<To> && !complex_element<From>) {
    return to_complex;
  }
  if (integer_element<To> && real_element<From>) {
    return saturate;
  }
  if (short_float<To> && !std::same_as<promoted<From>, float>) {
    return round_once.of(type_of<From>);
  }
  return convert;
}

}  // namespace functions

template <element To, perch::operand X>
auto cast_elements(const X& source) {
  using From = value_of<X>;
  static_assert(
      complex_element<To> || !complex_element<From>,
      "perch: a complex number has no cast to a real type; use real, imag or element_abs");
  return make_node<To, X::rank>({&functions::conversion<To, From>()}, source);
}

/// Calls the elements a `To`, which computes as they do. They are rounded only when stored.
template <element To, perch::operand X>
  requires std::same_as<promoted<To>, value_of<X>>
auto unrounded_as(const X& source) {
  return make_node<To, X::rank>({&functions::same}, source);
}

/// A host number in the type in which a device computes with `T`.
template <class T, host_number X>
promoted<T> host_value(const X& number) {
  if constexpr (requires { typename X::perch_element; }) {
    return host_value<T>(static_cast<typename X::perch_element>(number));
  } else if constexpr (complex_element<X>) {
    static_assert(complex_element<T>,
                  "perch: a complex number needs complex operands; use element_cast");
    return static_cast<T>(number);
  } else {
    static_assert(!integer_element<T> || std::integral<X>,
                  "perch: a floating-point number needs floating-point operands; use element_cast");
    const auto value = static_cast<real_of<working_of<T>>>(number);
    if constexpr (integer_element<T> && std::integral<X>) {
      if (std::cmp_not_equal(+value, +number)) {
        fail<error>({"the number ", std::to_string(+number),
                     " is out of range for the operands' element type; use element_cast"});
      }
    } else if constexpr (short_float<T> && arithmetic<X>) {
      // The float may have fallen on a tie of `T`, and would then be stored as the wrong neighbour.
      return T(value) == T(number) ? value : rounded_to_odd(number);
    }
    return value;
  }
}

/// An argument as an operand of type `T`. Host numbers convert, and so does a real device scalar
/// beside complex operands, such as a norm.
template <element T, class X>
decltype(auto) as_argument(const X& argument) {
  if constexpr (host_number<X>) {
    return make_constant<T>(host_value<T>(argument));
  } else if constexpr (complex_element<T> && X::rank == 0 &&
                       std::same_as<value_of<X>, real_of<T>>) {
    return cast_elements<T>(argument);
  } else {
    static_assert(
        std::same_as<value_of<X>, T>,
        "perch: the operands have different element types; convert one with element_cast<T>(x)");
    return argument;
  }
}

/// A call whose arguments are operands already, of whatever types the function takes.
template <element Result, std::derived_from<callee> Callee = callee, perch::operand... Xs>
auto make_call(const Callee& called, const Xs&... arguments) {
  constexpr int rank = std::max({Xs::rank...});
  static_assert(((Xs::rank == 0 || Xs::rank == rank) && ...),
                "perch: a vector cannot meet a matrix element by element; repeat it with as_rows "
                "or as_columns");
  return make_node<Result, rank>(called, arguments...);
}

/// Applies a function whose arguments are all of one type. It gives that type, or its real part.
template <const overloads& Spelled, bool RealResult = false, class... Xs>
auto apply(const Xs&... arguments) {
  using T = common_element<Xs...>;
  static_assert(
      !Spelled.of(type_of<T>).source.code.empty(),
      "perch: this function is not defined for the operands' element type; use element_cast");
  return make_call<std::conditional_t<RealResult, real_of<T>, T>>({&Spelled.of(type_of<T>)},
                                                                  as_argument<T>(arguments)...);
}

}  // namespace perch::detail
