/// \file
/// The bodies of `divided_amg.hpp`.
#pragma once

#include <perch/dense/exponents.hpp>
#include <perch/distributed/common/divided_amg.hpp>
#include <perch/distributed/common/divided_set_up.hpp>
#include <perch/solvers/powers_of_two.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// Within one process, moves the bounds of the shares to those of nodes. Ranks keep their rows.
inline division at_whole_nodes(division rows, std::size_t block) {
  require_whole_nodes(rows.rows(), block);
  for (share& each : rows.shares) {
    if (rows.members && each.count % block != 0) {
      fail<shape_error>({"every rank must have whole nodes of ", block, " rows, but one has ",
                         each.count, " rows"});
    }
    const std::size_t first = round_up(each.first, block);
    each = {first, round_up(each.end(), block) - first, each.device};
  }
  return rows;
}

/// Takes the entries away from the ends of their range.
/// \return The exponent of the power of two that did so.
template <solver_element T>
int balance(sparse_on_hosts<T>& a) {
  int largest = dense::exponent_of_zero;
  for (const T value : a.own.values) {
    largest = std::max(largest, dense::exponent_of(value));
  }
  const std::vector<int> all = from_all(a.rows, std::vector{largest});
  largest = *std::max_element(all.begin(), all.end());
  const bool has_size =
      largest != dense::exponent_of_zero && largest != dense::exponent_of_non_finite;
  const int shift = has_size ? shift_to_one(largest, type_of<T>) : 0;
  for (T& value : a.own.values) {
    value = shift == 0 ? value : dense::shifted<T>(value, shift);
  }
  return shift;
}

/// \param a Is balanced.
template <solver_element T>
divided_problem<T> first_problem(sparse_on_hosts<T> a, const multigrid_settings& settings) {
  divided_problem<T> made{std::move(a), settings.first_block(), {}, {}};
  const sparse_on_hosts<T>& rows = made.a;
  agreed(rows.rows.members.get(), [&] {
    const bool has_own_only =
        settings.near_nullspace && settings.near_nullspace->at.rows == rows.own.rows;
    check_nodes(settings, has_own_only ? rows.own.rows : rows.rows.rows(), type_of<T>);
    if (const std::size_t top = has_own_only ? 0 : rows.first(); settings.has_nodes()) {
      const device place(*rows.rows.shares[rows.rows.home()].device);
      made.candidates =
          downloaded<T>(first_candidates<T>(settings, range(top, top + rows.own.rows), place));
    }
  });
  made.magnitudes.resize(rows.own.rows);
  for_each_entry(rows.own, [&, top = rows.first()](std::size_t i, std::size_t j, T value) {
    made.magnitudes[i] += top + i == j ? std::abs(value) : 0;
  });
  return made;
}

template <solver_element T>
divided_levels<T>::divided_levels(const sparse_shares<T>& a, const multigrid_settings& settings) {
  sparse_on_hosts<T> rows = on_hosts(a);
  if (!rows.rows.has_bounds_of(rows.columns)) {
    fail<shape_error>({"AMG needs a matrix whose rows and columns are distributed alike"});
  }
  rows.rows = rows.columns = at_whole_nodes(rows.rows, settings.block_size);
  const int shift = balance(rows);
  const divided_problem<T> posed = first_problem(std::move(rows), settings);
  const divided_matrix<T> finest(posed.a);
  const matrix_traits traits = survey(posed.a);
  grids_ = sound_levels(traits, [&](multigrid_method method) {
    auto made = std::make_shared<divided_multigrid<T>>(
        divided_multigrid<T>{finest, {traits.suited(settings), method, shift}, {}, {method}});
    add_divided_levels(*made, posed);
    return made;
  });
}

template <solver_element T>
const multigrid_settings& divided_levels<T>::settings() const {
  return grids_->gathered.settings;
}

template <solver_element T>
const multigrid_facts& divided_levels<T>::facts() const {
  return grids_->facts;
}

template <solver_element T>
any_vector divided_levels<T>::cycle(const any_expression& b) const {
  any_vector own = new_divided<T>(grids_->finest.rows());
  own = times_power_of_two(element_cast(b, type_of<T>), grids_->gathered.shift);
  grids_->descend(0, own, own);
  return own;
}

#define PERCH_INSTANTIATE(T) template class divided_levels<T>;
PERCH_FOR_SOLVER_ELEMENTS(PERCH_INSTANTIATE)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail::iterative
