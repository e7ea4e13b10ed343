/// \file
/// The bodies of `trial.hpp`.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/multigrid/trial.hpp>
#include <perch/solvers/powers_of_two.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace perch::detail::iterative {

/// The residual starts in the range of the matrix, which may be singular. It is judged by the last
/// cycle, since convection lets it rise in the first.
bool amplifies(const cycle_trial& tried) {
  constexpr int cycles = 6;
  const element_type type = tried.like.type();
  any_vector r = tried.like.like();
  any_vector x = tried.like.like();
  x = noise(type, x.size(), 1);
  r = tried.times_matrix(x);
  double norm = real_value(norm_2(r));
  const double rounding = 1000 * epsilon_of(type) * norm;
  double before = norm;
  for (int done = 0; done < cycles && is_finite(norm) && norm > rounding; ++done) {
    tried.cycle(r, x);
    r -= tried.times_matrix(x);
    before = std::exchange(norm, real_value(norm_2(r)));
  }
  return !is_finite(norm) || norm > before;
}

double trial_residual(const cycle_trial& tried, bool with_cycle) {
  struct trial_matrix final : any_operator {
    explicit trial_matrix(const cycle_trial& of) : trial(of) {}

    std::optional<any_expression> multiply(const any_vector& x, any_vector& /*y*/) const override {
      return trial.times_matrix(x);
    }

    const cycle_trial& trial;
  };
  struct trial_cycle final : any_preconditioner {
    explicit trial_cycle(const cycle_trial& of) : trial(of) {}

    void apply(any_vector& x) const override { trial.cycle(x, x); }
    void apply(const any_vector& x, any_vector& y) const override { trial.cycle(x, y); }

    const cycle_trial& trial;
  };
  constexpr std::size_t steps = 30;
  const trial_matrix a(tried);
  trial_cycle m(tried);
  m.is_identity = !with_cycle;
  any_vector b = tried.like.like();
  any_vector x = tried.like.like();
  b = noise(b.type(), b.size(), 2);
  x.clear();
  const double residual =
      run_method(gmres_tag(0, steps, steps), {a, m, b, x, starting_point::zero, {}}).residual;
  return is_finite(residual) ? residual : 1;
}

}  // namespace perch::detail::iterative
