/// \file
/// Stabilised biconjugate gradients, preconditioned from the right.
#pragma once

#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

namespace perch::detail {

template <class M, class Operator, class Vector>
void run_method(const bicgstab_tag& tag, const M& m, iteration<Operator, Vector>& system) {
  Vector& x = system.x;
  Vector& r = system.r;
  Vector shadow = vector_like(r);
  Vector p = vector_like(r);
  Vector v = vector_like(r);
  Vector s = vector_like(r);
  Vector t = vector_like(r);
  preconditioned<M, Vector> precondition_p(m, system.preconditioner_shift());
  preconditioned<M, Vector> precondition_s(m, system.preconditioner_shift());
  scalar<value_of<Vector>> rho(r.device());
  auto next_rho = rho;
  auto shadow_v = rho;
  auto t_s = rho;
  auto t_t = rho;
  auto r_r = rho;

  while (system.start_cycle()) {
    shadow = r;
    p = r;
    rho = inner_prod(shadow, r);
    do {
      const Vector& y = precondition_p(p);
      system.a.multiply(y, v, dot{shadow_v, shadow, v});
      const auto alpha = rho / shadow_v;
      s = r - alpha * v;

      const Vector& z = precondition_s(s);
      system.a.multiply(z, t, dot{t_s, t, s}, dot{t_t, t, t});
      const auto omega = finite_part(t_s / t_t);  // If s is zero, half a step was enough.
      update_with_dots(r, s - omega * t, dot{r_r, r, r}, dot{next_rho, shadow, r});

      const auto beta = next_rho / (shadow_v * omega);
      update_both(x, x + finite_part(system.scale() * (alpha * y + omega * z)),  //
                  p, r + beta * (p - omega * v));
      swap(rho, next_rho);
    } while (system.advance_by_square(r_r) && system.steps() < tag.max_iterations_before_restart());
  }
}

}  // namespace perch::detail
