/// \file
/// Eigenvalues and eigenvectors of symmetric and Hermitian matrices.
#pragma once

#include <perch/dense/typed.hpp>

#include <utility>

namespace perch {

/// `A = vectors diag(values) adjoint(vectors)`.
template <solver_element T>
struct eigen_decomposition {
  vector<detail::real_of<T>> values;  ///< In rising order.
  matrix<T> vectors;                  ///< Orthonormal columns.
};

namespace detail::dense {

/// The vectors are the `right` ones.
PERCH_DECL decomposition decompose_hermitian(const statement& given, device_context& device,
                                             bool with_vectors);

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
  const detail::statement work = detail::lowered(a);
  return dense::as_eigen_decomposition<detail::value_of<A>>(
      dense::decompose_hermitian(work, work.leftmost_device(), true));
}

/// The `values` of `symmetric_eigen` alone.
template <solver_matrix A>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> symmetric_eigenvalues(const A& a) {
  namespace dense = detail::dense;
  const detail::statement work = detail::lowered(a);
  return dense::adopted<vector<detail::real_of<detail::value_of<A>>>>(
      dense::decompose_hermitian(work, work.leftmost_device(), false).values);
}

}  // namespace linalg
}  // namespace perch
