/// \file
/// The direct solver of multigrid's last level.
#pragma once

#include <perch/solvers/powers_of_two.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <cmath>
#include <complex>
#include <cstddef>
#include <vector>

namespace perch::detail::iterative {

/// The inverse of a small matrix. If that is singular, as with pure Neumann conditions, unknowns
/// that have no pivot are set to zero, which still solves every system that has a solution.
/// \param magnitudes As in `level_problem`, or empty.
template <class T>
csr_arrays<T> small_inverse(const csr_arrays<T>& a, const std::vector<real_of<T>>& magnitudes) {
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
    // The pivot is the energy of a combination of unknowns, and has the rounding of all of theirs.
    double magnitude = 0;
    for (std::size_t k = 0; k < magnitudes.size(); ++k) {
      magnitude += std::norm(rows[top][n + k]) * magnitudes[k];
    }
    if (std::abs(rows[top][j]) <= epsilon_of(type_of<T>) * magnitude) {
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

}  // namespace perch::detail::iterative
