/// \file
/// Eigenvalues and eigenvectors of symmetric and Hermitian matrices.
#pragma once

#include <perch/dense/typed.hpp>

#include <concepts>
#include <utility>

namespace perch {

/// `A = vectors diag(values) adjoint(vectors)`.
template <solver_element T>
struct eigen_decomposition {
  vector<detail::real_of<T>> values;  ///< In rising order.
  matrix<T> vectors;                  ///< Orthonormal columns.
};

namespace detail::dense {

// The vectors are the `right` ones.
PERCH_DECL decomposition decompose_hermitian(const statement& given, bool with_vectors);
PERCH_DECL decomposition decompose_definite_pair(statement a, statement b, bool with_vectors);

template <solver_element T>
eigen_decomposition<T> as_eigen_decomposition(decomposition parts) {
  return {adopted<vector<real_of<T>>>(std::move(parts.values)),
          adopted<matrix<T>>(std::move(parts.right))};
}

}  // namespace detail::dense

inline namespace linalg {

/// Decomposes a symmetric or Hermitian matrix on its device. Only the lower triangle counts.
/// \throws numerical_error if that is not finite.
template <solver_matrix A>
[[nodiscard]] eigen_decomposition<detail::value_of<A>> symmetric_eigen(const A& a) {
  namespace dense = detail::dense;
  return dense::as_eigen_decomposition<detail::value_of<A>>(
      dense::decompose_hermitian(detail::lowered(a), true));
}

/// The `values` of `symmetric_eigen` alone.
template <solver_matrix A>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> symmetric_eigenvalues(const A& a) {
  namespace dense = detail::dense;
  return dense::adopted<vector<detail::real_of<detail::value_of<A>>>>(
      dense::decompose_hermitian(detail::lowered(a), false).values);
}

/// Solves `a x = value b x` on the device of `a`, for a symmetric or Hermitian `a` and a positive
/// definite `b`. Only the lower triangles count. Rather than being orthonormal, the vectors have
/// `adjoint(vectors) b vectors = I`.
/// \throws numerical_error if either is not finite, or `b` is not positive definite.
template <solver_matrix A, solver_matrix B>
  requires std::same_as<detail::value_of<A>, detail::value_of<B>>
[[nodiscard]] eigen_decomposition<detail::value_of<A>> symmetric_eigen(const A& a, const B& b) {
  namespace dense = detail::dense;
  return dense::as_eigen_decomposition<detail::value_of<A>>(
      dense::decompose_definite_pair(detail::lowered(a), detail::lowered(b), true));
}

/// The `values` of that alone.
template <solver_matrix A, solver_matrix B>
  requires std::same_as<detail::value_of<A>, detail::value_of<B>>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> symmetric_eigenvalues(const A& a,
                                                                                 const B& b) {
  namespace dense = detail::dense;
  return dense::adopted<vector<detail::real_of<detail::value_of<A>>>>(
      dense::decompose_definite_pair(detail::lowered(a), detail::lowered(b), false).values);
}

}  // namespace linalg
}  // namespace perch
