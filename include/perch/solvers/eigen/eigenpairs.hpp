/// \file
/// Which eigenvalues LOBPCG and Arnoldi's method are to find, and what they give.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/vector.hpp>

#include <cstdint>
#include <vector>

namespace perch {

/// The eigenvalues that are wanted, which come in this order.
enum class spectrum_end : std::uint8_t {
  lowest,     ///< By their real parts.
  highest,    ///< By their real parts.
  outermost,  ///< By their sizes, from the greatest down.
};

template <solver_element Value, solver_element T>
struct eigenpairs {
  std::vector<Value> values;
  matrix<T> vectors;  ///< A column for each value.

  /// Its residual is the largest `norm_2(prod(K, x) - value * prod(M, x)) / norm_2(prod(M, x))`,
  /// computed afresh, over the greatest size among the `values`. That size counts as at least the
  /// cube root of epsilon times the size of the operator, so that zero can be an eigenvalue.
  solve_report report;
};

/// Asks for the eigenvalues that are nearest to a shift, in that order.
/// \tparam Solver Solves with `K - shift * M`: by `solver.solve(b)`, as a factorization does, or by
///         `solver(b)`. It must be more accurate than the tolerance of the search.
template <class Number, class Solver>
struct shift_invert {
  Number shift;
  Solver solver;
};

template <class Number, class Solver>
shift_invert(Number, Solver) -> shift_invert<Number, Solver>;

namespace detail {

template <class Solver, solver_element T>
void solve_by(const Solver& solver, const vector<T>& b, vector<T>& x) {
  if constexpr (requires { solver.solve(b); }) {
    x = solver.solve(b);
  } else {
    x = solver(b);
  }
}

}  // namespace detail
}  // namespace perch
