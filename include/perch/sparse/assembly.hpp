/// \file
/// Assembly on a device: of matrices from triplets, of vectors from their terms, and of boundary
/// conditions.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/generators.hpp>
#include <perch/sparse/algebra.hpp>
#include <perch/sparse/container.hpp>
#include <perch/sparse/plans.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch {
namespace detail {

inline void check_values(std::size_t values, std::size_t indices) {
  if (values != indices) {
    fail<shape_error>({"cannot pair ", values, " values with ", indices, " indices"});
  }
}

}  // namespace detail

inline namespace linalg {

/// The sparse matrix that has `values(k)` at `(i(k), j(k))`. Values at one position are summed, in
/// a fixed order. The first use sorts the coordinates on the device, and waits. Later ones only add
/// up the values, for as long as the containers `i` and `j` are not written.
/// \throws shape_error from its statement, for an index out of range.
template <detail::index_operand Rows, detail::index_operand Columns, vector_operand Values>
[[nodiscard]] auto from_triplets(std::size_t rows, std::size_t cols, const Rows& i,
                                 const Columns& j, const Values& values) {
  detail::check_values(values.size(), i.size());
  detail::check_values(values.size(), j.size());
  const auto rule = [rows, cols](device place, const auto& row_of, const auto& column_of,
                                 const auto& terms) {
    const detail::shared_plan plan = detail::plan_assembly(
        rows, cols, detail::in_array(row_of, place), detail::in_array(column_of, place), place);
    return sparse_expression(plan, detail::assembled(*plan, terms));
  };
  return detail::make_formula<detail::value_of<Values>>(rows, cols, rule, i, j, values);
}

/// Adds `values(k)` to `target(indices(k))`, on the target's device. The values for one element are
/// summed in a fixed order. The first call sorts the indices and waits, and later ones reuse that
/// for as long as their container is not written.
/// \throws shape_error for an index out of range.
template <vector_operand X, detail::index_operand I, writable_operand Y>
  requires vector_operand<Y>
void scatter_add(const X& values, const I& indices, Y&& target) {
  detail::check_values(values.size(), indices.size());
  const device place = target.device();
  const detail::shared_plan plan =
      detail::plan_assembly(1, target.size(), std::nullopt,
                            detail::in_array(detail::shared_operand(indices), place), place);
  const auto sums = detail::assembled(*plan, detail::as_argument<detail::value_of<Y>>(values));
  if (plan->nnz == target.size()) {
    target += sums;
  } else {
    const auto touched = detail::as_operand(plan->columns);
    detail::scatter_unchecked(detail::picked(target, touched) + sums, touched, tensor_of(target));
  }
}

}  // namespace linalg

/// What `apply_dirichlet` clears for each unknown that it fixes.
enum class dirichlet : std::uint8_t {
  rows_and_columns,  ///< A symmetric matrix stays symmetric.
  rows,
};

inline namespace linalg {

/// Changes the system `a x = b` so that `x(indices(k))` is `values(k)`. Those rows become rows of
/// the identity. Unless `cleared` says otherwise so do the columns, whose terms move into `b`.
/// Entries stay in the pattern as zeros, and one is added where the diagonal lacks it.
/// \throws shape_error for sizes that differ or an index out of range, and changes nothing then.
template <sparse_matrix M, writable_operand B, detail::index_operand I, vector_operand Values>
  requires vector_operand<B>
void apply_dirichlet(M& a, B&& b, const I& indices, const Values& values,
                     dirichlet cleared = dirichlet::rows_and_columns) {
  using T = detail::value_of<M>;
  using Real = detail::real_of<T>;
  const std::size_t size = a.size1();
  detail::require_square(size, a.size2(), "a boundary condition");
  detail::check_values(values.size(), indices.size());
  if (b.size() != size) {
    detail::fail<shape_error>({"cannot apply a boundary condition to ",
                               detail::describe_shape(2, size, size), " and ",
                               tensor_of(b).shape()});
  }
  const device place = a.device();
  const auto fixed_lines = detail::as_operand<detail::value_of<I>>(
      detail::in_array(detail::shared_operand(indices), place));
  const auto rows = detail::rows_on(
      a + from_triplets(size, size, fixed_lines, fixed_lines, zero_vector<T>(indices.size())),
      place);
  const detail::shared_plan plan = detail::plan_entry_rows(rows.pattern, place);
  const detail::entry_map columns = detail::columns_of(*plan);

  vector<Real> is_fixed(size, place);
  vector<T> known(size, place);
  detail::scatter_unchecked(one_vector<Real>(indices.size()), fixed_lines, tensor_of(is_fixed));
  detail::scatter_unchecked(detail::as_argument<T>(values), fixed_lines, tensor_of(known));
  if (cleared == dirichlet::rows_and_columns) {
    b = where(is_fixed, known, b - prod(a, known));
  } else {
    b = where(is_fixed, known, b);
  }

  const Real column_weight = cleared == dirichlet::rows_and_columns ? 1 : 0;
  const auto is_cleared = detail::entries_at(is_fixed, plan->first) +
                          column_weight * detail::entries_at(is_fixed, columns);
  const auto on_diagonal =
      detail::as_operand(plan->first.positions) == detail::as_operand(columns.positions);
  a = sparse_expression(plan, where(is_cleared, element_cast<T>(on_diagonal), rows.entries));
}

}  // namespace linalg
}  // namespace perch
