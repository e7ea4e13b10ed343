/// \file
/// The generalised minimal residual method, restarted, and preconditioned from the right.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/basis.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/krylov/progress.hpp>
#include <perch/solvers/rotation.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// Minimises the norm of `e1 - H y` for a Hessenberg matrix that grows by columns.
class hessenberg_least_squares {
 public:
  explicit hessenberg_least_squares(double epsilon) : epsilon_(epsilon) {}

  /// \param column Must be finite.
  /// \return The least norm, or none if the column adds nothing new. It is then left out.
  std::optional<double> add(std::vector<number> column) {
    const std::size_t k = columns_.size();
    double size = 0;
    for (std::size_t i = 0; i < k; ++i) {
      rotations_[i].apply(column[i], column[i + 1]);
      size = std::hypot(size, std::abs(column[i]));
    }
    const auto turn = rotation<number>::zeroing(column[k], column[k + 1]);
    const double pivot = std::abs(column[k]);
    if (pivot <= size * epsilon_) {
      return std::nullopt;
    }
    right_.emplace_back();
    turn.apply(right_[k], right_[k + 1]);
    rotations_.push_back(turn);
    columns_.push_back(std::move(column));
    sizes_.push_back(std::hypot(size, pivot));
    least_norms_.push_back(std::abs(right_.back()));
    return least_norms_.back();
  }

  /// A singular matrix can make the weights so large that their rounding undoes what they gain. The
  /// solution then keeps to leading columns whose weights are far smaller, if they promise more.
  [[nodiscard]] std::vector<number> solution() const {
    std::vector<number> best = weights(columns_.size());
    if (const double rounding = rounding_of(best); rounding > 0.01 * least_norms_.back()) {
      for (std::size_t count = columns_.size() - 1; count > 0; --count) {
        std::vector<number> fewer = weights(count);
        if (rounding_of(fewer) < 0.01 * rounding && promise_of(fewer) < promise_of(best)) {
          best = std::move(fewer);
        }
      }
    }
    return best;
  }

 private:
  /// The solution with the first `count` columns.
  [[nodiscard]] std::vector<number> weights(std::size_t count) const {
    std::vector<number> y = right_;
    y.resize(count);
    for (std::size_t k = count; k-- > 0;) {
      y[k] /= columns_[k][k].real();
      for (std::size_t i = 0; i < k; ++i) {
        y[i] -= y[k] * columns_[k][i];
      }
    }
    return y;
  }

  /// What rounding adds to the norm, or 1 if it leaves nothing of the gain.
  [[nodiscard]] double rounding_of(const std::vector<number>& y) const {
    double rounding = 0;
    for (std::size_t k = 0; k < y.size(); ++k) {
      rounding += epsilon_ * sizes_[k] * std::abs(y[k]);
    }
    return is_finite(rounding) ? std::min(rounding, 1.0) : 1;
  }

  /// The norm to expect, rounding included.
  [[nodiscard]] double promise_of(const std::vector<number>& y) const {
    return least_norms_[y.size() - 1] + rounding_of(y);
  }

  double epsilon_;
  std::vector<std::vector<number>> columns_;  ///< Rotated to a triangle.
  std::vector<double> sizes_;                 ///< The norm of each column.
  std::vector<double> least_norms_;           ///< With the columns up to each.
  std::vector<rotation<number>> rotations_;
  std::vector<number> right_ = {number(1)};
};

/// \param is_flexible Whether the preconditioner's results are kept, so that it may vary.
inline solve_report run_gmres(const gmres_tag& tag, const problem& posed, bool is_flexible) {
  progress system(posed, tag);
  scaled_preconditioner m = system.preconditioner();
  any_vector& w = system.r;
  any_vector v = w.like();
  const std::size_t dimension = std::min({tag.krylov_dim(), tag.max_iterations(), w.size()});
  orthonormal_basis basis(w, dimension, 0.5);
  std::optional<vector_list> directions;
  if (is_flexible) {
    directions.emplace(w, dimension);
  }

  system.expect_steady_gains();
  while (system.start_cycle()) {
    hessenberg_least_squares least_squares(epsilon_of(w.type()));
    double norm = 1;
    for (std::size_t k = 0; k < dimension; ++k) {
      fuse([&] {
        basis.store(k, v, w / norm);
        if (directions) {
          directions->store(k, v, m(v));
        }
        w = prod(system.a, directions ? v : m.stored(v));
      });
      std::vector<number> column = basis.orthogonalize(w, k + 1);
      if (column.empty()) {
        system.break_down();
        break;
      }
      norm = column.back().real();
      const std::optional<double> estimate = least_squares.add(std::move(column));
      if (!estimate) {
        system.run_out_of_directions();
        break;
      }
      if (!system.advance(estimate)) {
        break;
      }
    }
    if (system.steps() > 0) {
      (directions ? *directions : basis).combine(least_squares.solution(), v);
      system.correct(directions ? any_expression(v) : m(v));
    }
  }
  return system.report();
}

PERCH_DECL solve_report run_method(const gmres_tag& tag, const problem& posed) {
  return run_gmres(tag, posed, false);
}

PERCH_DECL solve_report run_method(const fgmres_tag& tag, const problem& posed) {
  return run_gmres(tag, posed, !posed.m.is_identity);
}

}  // namespace perch::detail::iterative
