/// \file
/// The generalised minimal residual method, restarted, and preconditioned from the right.
#pragma once

#include <perch/solvers/basis.hpp>
#include <perch/solvers/iteration.hpp>
#include <perch/solvers/rotation.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace perch::detail {

/// Minimises the norm of `e1 - H y` for a Hessenberg matrix that grows by columns.
template <class T>
class hessenberg_least_squares {
  using Wide = double_of<T>;

 public:
  /// \return The least norm. It is NaN, and the column is left out, if that adds nothing new.
  double add(std::vector<Wide> column) {
    const std::size_t k = columns_.size();
    double size = 0;
    for (std::size_t i = 0; i < k; ++i) {
      rotations_[i].apply(column[i], column[i + 1]);
      size = std::hypot(size, std::abs(column[i]));
    }
    const auto turn = rotation<Wide>::zeroing(column[k], column[k + 1]);
    const double pivot = std::abs(column[k]);
    if (!std::isfinite(pivot) || pivot <= size * std::numeric_limits<real_of<T>>::epsilon()) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    right_.emplace_back();
    turn.apply(right_[k], right_[k + 1]);
    rotations_.push_back(turn);
    columns_.push_back(std::move(column));
    return std::abs(right_.back());
  }

  [[nodiscard]] std::vector<T> solution() const {
    std::vector<Wide> rest = right_;
    std::vector<T> y(columns_.size());
    for (std::size_t k = y.size(); k-- > 0;) {
      const Wide weight = rest[k] / columns_[k][k];
      for (std::size_t i = 0; i < k; ++i) {
        rest[i] -= weight * columns_[k][i];
      }
      y[k] = static_cast<T>(weight);
    }
    return y;
  }

 private:
  std::vector<std::vector<Wide>> columns_;  ///< Rotated to a triangle.
  std::vector<rotation<Wide>> rotations_;
  std::vector<Wide> right_ = {Wide(1)};
};

template <class M, class Operator, class Vector>
void run_method(const gmres_tag& tag, const M& m, iteration<Operator, Vector>& system) {
  Vector& w = system.r;
  Vector v = vector_like(w);
  preconditioned<M, Vector> precondition(m);
  const std::size_t dimension = std::min({tag.krylov_dim(), tag.max_iterations(), w.size()});
  orthonormal_basis<Vector> basis(w, dimension, 0.5);

  system.undo_worse_cycles();
  while (system.start_cycle()) {
    hessenberg_least_squares<value_of<Vector>> least_squares;
    double norm = 1;
    for (std::size_t k = 0; k < dimension; ++k) {
      basis.store(k, v, w / norm);
      apply_operator(system.a, precondition(v), w);
      auto column = basis.orthogonalize(w, k + 1);
      norm = std::real(column.back());
      if (!system.advance(least_squares.add(std::move(column)))) {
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
