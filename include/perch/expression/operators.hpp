/// \file
/// Arithmetic, comparison and logical operators. A scalar, on the host or a device, may stand on
/// either side.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/expression/apply.hpp>
#include <perch/expression/concepts.hpp>

#include <concepts>
#include <string_view>

namespace perch {
namespace detail::functions {

inline constexpr overloads add{cheap("a + b"), cheap("a + b"), cheap("WRAPPING(a, +, b)")};
inline constexpr overloads subtract{cheap("a - b"), cheap("a - b"), cheap("WRAPPING(a, -, b)")};
inline constexpr overloads negate{cheap("-a", linearity::in_first),
                                  cheap("-a", linearity::in_first),
                                  cheap("WRAPPING((T)(0), -, a)", linearity::in_first)};

/// Integer division never traps: a divisor of 0 gives 0, and one of -1 only negates.
inline constexpr overloads divide{
    cheap("a / b", linearity::in_first), cheap("OP(divide)(a, b)", linearity::in_first),
    cheap("b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? WRAPPING(a, *, b)"
          " : a / (b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? (T)(1) : b)")};

/// The remainder of that division, which is 0 for the same two divisors.
inline constexpr function integer_remainder =
    cheap("a % (b == (T)(0) || (b < (T)(0) && b == (T)(-1)) ? (T)(1) : b)");
inline constexpr overloads remainder{{}, {}, integer_remainder};

/// A real factor scales each part of a complex number alone, so an infinite part spoils no other.
inline constexpr overloads real_times{multiply.real, cheap("a.x * b", linearity::in_each),
                                      multiply.integer};
inline constexpr overloads times_real{multiply.real, cheap("a * b.x", linearity::in_each),
                                      multiply.integer};

/// The sign of `a - b`, which is also zero if `a` is `c`.
inline constexpr overloads sign_of_difference{
    cheap("a == b || a == c ? (T)(0) : a < b ? (T)(-1) : a > b ? (T)(1) : (T)(NAN)")};

constexpr overloads ordering(std::string_view code) { return {cheap(code), {}, cheap(code)}; }

inline constexpr overloads less = ordering("a < b ? (T)(1) : (T)(0)");
inline constexpr overloads less_equal = ordering("a <= b ? (T)(1) : (T)(0)");
inline constexpr overloads equal{cheap("a == b ? (T)(1) : (T)(0)"), cheap("(T)(all(a == b), 0)"),
                                 cheap("a == b ? (T)(1) : (T)(0)")};
inline constexpr overloads unequal{cheap("a != b ? (T)(1) : (T)(0)"), cheap("(T)(any(a != b), 0)"),
                                   cheap("a != b ? (T)(1) : (T)(0)")};
inline constexpr overloads greater = ordering("a > b ? (T)(1) : (T)(0)");
inline constexpr overloads greater_equal = ordering("a >= b ? (T)(1) : (T)(0)");

constexpr overloads logical(std::string_view real, std::string_view complex) {
  return {cheap(real), cheap(complex), cheap(real)};
}

inline constexpr overloads logical_and = logical("a != (T)(0) && b != (T)(0) ? (T)(1) : (T)(0)",
                                                 "(T)(any(a != (T)(0)) && any(b != (T)(0)), 0)");
inline constexpr overloads logical_or = logical("a != (T)(0) || b != (T)(0) ? (T)(1) : (T)(0)",
                                                "(T)(any(a != (T)(0)) || any(b != (T)(0)), 0)");
inline constexpr overloads logical_not =
    logical("a == (T)(0) ? (T)(1) : (T)(0)", "(T)(all(a == (T)(0)), 0)");

inline constexpr function real_is_nonzero =
    cheap("CHOOSE(T, a != (A)(0), (T)(1), (T)(0))").converting();
inline constexpr overloads is_nonzero{real_is_nonzero, cheap("any(a != (A)(0))").converting(),
                                      real_is_nonzero};

}  // namespace detail::functions

namespace detail {

/// A real or integer number, on the host or on a device.
template <class X>
concept real_number = arithmetic<X> || (scalar_operand<X> && !complex_element<value_of<X>>);

}  // namespace detail

template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator+(const X& x, const Y& y) {
  return detail::apply<detail::functions::add>(x, y);
}

template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator-(const X& x, const Y& y) {
  return detail::apply<detail::functions::subtract>(x, y);
}

template <operand X>
[[nodiscard]] auto operator-(const X& x) {
  return detail::apply<detail::functions::negate>(x);
}

/// Scales. At least one side is a scalar.
template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator*(const X& x, const Y& y) {
  static_assert(!(array_operand<X> && array_operand<Y>),
                "perch: * only scales; use prod for the matrix product, element_prod for the "
                "element-wise one, or inner_prod");
  if constexpr (detail::real_number<X>) {
    return detail::apply<detail::functions::real_times>(x, y);
  } else if constexpr (detail::real_number<Y>) {
    return detail::apply<detail::functions::times_real>(x, y);
  } else {
    return detail::apply<detail::functions::multiply>(x, y);
  }
}

/// Divides every element by a scalar, or a scalar by every element.
template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator/(const X& x, const Y& y) {
  static_assert(!(array_operand<X> && array_operand<Y>),
                "perch: / needs a scalar on one side; use element_div");
  return detail::apply<detail::functions::divide>(x, y);
}

/// The remainders of integers, with the sign of `x` as in C++. A divisor of 0 gives 0.
template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto operator%(const X& x, const Y& y) {
  return detail::apply<detail::functions::remainder>(x, y);
}

namespace detail {

/// Arguments of a comparison that gives a mask. Two scalars compare on the host instead, as bools.
template <class X, class Y>
concept mask_arguments = element_arguments<X, Y> && (array_operand<X> || array_operand<Y>);

/// How 16-bit floats stand to a host number. They equal it also if they hold what storing it would
/// give, unless that is only because it is beyond their range.
template <perch::operand X, host_number Y>
auto order_beside(const X& x, const Y& number) {
  using T = value_of<X>;
  const float given = host_value<T>(number);
  const float stored = T(given);
  const bool is_in_range = is_finite(stored) && stored != 0;
  return apply<functions::sign_of_difference>(x, given, is_in_range ? stored : given);
}

template <const overloads& Relation, class X, class Y>
auto compare(const X& x, const Y& y) {
  if constexpr (short_float<common_element<X, Y>> && host_number<Y>) {
    return apply<Relation>(order_beside(x, y), 0);
  } else if constexpr (short_float<common_element<X, Y>> && host_number<X>) {
    return apply<Relation>(0, order_beside(y, x));
  } else {
    return apply<Relation>(x, y);
  }
}

/// 1 where an element is not zero, and 0 elsewhere.
template <element T, perch::operand X>
auto as_mask(const X& x) {
  return make_call<T>({&functions::is_nonzero.of(type_of<value_of<X>>)}, x);
}

/// Masks of different element types meet in that of the first.
template <const overloads& Logic, class X, class Y>
auto combine(const X& x, const Y& y) {
  if constexpr (array_operand<X> && array_operand<Y>) {
    if constexpr (std::same_as<value_of<X>, value_of<Y>>) {
      return apply<Logic>(x, y);
    } else {
      return apply<Logic>(x, cast_elements<value_of<X>>(as_mask<int>(y)));
    }
  } else {
    return apply<Logic>(x, y);
  }
}

}  // namespace detail

/// \cond
#define PERCH_MASK_OPERATOR(symbol, how, name)                 \
  template <class X, class Y>                                  \
    requires detail::mask_arguments<X, Y>                      \
  [[nodiscard]] auto operator symbol(const X& x, const Y& y) { \
    return detail::how<detail::functions::name>(x, y);         \
  }
/// \endcond

/// \name Comparisons
/// Each gives 1 where it holds and 0 elsewhere, in the operands' element type.
/// \{
PERCH_MASK_OPERATOR(<, compare, less)
PERCH_MASK_OPERATOR(<=, compare, less_equal)
PERCH_MASK_OPERATOR(>, compare, greater)
PERCH_MASK_OPERATOR(>=, compare, greater_equal)
PERCH_MASK_OPERATOR(==, compare, equal)
PERCH_MASK_OPERATOR(!=, compare, unequal)
/// \}

/// \name Logic
/// Any element but zero counts as true, and each gives 1 or 0 in the first mask's element type.
/// Both sides are always evaluated.
/// \{
PERCH_MASK_OPERATOR(&&, combine, logical_and)
PERCH_MASK_OPERATOR(||, combine, logical_or)

template <array_operand X>
[[nodiscard]] auto operator!(const X& x) {
  return detail::apply<detail::functions::logical_not>(x);
}
/// \}

#undef PERCH_MASK_OPERATOR

}  // namespace perch
