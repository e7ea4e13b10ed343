/// \file
/// Conversions between sparse and dense matrices.
#pragma once

#include <perch/matrix.hpp>
#include <perch/sparse/operand.hpp>
#include <perch/sparse/plans.hpp>

#include <cstddef>
#include <cstdint>

namespace perch {
namespace detail {

/// The elements of a whole row-major matrix, as a vector.
inline tensor flattened(const tensor& whole) {
  return {whole.data, {0, whole.at.size(), 1, 1, 1}, {whole.type.element, 1}};
}

/// The elements of a dense matrix that are not zero.
template <matrix_operand X>
auto nonzeros_of(const X& dense, device place) {
  using T = value_of<X>;
  const matrix<T> elements(dense, place);
  return taken(plan_nonzeros(nullptr, lowered(elements), place),
               as_operand<T>(flattened(tensor_of(elements))));
}

}  // namespace detail

inline namespace linalg {

/// The lazy dense matrix of a sparse one. Assigning a sparse matrix to a dense one implies it.
template <sparse_operand X>
[[nodiscard]] auto to_dense(const X& a) {
  using T = detail::value_of<X>;
  const auto kept = detail::kept_operand(a);
  const auto run = [kept](device place) {
    const auto rows = detail::rows_on(kept, place);
    const detail::shared_plan plan = detail::plan_entry_rows(rows.pattern, place);
    const auto i = element_cast<std::uint64_t>(detail::as_operand(plan->first.positions));
    const auto j = element_cast<std::uint64_t>(detail::as_operand(plan->columns));
    matrix<T> dense(plan->rows, plan->cols, place);
    detail::scatter_unchecked(rows.entries, i * plan->cols + j,
                              detail::flattened(tensor_of(dense)));
    return dense;
  };
  return detail::make_procedure<T, 2>(a.size1(), a.size2(), [kept] { return kept.device(); }, run);
}

}  // namespace linalg
}  // namespace perch
