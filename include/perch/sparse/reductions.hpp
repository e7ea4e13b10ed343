/// \file
/// Sums and norms of a sparse matrix, of its rows and of its columns, each in a fixed order.
#pragma once

#include <perch/backend/operations/sparse/segments.hpp>
#include <perch/reductions.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/plans.hpp>

#include <concepts>

namespace perch {
namespace detail {

template <class Each>
concept row_or_column_tag = std::same_as<Each, each_row_tag> || std::same_as<Each, each_column_tag>;

/// The compressed rows of a matrix, or of its transpose.
template <sparse_operand X, row_or_column_tag Each>
auto lines_of(const X& a, Each /*each*/) {
  if constexpr (std::same_as<Each, each_row_tag>) {
    return kept_operand(by_rows(a));
  } else {
    return trans(by_rows(a));
  }
}

/// The sum, or the greatest, of each row's terms.
template <bool Greatest = false, vector_operand Terms>
auto along_rows(const sparse_pattern& a, const Terms& terms) {
  a.require_narrow("a sum or norm of rows");
  return make_node<value_of<Terms>, 1>({&operations::segments_up_to<Greatest>(a.longest_row)},
                                       terms, as_operand(no_indices()), as_operand(a.starts));
}

/// Enqueues a reduction on the device of a sparse matrix.
template <const reducer& How, vector_operand Terms>
scalar<value_of<Terms>> reduced_on(device place, const Terms& terms) {
  return {reduce<How>(terms), place};
}

}  // namespace detail

inline namespace linalg {

/// The lazy vector of the sums of the rows, or of the columns.
template <sparse_operand X, detail::row_or_column_tag Each>
[[nodiscard]] auto sum(const X& a, Each each) {
  const auto lines = detail::lines_of(a, each);
  return detail::along_rows(*lines.pattern, lines.entries);
}

template <sparse_operand X>
[[nodiscard]] auto row_sum(const X& a) {
  return sum(a, each_row);
}

template <sparse_operand X>
[[nodiscard]] auto column_sum(const X& a) {
  return sum(a, each_column);
}

/// The sum of the absolute values in each row, or column.
template <sparse_operand X, detail::row_or_column_tag Each>
[[nodiscard]] auto norm_1(const X& a, Each each) {
  const auto lines = detail::lines_of(a, each);
  return detail::along_rows(*lines.pattern, element_abs(lines.entries));
}

/// The greatest absolute value in each row, or column.
template <sparse_operand X, detail::row_or_column_tag Each>
[[nodiscard]] auto norm_inf(const X& a, Each each) {
  const auto lines = detail::lines_of(a, each);
  return detail::along_rows<true>(*lines.pattern, element_abs(lines.entries));
}

/// The Euclidean norm of each row, or column. It neither overflows nor underflows if the answer is
/// representable.
template <sparse_operand X, detail::row_or_column_tag Each>
[[nodiscard]] auto norm_2(const X& a, Each each) {
  const auto lines = detail::lines_of(a, each);
  const auto sizes = element_abs(lines.entries);
  const auto greatest = detail::along_rows<true>(*lines.pattern, sizes);
  const auto unit = where(greatest > 0 && element_isfinite(greatest), greatest, 1);
  const auto own_unit = detail::picked(
      unit,
      detail::as_operand(detail::plan_entry_rows(lines.pattern, a.device())->first.positions));
  const auto in_units = element_div(sizes, own_unit);
  return element_prod(
      unit, element_sqrt(detail::along_rows(*lines.pattern, element_prod(in_units, in_units))));
}

/// The sum of all the entries.
template <sparse_operand X>
[[nodiscard]] auto sum(const X& a) {
  return detail::reduced_on<detail::reducers::sum>(a.device(), by_rows(a).entries);
}

/// The greatest sum of the absolute values in a column.
template <sparse_operand X>
[[nodiscard]] auto norm_1(const X& a) {
  return detail::reduced_on<detail::reducers::max_size>(a.device(), norm_1(a, each_column));
}

/// The greatest sum of the absolute values in a row.
template <sparse_operand X>
[[nodiscard]] auto norm_inf(const X& a) {
  return detail::reduced_on<detail::reducers::max_size>(a.device(), norm_1(a, each_row));
}

/// The Euclidean norm of all the entries.
template <sparse_operand X>
[[nodiscard]] auto norm_frobenius(const X& a) {
  return detail::reduced_on<detail::reducers::euclidean>(a.device(),
                                                         element_abs(by_rows(a).entries));
}

}  // namespace linalg
}  // namespace perch
