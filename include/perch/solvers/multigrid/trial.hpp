/// \file
/// Tries a cycle of multigrid before it is handed out.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/multigrid/smoother.hpp>
#include <perch/solvers/untyped/values.hpp>

#include <algorithm>
#include <concepts>
#include <functional>
#include <utility>

namespace perch::detail::iterative {

struct cycle_trial {
  any_vector like;
  std::function<any_expression(const any_vector&)> times_matrix;
  std::function<void(const any_vector& b, any_vector& x)> cycle;
};

/// Whether the residual grows when the cycle alone is iterated.
PERCH_DECL bool amplifies(const cycle_trial& tried);

/// The relative residual after a few steps of GMRES, with the cycle or with no preconditioner.
PERCH_DECL double trial_residual(const cycle_trial& tried, bool with_cycle);

/// Dominant Hermitian matrices are those for which the method was made.
inline bool is_sound(const matrix_traits& traits, const cycle_trial& tried) {
  return (traits.is_hermitian && traits.is_dominant) || !amplifies(tried);
}

/// Levels by the method that suits the matrix or, if their cycle amplifies, by the plain one. Every
/// cycle amplifies a few modes of an indefinite matrix, and may yet help GMRES, so that decides.
/// \param build Takes a method, and gives levels for which there is a `trial_of`.
/// \throws numerical_error if neither is better than no preconditioner.
template <std::invocable<multigrid_method> Build>
auto sound_levels(const matrix_traits& traits, const Build& build) {
  auto usual = build(traits.method());
  if (is_sound(traits, trial_of(*usual))) {
    return usual;
  }
  auto plain = build(multigrid_method::plain);
  const double with_usual = trial_residual(trial_of(*usual), true);
  const double with_plain = trial_residual(trial_of(*plain), true);
  if (std::min(with_usual, with_plain) >= trial_residual(trial_of(*plain), false)) {
    fail<numerical_error>(
        {"AMG does not suit this matrix: its cycle amplifies errors, and is worse than no "
         "preconditioner; try ilut_precond"});
  }
  return with_usual < with_plain ? std::move(usual) : std::move(plain);
}

}  // namespace perch::detail::iterative
