/// \file
/// The minimal residual method of Paige and Saunders.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/krylov/rotation.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <utility>

namespace perch::detail {

/// Lanczos vectors `v`, and `z` preconditioned, give a tridiagonal matrix. Rotations factor it a
/// column at a time, and `w` are the directions that this gives.
template <class M, class Operator, class Vector>
class minimal_residuals {
  using T = value_of<Vector>;
  static constexpr bool is_preconditioned = !std::same_as<M, no_precond>;

 public:
  minimal_residuals(const M& m, iteration<Operator, Vector>& system)
      : system_(system),
        precondition_(m, system.preconditioner_shift()),
        u_(vector_like(system.r)),
        z_(vector_like(system.r)),
        v_(vector_like(system.r)),
        w_(vector_like(system.r)),
        last_v_(vector_like(system.r)),
        last_w_(vector_like(system.r)),
        alpha_(system.r.device()),
        u_u_(system.r.device()),
        u_z_(system.r.device()) {}

  /// \return Whether the cycle can run.
  bool start() {
    const Vector& r = system_.r;
    z_ = precondition_(r);
    const double r_z = real_value(inner_prod(r, z_));
    if (!is_finite(r_z) || r_z <= 0) {
      system_.break_down();
      return false;
    }
    state_ = {.weight = is_preconditioned && std::ilogb(r_z) % 2 != 0 ? 2.0 : 1.0};
    state_.eta = std::sqrt(state_.weight * r_z);
    update_both(v_, r / state_.eta, z_, z_ / (state_.eta / state_.weight));
    for (Vector* const empty : {&w_, &last_v_, &last_w_}) {
      empty->clear();
    }
    return true;
  }

  /// \return Whether the cycle is to go on.
  bool step() {
    using std::swap;
    cycle_state& now = state_;
    system_.a.multiply(z_, u_, dot{alpha_, z_, u_});
    const auto& next_z =
        precondition_.after_update(u_, u_ - alpha_ * v_ - now.beta * last_v_, u_u_, u_z_);
    const std::optional<double> root = checked_root(now.weight * real_value(u_z_));
    if (!root) {
      system_.break_down();
      return false;
    }
    const double next_beta = *root;

    double epsilon = 0;
    double delta = now.beta;
    double gamma = real_value(alpha_);
    now.matrix_norm = std::max(now.matrix_norm, std::hypot(delta, gamma, next_beta));
    now.before_last.apply(epsilon, delta);
    now.last.apply(delta, gamma);
    if (!can_lower_residual(std::hypot(gamma, now.last.c * next_beta))) {
      system_.run_out_of_directions();
      return false;
    }
    now.before_last = std::exchange(now.last, rotation<double>::zeroing(gamma, next_beta));
    const double length = now.last.c * now.eta;

    last_w_ = (z_ - delta * w_ - epsilon * last_w_) / gamma;
    swap(w_, last_w_);
    swap(v_, last_v_);
    system_.x += finite_part(system_.scale() * length * w_);
    update_both(v_, u_ / next_beta, z_, next_z / (next_beta / now.weight));
    now.beta = next_beta;
    now.eta *= -now.last.s;

    // With a preconditioner, eta measures the residual in another norm than the tolerance does.
    if constexpr (is_preconditioned) {
      Vector& r = system_.r;
      update_with_dots(r, now.last.s * now.last.s * r - length / gamma * u_, dot{u_u_, r, r});
      return system_.advance(checked_root(real_value(u_u_)));
    } else {
      return system_.advance(std::abs(now.eta));
    }
  }

 private:
  /// The slope is the norm of `prod(a, r)` over that of `r`, which is zero at a least-squares
  /// solution. Near one, further steps may be rounding alone, or else the matrix is only badly
  /// conditioned and they are needed. So the solution is kept, and they are taken.
  bool can_lower_residual(double slope) {
    if (slope <= 4 * epsilon_of<T> * state_.matrix_norm) {
      return false;
    }
    if (slope <= state_.suspect_slope * state_.matrix_norm) {
      system_.checkpoint();
      state_.suspect_slope = slope / state_.matrix_norm / 4;
    }
    return true;
  }

  struct cycle_state {
    /// Multiplies the preconditioner so that the roots round alike at every scale of the matrix.
    double weight = 1;
    double eta = 0;
    double beta = 0;
    rotation<double> last = {};
    rotation<double> before_last = {};
    double matrix_norm = 0;
    double suspect_slope = 8 * std::sqrt(epsilon_of<T>);
  };

  iteration<Operator, Vector>& system_;
  preconditioned<M, Vector> precondition_;
  Vector u_;
  Vector z_;
  Vector v_;
  Vector w_;
  Vector last_v_;
  Vector last_w_;
  scalar<T> alpha_;
  scalar<T> u_u_;
  scalar<T> u_z_;
  cycle_state state_;
};

template <class M, class Operator, class Vector>
void run_method(const minres_tag& /*tag*/, const M& m, iteration<Operator, Vector>& system) {
  minimal_residuals<M, Operator, Vector> minres(m, system);
  system.expect_steady_gains();
  while (system.start_cycle()) {
    for (bool goes_on = minres.start(); goes_on;) {
      goes_on = minres.step();
    }
  }
}

}  // namespace perch::detail
