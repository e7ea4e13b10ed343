/// \file
/// The singular value decomposition, and least squares with a matrix of any rank.
#pragma once

#include <perch/dense/typed.hpp>

#include <utility>

namespace perch {

/// `A = U diag(values) adjoint(V)`, with as many values as the shorter side of `A`.
template <solver_element T>
struct singular_value_decomposition {
  matrix<T> U;                        ///< Orthonormal columns.
  vector<detail::real_of<T>> values;  ///< In falling order, and not negative.
  matrix<T> V;                        ///< Orthonormal columns.
};

namespace detail::dense {

PERCH_DECL decomposition svd_of(const statement& a, bool with_vectors);
PERCH_DECL procedure_call svd_solution(statement a, statement b, double cutoff);

}  // namespace detail::dense

inline namespace linalg {

/// The thin decomposition, on the matrix's device.
/// \throws numerical_error if the matrix is not finite.
template <solver_matrix A>
[[nodiscard]] singular_value_decomposition<detail::value_of<A>> svd(const A& a) {
  namespace dense = detail::dense;
  using T = detail::value_of<A>;
  dense::decomposition parts = dense::svd_of(detail::lowered(a), true);
  return {dense::adopted<matrix<T>>(std::move(parts.left)),
          dense::adopted<vector<detail::real_of<T>>>(std::move(parts.values)),
          dense::adopted<matrix<T>>(std::move(parts.right))};
}

/// The `values` of `svd` alone.
template <solver_matrix A>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> singular_values(const A& a) {
  namespace dense = detail::dense;
  return dense::adopted<vector<detail::real_of<detail::value_of<A>>>>(
      dense::svd_of(detail::lowered(a), false).values);
}

/// The lazy shortest `x` for which `a x` is nearest to `b`, for a matrix of any shape and rank.
/// Singular values up to `cutoff` times the largest count as zero.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto least_squares(const A& a, const B& b, double cutoff) {
  namespace dense = detail::dense;
  return dense::lazy<B>(dense::svd_solution(detail::lowered(a), detail::lowered(b), cutoff));
}

}  // namespace linalg
}  // namespace perch
