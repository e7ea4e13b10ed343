/// \file
/// Conjugate gradients.
#pragma once

#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

namespace perch::detail {

template <class M, class Vector>
class conjugate_gradients {
  using T = value_of<Vector>;

 public:
  conjugate_gradients(const M& m, int shift, const Vector& like)
      : precondition_(m, shift),
        p_(vector_like(like)),
        q_(vector_like(like)),
        rho_(like.device()),
        next_rho_(like.device()),
        curvature_(like.device()),
        r_r_(like.device()) {}

  void start(const Vector& r) {
    p_ = precondition_(r);
    rho_ = inner_prod(r, p_);
  }

  /// Goes on in the same direction with a truer residual, in units `ratio` times smaller.
  template <class Value>
  void replace_residual(Vector& r, const Value& truer, double ratio) {
    p_ -= precondition_(r);
    r = truer;
    const Vector& z = precondition_(r);
    p_ = z + ratio * p_;
    rho_ = inner_prod(r, z);
  }

  /// Adds `scale` times the step to `x`.
  /// \return The squared norm of `r`, which is ready before the last kernel has run.
  template <class Operator>
  const scalar<T>& step(scaled_operator<Operator, Vector>& a, Vector& x, Vector& r, double scale) {
    a.multiply(p_, q_, dot{curvature_, p_, q_});
    const auto alpha = rho_ / curvature_;
    const auto& z = precondition_.after_update(r, r - alpha * q_, r_r_, next_rho_);
    update_both(x, x + finite_part(scale * alpha * p_), p_, z + next_rho_ / rho_ * p_);
    swap(rho_, next_rho_);
    return r_r_;
  }

 private:
  preconditioned<M, Vector> precondition_;
  Vector p_;
  Vector q_;
  scalar<T> rho_;
  scalar<T> next_rho_;
  scalar<T> curvature_;
  scalar<T> r_r_;
};

template <class M, class Operator, class Vector>
void run_method(const cg_tag& /*tag*/, const M& m, iteration<Operator, Vector>& system) {
  conjugate_gradients<M, Vector> cg(m, system.preconditioner_shift(), system.r);
  while (system.start_cycle()) {
    cg.start(system.r);
    while (system.advance_by_square(cg.step(system.a, system.x, system.r, system.scale()))) {
    }
  }
}

}  // namespace perch::detail
