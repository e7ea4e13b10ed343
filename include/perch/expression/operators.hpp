/// \file
/// Arithmetic and comparison operators. A scalar, on the host or a device, may stand on either
/// side.
#pragma once

#include <perch/evaluation/functions.hpp>
#include <perch/expression/apply.hpp>
#include <perch/expression/concepts.hpp>

#include <string_view>

namespace perch {
namespace detail::spellings {

inline constexpr spelling add = everywhere(cheap("a + b"));
inline constexpr spelling subtract = everywhere(cheap("a - b"));
inline constexpr spelling negate = everywhere(cheap("-a", linearity::in_first));

/// Integer division never traps: a divisor of 0 gives 0, and one of -1 only negates.
inline constexpr spelling divide{
    cheap("a / b", linearity::in_first), cheap("OP(divide)(a, b)", linearity::in_first),
    cheap("b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? a * b"
          " : a / (b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? (T)(1) : b)")};

constexpr spelling ordering(std::string_view code) { return {cheap(code), {}, cheap(code)}; }

inline constexpr spelling less = ordering("a < b ? (T)(1) : (T)(0)");
inline constexpr spelling less_equal = ordering("a <= b ? (T)(1) : (T)(0)");
inline constexpr spelling equal{cheap("a == b ? (T)(1) : (T)(0)"), cheap("(T)(all(a == b), 0)"),
                                cheap("a == b ? (T)(1) : (T)(0)")};
inline constexpr spelling unequal{cheap("a != b ? (T)(1) : (T)(0)"), cheap("(T)(any(a != b), 0)"),
                                  cheap("a != b ? (T)(1) : (T)(0)")};
inline constexpr spelling greater = ordering("a > b ? (T)(1) : (T)(0)");
inline constexpr spelling greater_equal = ordering("a >= b ? (T)(1) : (T)(0)");

}  // namespace detail::spellings

template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator+(const X& x, const Y& y) {
  return detail::apply<detail::spellings::add>(x, y);
}

template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator-(const X& x, const Y& y) {
  return detail::apply<detail::spellings::subtract>(x, y);
}

template <operand X>
[[nodiscard]] auto operator-(const X& x) {
  return detail::apply<detail::spellings::negate>(x);
}

/// Scales. At least one side is a scalar.
template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator*(const X& x, const Y& y) {
  static_assert(!(array_operand<X> && array_operand<Y>),
                "perch: * only scales; use prod for the matrix product, element_prod for the "
                "element-wise one, or inner_prod");
  return detail::apply<detail::spellings::multiply>(x, y);
}

/// Divides every element by a scalar, or a scalar by every element.
template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator/(const X& x, const Y& y) {
  static_assert(!(array_operand<X> && array_operand<Y>),
                "perch: / needs a scalar on one side; use element_div");
  return detail::apply<detail::spellings::divide>(x, y);
}

namespace detail {

/// Arguments of a comparison that gives a mask. Two scalars compare on the host instead, as bools.
template <class X, class Y>
concept mask_arguments = element_arguments<X, Y> && (array_operand<X> || array_operand<Y>);

}  // namespace detail

/// \cond
#define PERCH_COMPARISON(symbol, name)                         \
  template <class X, class Y>                                  \
    requires detail::mask_arguments<X, Y>                      \
  [[nodiscard]] auto operator symbol(const X& x, const Y& y) { \
    return detail::apply<detail::spellings::name>(x, y);       \
  }
/// \endcond

/// \name Comparisons
/// Each gives 1 where it holds and 0 elsewhere, in the operands' element type.
/// \{
PERCH_COMPARISON(<, less)
PERCH_COMPARISON(<=, less_equal)
PERCH_COMPARISON(>, greater)
PERCH_COMPARISON(>=, greater_equal)
PERCH_COMPARISON(==, equal)
PERCH_COMPARISON(!=, unequal)
/// \}

#undef PERCH_COMPARISON

}  // namespace perch
