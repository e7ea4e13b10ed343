/// \file
/// The ways to call LOBPCG.
#pragma once

#include <perch/solvers/columns.hpp>
#include <perch/solvers/eigen/eigenpairs.hpp>
#include <perch/solvers/eigen/power_iteration.hpp>
#include <perch/solvers/krylov/several_sides.hpp>
#include <perch/solvers/krylov/solve.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

namespace perch {

struct lobpcg_options {
  std::size_t count = 6;  ///< Of the eigenpairs.
  spectrum_end end = spectrum_end::lowest;
  std::optional<double> tolerance =
      {};  ///< For the report's residual. By default, the root of epsilon.
  std::size_t max_iterations = 1000;
};

namespace detail {

/// The operators of `K x = value M x`, on all columns of a matrix.
template <solver_element T>
struct pencil {
  using map = std::function<void(matrix_view<const T>, matrix_view<T>)>;

  map stiffness;
  map mass;
  map preconditioner = {};

  /// Solves with `K - shift M`. The search is then for the outermost eigenvalues of that after M,
  /// which is self-adjoint in M's inner product.
  map shifted_inverse = {};
  double shift = 0;
};

/// \param like Has the size and the device of the eigenvectors.
template <solver_element T>
eigenpairs<real_of<T>, T> search_by_lobpcg(pencil<T> operators, const vector<T>& like,
                                           const lobpcg_options& options);

template <solver_element T, preconditioner_for<vector<T>> M>
void add_helper(pencil<T>& operators, const M& m) {
  if constexpr (!std::same_as<M, no_precond>) {
    operators.preconditioner = [&m](auto x, auto y) { precondition_columns(m, x, y); };
  }
}

template <solver_element T, class Number, class Solver>
void add_helper(pencil<T>& operators, const shift_invert<Number, Solver>& near) {
  static_assert(std::is_arithmetic_v<Number>, "perch: a Hermitian problem needs a real shift");
  operators.shift = static_cast<double>(near.shift);
  operators.shifted_inverse = [&near](auto x, auto y) {
    map_columns(
        x, y, [&](const vector<T>& b, vector<T>& solution) { solve_by(near.solver, b, solution); });
  };
}

template <solver_element T, class Stiffness, class Helper>
eigenpairs<real_of<T>, T> run_lobpcg(const Stiffness& k, typename pencil<T>::map mass,
                                     const lobpcg_options& options, const Helper& helper) {
  const vector<T> like = vector_for<T>(k, "LOBPCG");
  check_count(options.count, like.size());
  if (options.count == 0) {
    return {{}, matrix<T>(like.size(), 0, like.device()), {solve_status::converged}};
  }
  pencil<T> operators{[&k](auto x, auto y) { multiply_columns(k, x, y); }, std::move(mass)};
  add_helper(operators, helper);
  return search_by_lobpcg(std::move(operators), like, options);
}

}  // namespace detail

inline namespace linalg {

/// Some eigenpairs of `K x = value M x`, for a Hermitian `k` and a positive definite `m`. A
/// repeated eigenvalue is listed as often as it occurs, and the vectors are orthonormal in M's
/// inner product. It waits, and tells how it ended rather than throwing.
/// \param helper A positive definite preconditioner for `k`, which helps at the lowest end, or a
///        `shift_invert`, which overrides the end.
/// \throws numerical_error if a product is not finite, or `m` is found not to be definite.
template <class Stiffness, class Mass, class Helper = no_precond,
          solver_element T = detail::value_of<Stiffness>>
  requires linear_operator<Stiffness, vector<T>> && linear_operator<Mass, vector<T>>
[[nodiscard]] eigenpairs<detail::real_of<T>, T> lobpcg(const Stiffness& k, const Mass& m,
                                                       const lobpcg_options& options,
                                                       const Helper& helper = {}) {
  detail::check_system(m, k.size1());
  return detail::run_lobpcg<T>(
      k, [&m](auto x, auto y) { detail::multiply_columns(m, x, y); }, options, helper);
}

/// The same for `K x = value x`.
template <class Stiffness, class Helper = no_precond,
          solver_element T = detail::value_of<Stiffness>>
  requires linear_operator<Stiffness, vector<T>> && (!std::same_as<Helper, lobpcg_options>)
[[nodiscard]] eigenpairs<detail::real_of<T>, T> lobpcg(const Stiffness& k,
                                                       const lobpcg_options& options = {},
                                                       const Helper& helper = {}) {
  return detail::run_lobpcg<T>(k, [](auto x, auto y) { y = x; }, options, helper);
}

}  // namespace linalg
}  // namespace perch
