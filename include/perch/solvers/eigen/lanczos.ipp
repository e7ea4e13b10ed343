/// \file
/// The bodies of `lanczos.hpp`.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/eigen/lanczos.hpp>
#include <perch/solvers/eigen/lanczos_search.hpp>
#include <perch/solvers/measured_product.hpp>
#include <perch/solvers/powers_of_two.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

namespace perch::detail::iterative {

/// Searches until no copy of an eigenvalue can be missing, and then checks the pairs against the
/// operator. Those that fail are sought again, from their own sum, for as long as that helps.
template <std::floating_point Real>
class checked_lanczos {
 public:
  checked_lanczos(const any_operator& a, any_vector& w, const lanczos_settings& settings)
      : w_(w),
        a_(at_safe_size(a, w)),
        goal_(std::pow(epsilon_of(w.type()), settings.factor)),
        search_(a_, w, settings, goal_) {}

  greatest_eigenpairs<Real> find(std::size_t wanted, bool with_vectors) {
    const solve_status status = wanted == 0 ? solve_status::converged : run();
    const std::size_t count = search_.locked().size();
    greatest_eigenpairs<Real> found{
        {},
        allocate_tensor(w_.device(), {w_.type(), 2}, with_vectors ? count : 0, w_.size()),
        {status, search_.steps(), residual_}};
    for (std::size_t k = 0; k < count; ++k) {
      found.values.push_back(in_callers_units(search_.locked()[k].value));
      if (with_vectors) {
        any_array(line_of(found.vectors, k, 0, w_.size(), 1)) =
            any_expression(search_.locked()[k].vector);
      }
    }
    return found;
  }

 private:
  solve_status run() {
    std::optional<double> last_residual;
    while (true) {
      const bool is_complete = search_.complete();
      const std::vector<std::size_t> failed = check_pairs();
      if (!is_finite(residual_)) {
        return solve_status::broke_down;
      }
      if (is_complete && failed.empty()) {
        return solve_status::converged;
      }
      if (is_complete && last_residual && residual_ > *last_residual / 2) {
        return solve_status::stagnated;
      }
      if (!search_.has_steps_left()) {
        return solve_status::out_of_iterations;
      }
      last_residual = residual_;
      search_.unlock(failed);
    }
  }

  /// Sets `residual_`, for the eigenvalues as the caller will get them.
  /// \return The pairs that miss the goal.
  std::vector<std::size_t> check_pairs() {
    std::vector<std::size_t> failed;
    any_vector v = w_.like();
    residual_ = 0;
    for (std::size_t k = 0; k < search_.locked().size(); ++k) {
      const auto& [value, eigenvector] = search_.locked()[k];
      v = any_expression(eigenvector);
      w_ = prod(a_, v);
      const double lambda = std::ldexp(in_callers_units(value), a_.shift());
      const double norm = real_value(norm_2(w_ - lambda * v));
      if (!is_finite(norm)) {
        residual_ = norm;
        break;
      }
      // Only a matrix that is not Hermitian can have a residual beyond its estimated norm.
      const double relative = norm == 0 ? 0 : norm / std::max(norm, search_.matrix_norm());
      residual_ = std::max(residual_, relative);
      if (relative > goal_) {
        failed.push_back(k);
      }
    }
    return failed;
  }

  [[nodiscard]] Real in_callers_units(double value) const {
    return std::ldexp(static_cast<Real>(value), -a_.shift());
  }

  any_vector& w_;
  scaled_operator a_;
  double goal_;
  lanczos_search<Real> search_;
  double residual_ = 0;
};

template <std::floating_point Real>
greatest_eigenpairs<Real> run_lanczos(const any_operator& a, any_vector& w,
                                      const lanczos_settings& settings, bool with_vectors) {
  return checked_lanczos<Real>(a, w, settings).find(settings.wanted, with_vectors);
}

#ifdef PERCH_SEPARATE_COMPILATION
template greatest_eigenpairs<float> run_lanczos(const any_operator&, any_vector&,
                                                const lanczos_settings&, bool);
template greatest_eigenpairs<double> run_lanczos(const any_operator&, any_vector&,
                                                 const lanczos_settings&, bool);
#endif

}  // namespace perch::detail::iterative
