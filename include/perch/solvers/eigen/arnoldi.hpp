/// \file
/// The ways to call Arnoldi's method.
#pragma once

#include <perch/solvers/eigen/eigenpairs.hpp>
#include <perch/solvers/eigen/power_iteration.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>
#include <perch/solvers/untyped/operators.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <optional>
#include <utility>

namespace perch {

struct arnoldi_options {
  std::size_t count = 6;  ///< Of the eigenpairs.
  spectrum_end end = spectrum_end::outermost;
  std::optional<double> tolerance =
      {};  ///< For the report's residual. By default, the root of epsilon.
  std::size_t max_iterations = 20000;  ///< No restart is made after so many products.
  std::size_t krylov_size =
      30;  ///< The vectors that are kept. It is raised to twice the count, and 3.
};

namespace detail {

template <solver_element T>
using complex_eigenpairs = eigenpairs<std::complex<real_of<T>>, std::complex<real_of<T>>>;

namespace iterative {

struct arnoldi_problem {
  const any_operator& a;
  const any_operator& iterated;  ///< Either `a`, or the inverse of `a` less the shift.
  std::optional<number> shift;
  std::size_t count;
  std::size_t dimension;  ///< All of the space, or at least three more than `count`.
  spectrum_end end;
};

/// \param like Has the size and the device of the eigenvectors.
template <solver_element T>
complex_eigenpairs<T> search_by_arnoldi(const arnoldi_problem& posed, vector<T> like,
                                        const arnoldi_options& options);

}  // namespace iterative

template <solver_element T, class Operator, class Iterated>
complex_eigenpairs<T> run_arnoldi(const Operator& a, const Iterated& iterated,
                                  std::optional<iterative::number> shift,
                                  const arnoldi_options& options) {
  using namespace iterative;
  vector<T> like = vector_for<T>(a, "Arnoldi's method");
  const std::size_t size = like.size();
  check_count(options.count, size);
  if (options.count == 0) {
    return {{}, {size, 0, like.device()}, {solve_status::converged}};
  }
  const operator_of<Operator, vector<T>> given(a);
  const operator_of<Iterated, vector<T>> used(iterated);
  const arnoldi_problem posed{given,
                              used,
                              shift,
                              options.count,
                              std::min(size, std::max(options.krylov_size, 2 * options.count + 3)),
                              shift ? spectrum_end::outermost : options.end};
  return search_by_arnoldi(posed, std::move(like), options);
}

}  // namespace detail

inline namespace linalg {

/// Some eigenvalues of any square operator, with right eigenvectors of norm 1. An eigenvalue that
/// is repeated may be listed too seldom. It waits, and tells how it ended rather than throwing.
/// \throws numerical_error if a product is not finite.
template <class Operator, solver_element T = detail::value_of<Operator>>
  requires linear_operator<Operator, vector<T>>
[[nodiscard]] detail::complex_eigenpairs<T> arnoldi(const Operator& a,
                                                    const arnoldi_options& options = {}) {
  return detail::run_arnoldi<T>(a, a, std::nullopt, options);
}

/// The same for the eigenvalues that are nearest to a shift.
template <class Operator, class Number, class Solver, solver_element T = detail::value_of<Operator>>
  requires linear_operator<Operator, vector<T>>
[[nodiscard]] detail::complex_eigenpairs<T> arnoldi(const Operator& a,
                                                    const arnoldi_options& options,
                                                    const shift_invert<Number, Solver>& near) {
  static_assert(complex_element<T> || !complex_element<Number>,
                "perch: a complex shift needs a complex operator; use element_cast");
  const auto inverse = [&](const vector<T>& b, vector<T>& x) {
    detail::solve_by(near.solver, b, x);
  };
  return detail::run_arnoldi<T>(a, inverse, detail::iterative::number(near.shift), options);
}

}  // namespace linalg
}  // namespace perch
