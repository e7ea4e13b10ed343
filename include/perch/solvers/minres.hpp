/// \file
/// The minimal residual method of Paige and Saunders.
#pragma once

#include <perch/solvers/iteration.hpp>
#include <perch/solvers/rotation.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <cmath>
#include <concepts>
#include <utility>

namespace perch::detail {

/// Lanczos vectors `v`, and `z` preconditioned, give a tridiagonal matrix. Rotations factor it a
/// column at a time, and `w` are the directions that this gives.
template <class M, class Operator, class Vector>
void run_method(const minres_tag& /*tag*/, const M& m, iteration<Operator, Vector>& system) {
  Vector& x = system.x;
  Vector& r = system.r;
  Vector u = vector_like(r);
  Vector z = vector_like(r);
  Vector v = vector_like(r);
  Vector w = vector_like(r);
  Vector last_v = vector_like(r);
  Vector last_w = vector_like(r);
  preconditioned<M, Vector> precondition(m);
  scalar<value_of<Vector>> alpha(r.device());
  auto u_u = alpha;
  auto u_z = alpha;
  using std::swap;

  system.undo_worse_cycles();
  while (system.start_cycle()) {
    z = precondition(r);
    double eta = std::sqrt(real_value(inner_prod(r, z)));
    update_both(v, r / eta, z, z / eta);
    for (Vector* const empty : {&w, &last_v, &last_w}) {
      empty->clear();
    }
    rotation<double> last;
    rotation<double> before_last;
    double beta = 0;
    double estimate = 1;
    do {
      apply_operator(system.a, z, u, dot{alpha, z, u});
      const auto& next_z = precondition.after_update(u, u - alpha * v - beta * last_v, u_u, u_z);
      const double next_beta = std::sqrt(real_value(u_z));

      double epsilon = 0;
      double delta = beta;
      double gamma = real_value(alpha);
      before_last.apply(epsilon, delta);
      last.apply(delta, gamma);
      before_last = std::exchange(last, rotation<double>::zeroing(gamma, next_beta));
      const double step = last.c * eta;

      last_w = (z - delta * w - epsilon * last_w) / gamma;
      swap(w, last_w);
      swap(v, last_v);
      x += finite_part(system.scale() * step * w);
      update_both(v, u / next_beta, z, next_z / next_beta);
      beta = next_beta;
      eta *= -last.s;

      // With a preconditioner, eta measures the residual in another norm than the tolerance does.
      if constexpr (std::same_as<M, no_precond>) {
        estimate = gamma != 0 ? std::abs(eta) : NAN;
      } else {
        update_with_dots(r, last.s * last.s * r - step / gamma * u, dot{u_u, r, r});
        estimate = std::sqrt(real_value(u_u));
      }
    } while (system.advance(estimate));
  }
}

}  // namespace perch::detail
