/// \file
/// Sums and counts by label.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/backend/config.hpp>
#include <perch/backend/operations/sort/by_label.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/generators.hpp>

#include <cstddef>
#include <cstdint>

namespace perch {
namespace detail {

/// An `index_check`.
PERCH_DECL void check_labels(const statement& work, node_index labels, std::size_t count);

namespace operations {

inline constexpr checked_indices_operation checked_labels{check_labels};

}  // namespace operations
}  // namespace detail

inline namespace linalg {

/// The lazy vector whose element `l` is the sum of all `values(i)` with `labels(i) == l`. For a
/// matrix of values, the rows are summed so. The order of the additions depends only on the labels.
/// A label that is not below `count` is a `shape_error`, for which the statement waits as it does
/// for the indices of a `gather`.
template <array_operand X, detail::index_operand I>
[[nodiscard]] auto sum_by_label(const X& values, const I& labels, std::size_t count) {
  const auto checked = detail::make_node<detail::value_of<I>, 1>(
      {&detail::operations::checked_labels}, detail::make_positions<1>({0, count, 1, 1, 0}),
      labels);
  return detail::make_node<detail::value_of<X>, X::rank>(
      {.op = &detail::operations::sum_by_label, .rows = count}, values, checked);
}

/// The lazy vector of how often each label below `count` occurs, as `std::uint64_t`.
template <detail::index_operand I>
[[nodiscard]] auto bincount(const I& labels, std::size_t count) {
  return sum_by_label(one_vector<std::uint64_t>(labels.size()), labels, count);
}

}  // namespace linalg
}  // namespace perch
