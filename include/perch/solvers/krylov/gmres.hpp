/// \file
/// The generalised minimal residual method, restarted, and preconditioned from the right.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/basis.hpp>
#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/krylov/rotation.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// Minimises the norm of `e1 - H y` for a Hessenberg matrix that grows by columns.
template <class T>
class hessenberg_least_squares {
  using Wide = double_of<T>;

 public:
  /// \param column Must be finite.
  /// \return The least norm, or none if the column adds nothing new. It is then left out.
  std::optional<double> add(std::vector<Wide> column) {
    const std::size_t k = columns_.size();
    double size = 0;
    for (std::size_t i = 0; i < k; ++i) {
      rotations_[i].apply(column[i], column[i + 1]);
      size = std::hypot(size, std::abs(column[i]));
    }
    const auto turn = rotation<Wide>::zeroing(column[k], column[k + 1]);
    const double pivot = std::abs(column[k]);
    if (pivot <= size * epsilon_of<T>) {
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
  [[nodiscard]] std::vector<T> solution() const {
    std::vector<Wide> best = weights(columns_.size());
    if (const double rounding = rounding_of(best); rounding > 0.01 * least_norms_.back()) {
      for (std::size_t count = columns_.size() - 1; count > 0; --count) {
        std::vector<Wide> fewer = weights(count);
        if (rounding_of(fewer) < 0.01 * rounding && promise_of(fewer) < promise_of(best)) {
          best = std::move(fewer);
        }
      }
    }
    std::vector<T> y(best.size());
    std::transform(best.begin(), best.end(), y.begin(),
                   [](Wide weight) { return static_cast<T>(weight); });
    return y;
  }

 private:
  /// The solution with the first `count` columns.
  [[nodiscard]] std::vector<Wide> weights(std::size_t count) const {
    std::vector<Wide> y = right_;
    y.resize(count);
    for (std::size_t k = count; k-- > 0;) {
      y[k] /= columns_[k][k];
      for (std::size_t i = 0; i < k; ++i) {
        y[i] -= y[k] * columns_[k][i];
      }
    }
    return y;
  }

  /// What rounding adds to the norm, or 1 if it leaves nothing of the gain.
  [[nodiscard]] double rounding_of(const std::vector<Wide>& y) const {
    double rounding = 0;
    for (std::size_t k = 0; k < y.size(); ++k) {
      rounding += epsilon_of<T> * sizes_[k] * std::abs(y[k]);
    }
    return is_finite(rounding) ? std::min(rounding, 1.0) : 1;
  }

  /// The norm to expect, rounding included.
  [[nodiscard]] double promise_of(const std::vector<Wide>& y) const {
    return least_norms_[y.size() - 1] + rounding_of(y);
  }

  std::vector<std::vector<Wide>> columns_;  ///< Rotated to a triangle.
  std::vector<double> sizes_;               ///< The norm of each column.
  std::vector<double> least_norms_;         ///< With the columns up to each.
  std::vector<rotation<Wide>> rotations_;
  std::vector<Wide> right_ = {Wide(1)};
};

template <class M, class Operator, class Vector>
void run_method(const gmres_tag& tag, const M& m, iteration<Operator, Vector>& system) {
  Vector& w = system.r;
  Vector v = vector_like(w);
  preconditioned<M, Vector> precondition(m, system.preconditioner_shift());
  const std::size_t dimension = std::min({tag.krylov_dim(), tag.max_iterations(), w.size()});
  orthonormal_basis<Vector> basis(w, dimension, 0.5);

  system.expect_steady_gains();
  while (system.start_cycle()) {
    hessenberg_least_squares<value_of<Vector>> least_squares;
    double norm = 1;
    for (std::size_t k = 0; k < dimension; ++k) {
      basis.store(k, v, w / norm);
      system.a.multiply(precondition(v), w);
      auto column = basis.orthogonalize(w, k + 1);
      if (!column) {
        system.break_down();
        break;
      }
      norm = std::real(column->back());
      const std::optional<double> estimate = least_squares.add(std::move(*column));
      if (!estimate) {
        system.run_out_of_directions();
        break;
      }
      if (!system.advance(estimate)) {
        break;
      }
    }
    if (system.steps() > 0) {
      basis.combine(least_squares.solution(), v);
      system.x += finite_part(system.scale() * precondition(v));
    }
  }
}

}  // namespace perch::detail
