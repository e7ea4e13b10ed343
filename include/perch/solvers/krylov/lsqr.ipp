/// \file
/// LSQR, by Paige and Saunders (1982).
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/fuse.hpp>
#include <perch/solvers/krylov/lsqr.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace perch::detail::iterative {

/// The steps of Golub and Kahan, for the matrix with `damping` times the identity below it.
class bidiagonalization {
 public:
  any_vector v;
  double alpha = 0;  ///< The norm that `v` had.
  double beta = 0;   ///< The norm that `u` had.
  double norm = 0;   ///< A lower bound on that of the matrix.

  bidiagonalization(const any_operator& a, const any_operator& turned, double damping,
                    const any_vector& b, const any_vector& x)
      : v(x.like()),
        a_(a, 0),
        turned_(turned, 0),
        damping_(damping),
        u_(b.like()),
        long_(b.like()) {
    if (damping != 0) {
      below_.emplace(x.like());
    }
  }

  /// Starts from the true residual, whose norm becomes `beta`.
  void start(const any_vector& b, const any_vector& x) {
    long_ = prod(a_, x);
    u_ = b - long_;
    if (below_) {
      *below_ = -damping_ * x;
    }
    v.clear();
    turn();
  }

  void step() {
    fuse([&] {
      long_ = prod(a_, v);
      u_ = long_ - alpha * u_;
      if (below_) {
        *below_ = damping_ * v - alpha * *below_;
      }
    });
    turn();
    norm = std::max(norm, beta);
  }

 private:
  static double norm_of(const any_vector& x) { return real_value(norm_2(x)); }

  void turn() {
    beta = std::hypot(norm_of(u_), below_ ? norm_of(*below_) : 0);
    fuse([&] {
      u_ = u_ / (beta > 0 ? beta : 1);
      short_ = prod(turned_, u_);
      v = short_ - beta * v;
      if (below_) {
        *below_ = *below_ / (beta > 0 ? beta : 1);
        v += damping_ * *below_;
      }
    });
    alpha = norm_of(v);
    v = v / (alpha > 0 ? alpha : 1);
    norm = std::max(norm, alpha);
  }

  scaled_operator a_;
  scaled_operator turned_;
  double damping_;
  any_vector u_;
  std::optional<any_vector> below_;  ///< The rest of `u`.
  any_vector long_;
  any_vector short_ = v.like();
};

/// Like the other methods, it works in cycles, and only the true residual ends it.
class lsqr {
 public:
  lsqr(const lsqr_tag& tag, bidiagonalization& steps, const any_vector& b, any_vector& x,
       const monitor_function& monitor)
      : tag_(tag), steps_(steps), b_(b), x_(x), monitor_(monitor), b_norm_(real_value(norm_2(b))) {}

  solve_report run() {
    if (is_finite(b_norm_) && b_norm_ == 0) {
      x_.clear();
      return {solve_status::converged};
    }
    std::optional<double> last;
    for (double goal = tag_.tolerance();; goal /= 4) {
      steps_.start(b_, x_);
      report_.residual = error_for(steps_.beta, steps_.alpha);
      if (const std::optional<solve_status> status = verdict(last)) {
        report_.status = *status;
        return report_;
      }
      last = report_.residual;
      run_cycle(std::max(goal, epsilon_of(x_.type()) / 4));
    }
  }

 private:
  /// \param slope The norm of the adjoint's product with the residual, over that of the residual.
  [[nodiscard]] double error_for(double residual, double slope) const {
    if (!is_finite(residual) || !is_finite(slope)) {
      return residual + slope;
    }
    return slope == 0 ? 0 : std::min(residual / b_norm_, slope / steps_.norm);
  }

  [[nodiscard]] std::optional<solve_status> verdict(std::optional<double> last) const {
    if (!is_finite(report_.residual)) {
      return solve_status::broke_down;
    }
    if (report_.residual <= tag_.tolerance()) {
      return solve_status::converged;
    }
    if (is_stopped_) {
      return solve_status::stopped;
    }
    if (report_.iterations >= tag_.max_iterations()) {
      return solve_status::out_of_iterations;
    }
    return last && report_.residual > *last / 2 ? std::optional(solve_status::stagnated)
                                                : std::nullopt;
  }

  void run_cycle(double goal) {
    any_vector& v = steps_.v;
    w_ = v;
    double residual = steps_.beta;
    double diagonal = steps_.alpha;
    for (double estimate = 1;
         estimate > goal && !is_stopped_ && report_.iterations < tag_.max_iterations();) {
      steps_.step();
      const double pivot = std::hypot(diagonal, steps_.beta);
      if (!is_finite(pivot) || !is_finite(steps_.alpha) || pivot == 0) {
        return;
      }
      const double cosine = diagonal / pivot;
      const double sine = steps_.beta / pivot;
      fuse([&] {
        x_ += finite_part(cosine * residual / pivot * w_);
        w_ = v - sine * steps_.alpha / pivot * w_;
      });
      diagonal = -cosine * steps_.alpha;
      residual *= sine;
      estimate = error_for(residual, std::abs(diagonal));
      ++report_.iterations;
      is_stopped_ = monitor_ && monitor_(report_.iterations, estimate);
    }
  }

  const lsqr_tag& tag_;
  bidiagonalization& steps_;
  const any_vector& b_;
  any_vector& x_;
  const monitor_function& monitor_;
  double b_norm_;
  any_vector w_ = x_.like();
  bool is_stopped_ = false;
  solve_report report_;
};

solve_report run_lsqr(const lsqr_tag& tag, const any_operator& a, const any_operator& turned,
                      const any_vector& b, any_vector& x, const monitor_function& monitor) {
  bidiagonalization steps(a, turned, tag.damping(), b, x);
  return lsqr(tag, steps, b, x, monitor).run();
}

}  // namespace perch::detail::iterative
