/// \file
/// The levels of algebraic multigrid, and its V-cycle.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/krylov/rotation.hpp>
#include <perch/solvers/preconditioners/aggregation.hpp>
#include <perch/solvers/preconditioners/scaling.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/sparse/formats.hpp>
#include <perch/sparse/multiply.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch::detail {

struct multigrid_settings {
  double threshold = 0.1;
  std::size_t presmooth_steps = 2;
  std::size_t postsmooth_steps = 2;
  std::size_t coarse_levels = 0;
  std::size_t cutoff = 128;
};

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
  const double noise = std::pow(epsilon_of<T>, 0.7);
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

template <solver_element T>
class multigrid {
 public:
  multigrid(stored_rows<T> finest, const multigrid_settings& settings) : settings_(settings) {
    constexpr std::size_t largest_inverse = 1024;
    const device place = finest.values.device();
    levels_.push_back({std::move(finest)});
    while (true) {
      level& fine = levels_.back();
      const bool last = fine.size() <= settings.cutoff ||
                        (settings.coarse_levels != 0 && levels_.size() > settings.coarse_levels);
      if (last && fine.size() <= largest_inverse) {
        fine.inverse = upload_rows(small_inverse(download_rows(fine.a.expression())), place);
        return;
      }
      prepare_smoother(fine);
      if (last || !prepare_transfers(fine)) {
        return;
      }
      stored_rows<T> coarse =
          snapshot(prod(fine.restriction.expression(),
                        prod(fine.a.expression(), fine.prolongation.expression())),
                   place);
      levels_.push_back({std::move(coarse)});
    }
  }

  [[nodiscard]] std::size_t depth() const { return levels_.size(); }
  [[nodiscard]] std::size_t size(std::size_t number) const { return levels_[number].size(); }

  /// An approximate solution for `b`, on `place`. Its vectors come from the device's pool, so
  /// threads can share the levels.
  template <vector_operand B>
  [[nodiscard]] vector<T> cycle(const B& b, device place, std::size_t number = 0) const {
    const level& own = levels_[number];
    if (own.inverse.pattern) {
      return {prod(own.inverse.expression(), b), place};
    }
    const auto a = own.a.expression();
    const std::size_t before = settings_.presmooth_steps;
    vector<T> x((before == 0 ? 0 : own.weight(0, before)) * element_prod(own.inverse_diagonal, b),
                place);
    const auto smooth = [&](std::size_t first, std::size_t steps) {
      for (std::size_t step = first; step < steps; ++step) {
        x = vector<T>(
            x + own.weight(step, steps) * element_prod(own.inverse_diagonal, b - prod(a, x)),
            place);
      }
    };
    smooth(1, before);
    if (number + 1 < levels_.size()) {
      const vector<T> r(b - prod(a, x), place);
      const vector<T> coarse_r(prod(own.restriction.expression(), r), place);
      x += prod(own.prolongation.expression(), cycle(coarse_r, place, number + 1));
    }
    smooth(0, settings_.postsmooth_steps);
    return x;
  }

 private:
  struct level {
    stored_rows<T> a;
    stored_rows<T> inverse = {};  ///< Of the last level, if it is small enough.
    stored_rows<T> prolongation = {};
    stored_rows<T> restriction = {};
    vector<T> inverse_diagonal = {};
    double radius = 0;  ///< Of the spectrum of `a` over its diagonal.

    [[nodiscard]] std::size_t size() const { return a.pattern->rows; }

    /// Jacobi steps with these weights make the Chebyshev polynomial that damps the upper part of
    /// the spectrum. Large and small weights alternate, which keeps rounding from growing.
    [[nodiscard]] double weight(std::size_t step, std::size_t steps) const {
      const double top = 1.1 * radius;
      const double bottom = top / 6;
      const std::size_t root = step % 2 == 0 ? step / 2 : steps - 1 - step / 2;
      const double angle =
          std::acos(-1.0) * (static_cast<double>(root) + 0.5) / static_cast<double>(steps);
      return 2 / (top + bottom + (top - bottom) * std::cos(angle));
    }
  };

  /// Estimates the radius by power iteration, with a margin for having stopped early.
  void prepare_smoother(level& own) const {
    constexpr int steps = 12;
    const device place = own.a.values.device();
    const auto a = own.a.expression();
    const vector<T> diagonal(diag(a), place);
    own.inverse_diagonal =
        levels_.size() == 1
            ? quotients(1, diagonal, "zero or NaN on the diagonal, by which AMG divides")
            : vector<T>(finite_part(1 / diagonal));
    const auto noise = noise_vector<T>(own.size(), 1);
    vector<T> v(
        element_prod(element_sqrt(cast_elements<T>(element_abs(own.inverse_diagonal))), noise),
        place);
    scalar<real_of<T>> norm = norm_2(v);
    for (int step = 0; step < steps; ++step) {
      v = vector<T>(element_prod(own.inverse_diagonal, prod(a, v)) / norm, place);
      norm = norm_2(v);
    }
    const double estimate = real_value(norm);
    own.radius = is_finite(estimate) ? std::max(1.0, 1.05 * estimate) : 1;
  }

  /// Returns false if the level does not coarsen.
  bool prepare_transfers(level& own) const {
    stored_rows<T> p =
        smoothed_prolongation(own.a, own.inverse_diagonal, own.radius, settings_.threshold);
    if (p.pattern->cols == 0 || p.pattern->cols > own.size() / 10 * 9) {
      return false;
    }
    own.restriction = snapshot(adjoint(p.expression()), p.values.device());
    own.prolongation = std::move(p);
    return true;
  }

  multigrid_settings settings_;
  std::vector<level> levels_;
};

}  // namespace perch::detail
