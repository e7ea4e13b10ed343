/// \file
/// What a solver falls back on when it fails.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/powers_of_two.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

/// Of the iterates whose true residual is known, the one with the least.
template <class Vector>
class best_iterate {
 public:
  explicit best_iterate(double residual_of_zero) : residual_(residual_of_zero) {}

  [[nodiscard]] double residual() const { return residual_; }
  [[nodiscard]] std::size_t iteration() const { return iteration_; }

  /// A gain within rounding does not count: it may come with a huge step along the null space.
  [[nodiscard]] bool is_beaten_by(double residual) const {
    return is_finite(residual) && residual < residual_ * (1 - 16 * epsilon_of<value_of<Vector>>);
  }

  void keep(const Vector& x, double residual, std::size_t iteration) {
    x_ = x;
    residual_ = residual;
    iteration_ = iteration;
  }

  void copy_to(Vector& x) const {
    if (x_) {
      x = *x_;
    } else {
      x.clear();
    }
  }

 private:
  std::optional<Vector> x_;  ///< Empty for zero.
  double residual_;
  std::size_t iteration_ = 0;
};

}  // namespace perch::detail
