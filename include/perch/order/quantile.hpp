/// \file
/// Medians and quantiles of any expression.
///
/// Between two elements a quantile is interpolated linearly, as by NumPy. That of integers is a
/// double. NaN anywhere gives NaN, and no elements are a `shape_error`.
#pragma once

#include <perch/backend/operations/sort/quantile.hpp>
#include <perch/order/sort.hpp>
#include <perch/reductions.hpp>

#include <concepts>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>

namespace perch {
namespace detail {

/// \tparam Listed 1 if the fractions have an extent of their own in the result, and else 0.
template <int Listed, class X, class... Each>
auto quantiles(const X& x, std::span<const double> fractions, Each... /*each*/) {
  require_order<X>();
  using T = std::conditional_t<integer_element<value_of<X>>, double, value_of<X>>;
  constexpr bool whole = sizeof...(Each) == 0;
  if constexpr (count_of<each_row_tag, Each...> == 0) {
    const owning_callee how(std::make_shared<const quantile_operation>(fractions, whole));
    return make_node<T, Listed + (whole ? 0 : 1)>(how, x);
  } else if constexpr (Listed == 0) {
    return quantiles<0>(trans(x), fractions, each_column);
  } else {
    return trans(quantiles<1>(trans(x), fractions, each_column));
  }
}

}  // namespace detail

inline namespace linalg {

/// The value below which that fraction of the elements lie. As with any reduction, it is a `scalar`
/// that is enqueued at once, or with `each_row` or `each_column` a lazy vector.
/// \throws error for a fraction that is not from 0 to 1.
template <class X, class Fraction, class... Each>
  requires detail::reducible<X, Each...> && std::is_arithmetic_v<Fraction>
[[nodiscard]] auto quantile(const X& x, Fraction fraction, Each... each) {
  const auto only = static_cast<double>(fraction);
  return detail::started_reduction(detail::quantiles<0>(x, {&only, 1}, each...));
}

/// The lazy vector of several quantiles. With `each_row` it is a matrix that has those of each row
/// in a row, and with `each_column` those of each column in a column.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto quantile(const X& x, std::span<const double> fractions, Each... each) {
  return detail::quantiles<1>(x, fractions, each...);
}

/// The same for fractions in braces.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto quantile(const X& x, std::initializer_list<double> fractions, Each... each) {
  return detail::quantiles<1>(x, {fractions.begin(), fractions.size()}, each...);
}

/// The middle element, or the mean of the two in the middle.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto median(const X& x, Each... each) {
  return quantile(x, 0.5, each...);
}

}  // namespace linalg
}  // namespace perch
