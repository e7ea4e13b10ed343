/// \file
/// Stabilised biconjugate gradients, preconditioned from the right.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/krylov/progress.hpp>
#include <perch/solvers/krylov/stepper.hpp>

namespace perch::detail::iterative {

PERCH_DECL solve_report run_method(const bicgstab_tag& tag, const problem& posed) {
  progress system(posed, tag);
  scaled_operator& a = system.a;
  scaled_preconditioner precondition_p = system.preconditioner();
  scaled_preconditioner precondition_s = system.preconditioner();
  any_vector& r = system.r;
  any_vector shadow = r.like();
  any_vector p = r.like();
  any_vector v = r.like();
  any_vector s = r.like();
  any_vector t = r.like();
  const any_scalar rho = scalar_for(r);
  const any_scalar next_rho = scalar_for(r);
  const any_scalar shadow_v = scalar_for(r);
  const any_scalar t_s = scalar_for(r);
  const any_scalar t_t = scalar_for(r);
  const any_scalar r_r = scalar_for(r);
  stepper steps(system, a, precondition_p, r);
  system.lend(t);
  precondition_p.reserve_like(r);
  precondition_s.reserve_like(r);

  const auto step = [&] {
    const any_vector& y = precondition_p.stored(p);
    v = prod(a, y);
    shadow_v = inner_prod(shadow, v);
    const any_expression alpha = rho / shadow_v;
    s = r - alpha * v;

    const any_vector& z = precondition_s.stored(s);
    t = prod(a, z);
    t_s = inner_prod(t, s);
    t_t = inner_prod(t, t);
    const any_expression omega = finite_part(t_s / t_t);  // If s is zero, half a step was enough.
    r = s - omega * t;
    r_r = inner_prod(r, r);
    next_rho = inner_prod(shadow, r);

    steps.take_step(system.x, system.scale() * (alpha * y + omega * z), r_r);
    const any_expression beta = next_rho / (shadow_v * omega);
    p = r + beta * (p - omega * v);
    rho = next_rho;
  };

  while (system.start_cycle()) {
    fuse([&] {
      shadow = r;
      p = r;
      rho = inner_prod(shadow, r);
    });
    steps.repeat(step, {.most_steps = tag.max_iterations_before_restart()});
  }
  return system.report();
}

}  // namespace perch::detail::iterative
