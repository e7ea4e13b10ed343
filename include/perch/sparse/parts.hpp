/// \file
/// Parts of a sparse matrix: triangles, submatrices, permutations, and the entries that matter.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/container/slice.hpp>
#include <perch/sparse/operand.hpp>
#include <perch/sparse/plans.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace perch {
namespace detail {

/// A range, a slice, or a vector of integers.
template <class X>
concept line_selection = std::convertible_to<X, slice> || index_operand<X>;

template <line_selection Lines>
std::size_t count_lines(const Lines& lines, std::size_t extent, const char* what,
                        const tensor& whole) {
  if constexpr (!index_operand<Lines>) {
    check_inside(lines, extent, what, whole);
  }
  return lines.size();
}

template <line_selection Lines>
line_choice choice_of(const Lines& lines, device place) {
  if constexpr (index_operand<Lines>) {
    return {{}, in_array(lines, place)};
  } else {
    return {lines};
  }
}

template <sparse_operand X>
auto band_of(const X& a, std::ptrdiff_t lowest, std::ptrdiff_t highest) {
  const auto rule = [lowest, highest](device place, const auto& rows) {
    return taken(plan_band(rows.pattern, lowest, highest, place), rows.entries);
  };
  return make_formula<value_of<X>>(a.size1(), a.size2(), rule, a);
}

}  // namespace detail

inline namespace linalg {

/// The entries on and above diagonal `k`.
template <sparse_operand X>
[[nodiscard]] auto triu(const X& a, std::ptrdiff_t k = 0) {
  return detail::band_of(a, k, PTRDIFF_MAX);
}

/// The entries on and below diagonal `k`.
template <sparse_operand X>
[[nodiscard]] auto tril(const X& a, std::ptrdiff_t k = 0) {
  return detail::band_of(a, PTRDIFF_MIN, k);
}

/// Some rows and columns, each given by a range, a slice, or a vector of indices in any order,
/// which may repeat. Unlike the view of a dense matrix, it cannot be written.
template <sparse_operand X, detail::line_selection Rows, detail::line_selection Columns>
[[nodiscard]] auto project(const X& a, const Rows& rows, const Columns& cols) {
  using T = detail::value_of<X>;
  const detail::tensor shape(nullptr, {0, a.size1(), a.size2()}, {detail::type_of<T>, 2});
  const std::size_t row_count = detail::count_lines(rows, a.size1(), "rows", shape);
  const std::size_t column_count = detail::count_lines(cols, a.size2(), "columns", shape);
  const auto rule = [](device place, const auto& whole, const auto& i, const auto& j) {
    return detail::taken(detail::plan_part(whole.pattern, detail::choice_of(i, place),
                                           detail::choice_of(j, place), place),
                         whole.entries);
  };
  return detail::make_formula<T>(row_count, column_count, rule, a, rows, cols);
}

/// The square matrix whose entry (i, j) is `a(order(i), order(j))`.
template <sparse_operand X, detail::index_operand Order>
[[nodiscard]] auto permute(const X& a, const Order& order) {
  detail::require_square(a.size1(), a.size2(), "a permutation");
  if (order.size() != a.size1()) {
    detail::fail<shape_error>(
        {"cannot permute ", a.size1(), " rows by ", order.size(), " indices"});
  }
  return project(a, order, order);
}

/// Without the entries whose absolute value is at most `tolerance`. NaN stays. The pattern depends
/// on the values, so each use waits, and none can be recorded.
template <sparse_operand X>
[[nodiscard]] auto pruned(const X& a, detail::real_of<detail::value_of<X>> tolerance = 0) {
  using T = detail::value_of<X>;
  const auto rule = [tolerance](device place, const auto& rows) {
    const auto entries = detail::as_operand<T>(detail::in_array(rows.entries, place));
    return detail::taken(
        detail::plan_nonzeros(rows.pattern, detail::lowered(!(element_abs(entries) <= tolerance)),
                              place),
        entries);
  };
  return detail::make_formula<T>(a.size1(), a.size2(), rule, a);
}

}  // namespace linalg
}  // namespace perch
