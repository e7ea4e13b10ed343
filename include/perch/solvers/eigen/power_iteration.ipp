/// \file
/// The bodies of `power_iteration.hpp`.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/eigen/power_iteration.hpp>
#include <perch/solvers/measured_product.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/repeated_step.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>

namespace perch::detail::iterative {

/// \param residual The norm of `prod(a, v) - lambda * v`.
inline void judge_eigenpair(number lambda, double residual, double goal, solve_report& report) {
  if (!is_finite(residual)) {
    report.status = solve_status::broke_down;
    report.residual = residual;
    return;
  }
  const bool is_met = residual <= goal * std::abs(lambda);
  report.status = is_met ? solve_status::converged : solve_status::out_of_iterations;
  report.residual = residual == 0 ? 0 : residual / std::abs(lambda);
}

PERCH_DECL dominant_eigenvalue iterate_powers(const any_operator& a, any_vector& v,
                                              double tolerance, std::size_t most_iterations) {
  const element_type type = v.type();
  const double goal = std::max(tolerance, 16 * epsilon_of(type));
  any_vector w = v.like();
  scaled_operator scaled = at_safe_size(a, w);
  const any_scalar lambda = scalar_for(v);
  const any_scalar norm = norm_for(v);
  const any_scalar residual = norm_for(v);
  solve_report report;
  number found;
  const auto step = [&] {
    v = w / norm;
    w = prod(scaled, v);
    lambda = inner_prod(v, w);
    norm = norm_2(w);
    residual = norm_2(w - lambda * v);
  };
  norm = norm_2(w);
  repeated_step repeat(step, scaled.can_record(v));
  do {
    repeat();
    found = read_all(lambda).front();
    judge_eigenpair(found, real_value(residual), goal, report);
  } while (++report.iterations < most_iterations &&
           report.status == solve_status::out_of_iterations);

  // In the caller's units the eigenvalue may overflow, or lose digits to underflow.
  const number eigenvalue = shifted_number(found, -scaled.shift(), type);
  if (scaled.shift() != 0) {
    const bool had_converged = report.converged();
    found = shifted_number(eigenvalue, scaled.shift(), type);
    judge_eigenpair(found, real_value(norm_2(w - constant_of(type, found) * v)), goal, report);
    if (had_converged && report.status == solve_status::out_of_iterations) {
      report.status = solve_status::stagnated;
    }
  }
  return {eigenvalue, report};
}

}  // namespace perch::detail::iterative
