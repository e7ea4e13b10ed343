/// \file
/// The bodies of `ilu.hpp`.
#pragma once

#include <perch/solvers/preconditioners/balanced.hpp>
#include <perch/solvers/preconditioners/ilu.hpp>
#include <perch/solvers/preconditioners/incomplete_factors.hpp>
#include <perch/solvers/preconditioners/matching.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

std::vector<std::size_t> ends_of_blocks(
    const std::vector<std::pair<std::size_t, std::size_t>>& ranges, std::size_t rows) {
  std::vector<std::size_t> ends;
  std::size_t covered = 0;
  for (const auto& [first, end] : ranges) {
    if (first != covered || end < first) {
      fail<shape_error>(
          {"the block from row ", first, " to ", end, " does not go on from row ", covered});
    }
    ends.push_back(covered = end);
  }
  if (covered != rows) {
    fail<shape_error>({"the blocks have ", covered, " rows, but the matrix has ", rows});
  }
  return ends;
}

template <solver_element T>
csr_arrays<T> diagonal_blocks(const csr_arrays<T>& a, const std::vector<std::size_t>& ends) {
  return assemble<T>(a.rows, a.cols, [&](const auto& add) {
    for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
      if (*std::upper_bound(ends.begin(), ends.end(), std::min(i, j)) > std::max(i, j)) {
        add(i, j, value);
      }
    });
  });
}

template <solver_element T>
csr_arrays<T> factored(csr_arrays<T> a, factoring& how) {
  if (how.method == factoring::kind::ilu0) {
    return factor_ilu0(std::move(a));
  }
  return how.method == factoring::kind::ichol0
             ? factor_ichol0(a, how.shift, how.raises_shift)
             : factor_ilut(a, how.entries_per_row, how.drop_tolerance, how.matches);
}

template <solver_element T>
incomplete_factors<T>::incomplete_factors(const any_sparse& a, factoring how)
    : rows_(a.pattern->rows) {
  csr_arrays<T> rows = download_balanced<T>(a, shift_);
  if (!how.block_ends.empty()) {
    rows = diagonal_blocks(rows, how.block_ends);
  }
  how.matches = how.matches && needs_matching(rows);
  if (how.matches) {
    matched_matrix<T> matched(rows);
    rows = std::move(matched.rows);
    matching_ = {uploaded(matched.old_rows, a.home), uploaded(matched.row_factors, a.home),
                 uploaded(matched.new_columns, a.home), uploaded(matched.column_factors, a.home)};
  }
  const csr_arrays<T> both = factored(std::move(rows), how);
  diagonal_shift_ = how.shift;
  lower_ = std::make_shared<const level_schedule<T>>(both, true, true, a.home);
  upper_ = std::make_shared<const level_schedule<T>>(both, false, false, a.home);
}

template <solver_element T>
tensor incomplete_factors<T>::solved(const any_expression& b, device place) const {
  vector<T> x =
      as_vector<T>(evaluated(times_power_of_two(b, shift_), &context_of(place)).elements());
  require_right_side(rows_, tensor_of(x));
  if (!matching_) {
    return tensor_of(upper_->solved(lower_->solved(std::move(x))));
  }
  const auto reordered = [&](const vector<T>& from, const tensor& order, const tensor& factors) {
    return vector<T>(perch::element_prod(picked(from, as_operand(order)), as_operand<T>(factors)),
                     place);
  };
  x = upper_->solved(lower_->solved(reordered(x, matching_->old_rows, matching_->row_factors)));
  return tensor_of(reordered(x, matching_->new_columns, matching_->column_factors));
}

#ifdef PERCH_SEPARATE_COMPILATION
template class incomplete_factors<float>;
template class incomplete_factors<double>;
template class incomplete_factors<std::complex<float>>;
template class incomplete_factors<std::complex<double>>;
#endif

}  // namespace perch::detail::iterative
