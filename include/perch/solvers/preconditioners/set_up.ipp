/// \file
/// The set-up of algebraic multigrid.
#pragma once

#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/preconditioners/aggregation.hpp>
#include <perch/solvers/preconditioners/balanced.hpp>
#include <perch/solvers/preconditioners/levels.hpp>
#include <perch/sparse.hpp>

#include <cmath>
#include <complex>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// The inverse of a small matrix. If that is singular, as with pure Neumann conditions, unknowns
/// that have no pivot are set to zero, which still solves every system that has a solution.
template <class T>
csr_arrays<T> small_inverse(const csr_arrays<T>& a) {
  using Wide = double_of<T>;
  const std::size_t n = a.rows;
  std::vector<std::vector<Wide>> rows(n, std::vector<Wide>(2 * n));
  for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
    rows[i][j] = value;
    rows[i][n + i] = 1;
  });
  // What cancels this far is rounding. Unlike a least pivot, that is the same however `a` is
  // scaled.
  const double noise = std::pow(epsilon_of(type_of<T>), 0.7);
  std::vector<std::size_t> pivot_columns;
  for (std::size_t j = 0; j < n; ++j) {
    const std::size_t top = pivot_columns.size();
    for (std::size_t i = top + 1; i < n; ++i) {
      if (std::abs(rows[i][j]) > std::abs(rows[top][j])) {
        rows[i].swap(rows[top]);
      }
    }
    if (rows[top][j] == Wide()) {
      continue;
    }
    pivot_columns.push_back(j);
    for (std::size_t i = 0; i < n; ++i) {
      const Wide factor = i == top ? Wide() : rows[i][j] / rows[top][j];
      for (std::size_t k = j; factor != Wide() && k < 2 * n; ++k) {
        const Wide term = factor * rows[top][k];
        const Wide rest = rows[i][k] - term;
        rows[i][k] = k < n && std::abs(rest) <= noise * std::abs(term) ? Wide() : rest;
      }
    }
  }
  return assemble<T>(n, n, [&](const auto& add) {
    for (std::size_t i = 0; i < pivot_columns.size(); ++i) {
      for (std::size_t k = 0; k < n; ++k) {
        add(pivot_columns[i], k, static_cast<T>(rows[i][n + k] / rows[i][pivot_columns[i]]));
      }
    }
  });
}

/// Prepares a level for the cycle.
/// \return The matrix of the next, or none if this is the last.
template <solver_element T>
level_matrix prepare_level(level& own, std::size_t depth, const multigrid_settings& settings) {
  constexpr std::size_t largest_inverse = 1024;
  const device place(own.a.values.device());
  const bool is_last = own.size() <= settings.cutoff ||
                       (settings.coarse_levels != 0 && depth >= settings.coarse_levels);
  if (is_last && own.size() <= largest_inverse) {
    own.inverse = level_matrix(upload_rows(small_inverse(download_rows(own.a.as<T>())), place));
    return {};
  }
  coarsening steps(own);
  steps.prepare_smoother(depth == 0);
  if (is_last) {
    return {};
  }
  {
    const auto [smoother, indicators] = steps.aggregate(settings.threshold);
    if (indicators.cols == 0 || indicators.cols > own.size() / 10 * 9) {
      return {};
    }
    own.prolongation = level_matrix(as_matrix<T>(multiply<T>(smoother, indicators, place)));
  }
  const auto p = own.prolongation.as<T>();
  own.restriction = level_matrix(snapshot(adjoint(p), place));
  return level_matrix(
      snapshot(perch::prod(own.restriction.as<T>(), perch::prod(own.a.as<T>(), p)), place));
}

template <solver_element T>
std::shared_ptr<const multigrid> build_multigrid(const any_sparse& a,
                                                 const multigrid_settings& settings) {
  const balanced_entries finest = balance(a);
  multigrid made{settings, finest.shift};
  for (level_matrix next(stored_rows<T>{a.pattern, as_vector<T>(finest.values)}); next.pattern;) {
    made.levels.push_back({std::move(next)});
    next = prepare_level<T>(made.levels.back(), made.levels.size() - 1, settings);
  }
  return std::make_shared<const multigrid>(std::move(made));
}

#ifdef PERCH_SEPARATE_COMPILATION
#define PERCH_INSTANTIATE(T)                                                      \
  template std::shared_ptr<const multigrid> build_multigrid<T>(const any_sparse&, \
                                                               const multigrid_settings&)
PERCH_INSTANTIATE(float);
PERCH_INSTANTIATE(double);
PERCH_INSTANTIATE(std::complex<float>);
PERCH_INSTANTIATE(std::complex<double>);
#undef PERCH_INSTANTIATE
#endif

}  // namespace perch::detail::iterative
