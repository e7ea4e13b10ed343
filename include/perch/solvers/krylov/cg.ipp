/// \file
/// Conjugate gradients, in the system's own precision or in mixed precision.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/krylov/progress.hpp>
#include <perch/solvers/krylov/stepper.hpp>

#include <optional>

namespace perch::detail::iterative {

class conjugate_gradients {
 public:
  conjugate_gradients(progress& system, scaled_operator& a, any_vector& r)
      : a_(a), m_(system.preconditioner()), r_(r), steps_(system, a, m_, r) {
    const bool is_mixed = &r != &system.r;
    system.lend(is_mixed ? system.r : q_);
    turns_first_ = m_.is_heavy() && !is_mixed;
  }

  void start() {
    fuse([&] {
      if (turns_first_) {
        p_.clear();
        rho_ = constant_of(rho_.type(), 1);
      } else {
        p_ = m_(r_);
        rho_ = inner_prod(r_, p_);
      }
    });
  }

  /// Goes on in the same direction with a truer residual, in units `ratio` times smaller.
  void replace_residual(const any_expression& truer, double ratio) {
    fuse([&] {
      p_ -= m_(r_);
      r_ = truer;
      const any_expression z = m_(r_);
      p_ = z + ratio * p_;
      rho_ = inner_prod(r_, z);
    });
  }

  /// Adds `scale` times the solution of the cycle to `x`. That is updated just before the
  /// direction, and not with the residual, so that the two updates can share a pass.
  void iterate(any_vector& x, double scale, const cycle_limits& limits = {}) {
    const auto step = [&] {
      if (turns_first_) {
        turn_towards(preconditioned());
      }
      q_ = prod(a_, p_);
      curvature_ = inner_prod(p_, q_);
      const any_expression alpha = rho_ / curvature_;
      r_ -= alpha * q_;
      r_r_ = inner_prod(r_, r_);
      const auto z = turns_first_ ? std::nullopt : std::optional(preconditioned());
      steps_.take_step(x, scale * alpha * p_, r_r_);
      if (z) {
        turn_towards(*z);
      }
    };
    steps_.repeat(step, limits);
  }

 private:
  /// The preconditioned residual. This also computes its product with the residual.
  any_expression preconditioned() {
    any_expression z = m_(r_);
    if (!m_.is_identity()) {
      r_z_ = inner_prod(r_, z);
    }
    return z;
  }

  void turn_towards(const any_expression& z) {
    const any_scalar& next_rho = m_.is_identity() ? r_r_ : r_z_;
    p_ = z + next_rho / rho_ * p_;
    rho_ = next_rho;
  }

  scaled_operator& a_;
  scaled_preconditioner m_;
  any_vector& r_;
  stepper steps_;

  /// Whether a step starts by finding its direction, and does not end by finding the next. That
  /// spares the last use of the preconditioner, but costs each step a pass over the direction.
  /// `replace_residual` needs the other order.
  bool turns_first_ = false;

  any_vector p_ = r_.like();
  any_vector q_ = r_.like();
  any_scalar rho_ = scalar_for(r_);
  any_scalar curvature_ = scalar_for(r_);
  any_scalar r_r_ = scalar_for(r_);
  any_scalar r_z_ = scalar_for(r_);
};

inline solve_report run_cg(const solver_tag& tag, const problem& posed) {
  progress system(posed, tag);
  conjugate_gradients cg(system, system.a, system.r);
  while (system.start_cycle()) {
    cg.start();
    cg.iterate(system.x, system.scale());
  }
  return system.report();
}

PERCH_DECL solve_report run_method(const cg_tag& tag, const problem& posed) {
  return run_cg(tag, posed);
}

/// The iteration keeps its direction across corrections, where a restart would lose it.
PERCH_DECL solve_report run_method(const mixed_precision_cg_tag& tag, const problem& posed,
                                   single_precision* single) {
  if (single == nullptr) {
    return run_cg(tag, posed);
  }
  any_vector& r = single->residual();
  progress system(posed, tag, r.type());
  const any_expression entries = times_power_of_two(single->entries(), system.a.shift());
  const any_array copy = evaluated(element_cast(entries, r.type()), &r.device());
  scaled_operator a(single->matrix_of(copy.elements()), 0);
  any_vector correction = r.like();
  conjugate_gradients cg(system, a, r);
  for (double last_scale = 0; system.start_cycle(); last_scale = system.scale()) {
    if (system.was_cut_short()) {
      cg.replace_residual(element_cast(system.r, r.type()), last_scale / system.scale());
    } else {
      r = element_cast(system.r, r.type());
      cg.start();
    }
    correction.clear();
    cg.iterate(correction, 1, {.enough = tag.inner_tolerance()});
    system.x += system.scale() * element_cast(correction, system.x.type());
  }
  return system.report();
}

}  // namespace perch::detail::iterative
