/// \file
/// The minimal residual method of Paige and Saunders.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/fuse.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/krylov/progress.hpp>
#include <perch/solvers/rotation.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace perch::detail::iterative {

/// The tridiagonal matrix of the Lanczos vectors, which rotations factor a column at a time.
class tridiagonal_qr {
 public:
  /// The last column of the triangle, from its diagonal up.
  double gamma = 0;
  double delta = 0;
  double epsilon = 0;

  rotation<double> last;  ///< That has made `gamma`.
  double slope = 0;       ///< The norm of `prod(a, r)` over that of `r`, before the last column.
  double matrix_norm = 0;

  /// \param beta, alpha, next_beta The column, from above the diagonal down.
  void add_column(double beta, double alpha, double next_beta) {
    matrix_norm = std::max(matrix_norm, std::hypot(beta, alpha, next_beta));
    epsilon = 0;
    delta = beta;
    gamma = alpha;
    before_last_.apply(epsilon, delta);
    last.apply(delta, gamma);
    slope = std::hypot(gamma, last.c * next_beta);
    before_last_ = std::exchange(last, rotation<double>::zeroing(gamma, next_beta));
  }

 private:
  rotation<double> before_last_;
};

/// `v` are the Lanczos vectors, `z` the same preconditioned, and `w` the directions of the steps.
class minimal_residuals {
 public:
  explicit minimal_residuals(progress& system) : system_(system) {
    system.expect_steady_gains();
    system.lend(u_);
  }

  void run_cycle() {
    any_vector& r = system_.r;
    fuse([&] {
      z_ = m_(r);
      u_z_ = inner_prod(r, z_);
    });
    const double r_z = real_value(u_z_);
    if (!is_finite(r_z) || r_z <= 0) {
      system_.break_down();
      return;
    }
    // This multiplies the preconditioner, so that the roots round alike at every scale of `a`.
    const double weight = !m_.is_identity() && std::ilogb(r_z) % 2 != 0 ? 2 : 1;
    double eta = std::sqrt(weight * r_z);
    double beta = 0;
    tridiagonal_qr qr;
    suspect_slope_ = 8 * std::sqrt(epsilon_of(r.type()));
    fuse([&] {
      v_ = r / eta;
      z_ = z_ / (eta / weight);
      for (any_vector* const empty : {&w_, &last_v_, &last_w_}) {
        empty->clear();
      }
    });

    std::optional<double> estimate;
    do {
      any_expression next_z = u_;
      fuse([&] {
        u_ = prod(system_.a, z_);
        alpha_ = inner_prod(z_, u_);
        u_ = u_ - alpha_ * v_ - beta * last_v_;
        next_z = m_(u_);
        u_z_ = inner_prod(u_, next_z);
      });
      const double alpha = real_value(alpha_);
      const std::optional<double> next_beta = checked_root(weight * real_value(u_z_));
      if (!next_beta) {
        system_.break_down();
        return;
      }
      qr.add_column(beta, alpha, *next_beta);
      if (!can_lower_residual(qr)) {
        system_.run_out_of_directions();
        return;
      }
      const double length = qr.last.c * eta;
      beta = *next_beta;
      eta *= -qr.last.s;

      swap(w_, last_w_);
      swap(v_, last_v_);
      fuse([&] {
        w_ = (z_ - qr.delta * last_w_ - qr.epsilon * w_) / qr.gamma;
        system_.x += finite_part(system_.scale() * length * w_);
        v_ = u_ / beta;
        z_ = next_z / (beta / weight);
        // With a preconditioner, eta measures the residual in another norm than the tolerance does.
        if (!m_.is_identity()) {
          r = qr.last.s * qr.last.s * r - length / qr.gamma * u_;
          r_r_ = inner_prod(r, r);
        }
      });
      estimate = m_.is_identity() ? std::abs(eta) : checked_root(real_value(r_r_));
    } while (system_.advance(estimate));
  }

 private:
  /// The slope is zero at a least-squares solution. Near one, further steps may be rounding alone,
  /// or else the matrix is only badly conditioned and they are needed. So the solution is kept, and
  /// they are taken.
  bool can_lower_residual(const tridiagonal_qr& qr) {
    if (qr.slope <= 4 * epsilon_of(u_.type()) * qr.matrix_norm) {
      return false;
    }
    if (qr.slope <= suspect_slope_ * qr.matrix_norm) {
      system_.checkpoint(last_v_);
      suspect_slope_ = qr.slope / qr.matrix_norm / 4;
    }
    return true;
  }

  progress& system_;
  scaled_preconditioner m_ = system_.preconditioner();
  any_vector u_ = system_.r.like();
  any_vector z_ = u_.like();
  any_vector v_ = u_.like();
  any_vector w_ = u_.like();
  any_vector last_v_ = u_.like();
  any_vector last_w_ = u_.like();
  any_scalar alpha_ = scalar_for(u_);
  any_scalar u_z_ = scalar_for(u_);
  any_scalar r_r_ = scalar_for(u_);
  double suspect_slope_ = 0;
};

PERCH_DECL solve_report run_method(const minres_tag& tag, const problem& posed) {
  progress system(posed, tag);
  minimal_residuals minres(system);
  while (system.start_cycle()) {
    minres.run_cycle();
  }
  return system.report();
}

}  // namespace perch::detail::iterative
