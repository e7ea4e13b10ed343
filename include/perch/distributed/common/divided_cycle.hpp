/// \file
/// The levels of multigrid for a partitioned or distributed matrix, and their V-cycle. The large
/// levels are divided as the matrix is. Every process has all of the small ones, on one device.
#pragma once

#include <perch/distributed/common/divided_amg.hpp>
#include <perch/distributed/common/sparse_on_hosts.hpp>
#include <perch/solvers/multigrid/cycle.hpp>
#include <perch/solvers/multigrid/levels.hpp>
#include <perch/solvers/multigrid/trial.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

template <solver_element T>
any_vector new_divided(const division& rows) {
  return any_vector::owning(divided_vector<T>(rows));
}

template <solver_element T>
struct divided_matrix : derived_sparse<T> {
  explicit divided_matrix(sparse_on_hosts<T> from)
      : derived_sparse<T>(on_devices(std::move(from))) {}

  [[nodiscard]] const division& rows() const { return this->shares_->rows(); }

  friend any_expression prod(const divided_matrix& a, const any_vector& x) {
    return untyped(perch::prod(a, x.as<divided_vector<T>>()));
  }
};

template <solver_element T>
struct divided_level {
  divided_matrix<T> a;
  any_expression inverse_diagonal;
  std::optional<divided_matrix<T>> inverse_blocks = {};
  double radius = 1;
  std::optional<divided_matrix<T>> prolongation = {};
  std::optional<divided_matrix<T>> restriction = {};

  [[nodiscard]] any_expression over_diagonal(const any_vector& x) const {
    return inverse_blocks ? prod(*inverse_blocks, x) : element_prod(inverse_diagonal, x);
  }
};

template <solver_element T>
struct divided_multigrid {
  divided_matrix<T> finest;
  multigrid gathered;  ///< The small levels, and the settings, method and shift of all.
  std::vector<divided_level<T>> levels = {};
  multigrid_facts facts = {};

  /// Writes to `result` an approximate solution for `b`, from level `depth` down.
  void descend(std::size_t depth, const any_vector& b, any_vector& result) const {
    if (depth == levels.size()) {
      const any_array whole = evaluated(b, &gathered.levels.front().a.values.device());
      iterative::descend(gathered, 0, whole, whole);
      result = whole;
      return;
    }
    const divided_level<T>& own = levels[depth];
    const auto correction = [&](const any_vector& residual) {
      any_vector coarse = new_divided<T>(own.restriction->rows());
      coarse = prod(*own.restriction, residual);
      descend(depth + 1, coarse, coarse);
      return prod(*own.prolongation, coarse);
    };
    const level_in_cycle<divided_matrix<T>> view{
        own.a, own.inverse_diagonal, own.inverse_blocks ? &*own.inverse_blocks : nullptr,
        weights_for(gathered.method, gathered.settings.has_nodes(), own.radius), !own.restriction};
    cycle_through(
        view, gathered.settings, b, result, [&] { return new_divided<T>(own.a.rows()); },
        correction);
  }

  friend cycle_trial trial_of(const divided_multigrid& grids) {
    return {new_divided<T>(grids.finest.rows()),
            [&grids](const any_vector& x) { return prod(grids.finest, x); },
            [&grids](const any_vector& b, any_vector& x) { grids.descend(0, b, x); }};
  }
};

}  // namespace perch::detail::iterative
