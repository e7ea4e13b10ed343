/// \file
/// Eigenvalues and eigenvectors of symmetric and Hermitian matrices.
#pragma once

#include <perch/dense/condense.hpp>
#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>

#include <cstddef>
#include <utility>

namespace perch {

/// `A = vectors diag(values) adjoint(vectors)`.
template <solver_element T>
struct eigen_decomposition {
  vector<detail::real_of<T>> values;  ///< In rising order.
  matrix<T> vectors;                  ///< Orthonormal columns.
};

namespace detail::dense {

template <solver_element T>
eigen_decomposition<T> decompose_hermitian(const tensor& given, device_context& device,
                                           bool with_vectors) {
  const std::size_t size = require_square(given.at, "an eigendecomposition");
  if (size == 0) {
    return {vector<real_of<T>>(0, perch::device(device)), matrix<T>(0, 0, perch::device(device))};
  }
  const tensor a = workspace(device, type_of<T>, size, size, true);
  copy_part(a, given, {part::hermitian});
  const int scale = normalize<T>(a);
  const real_band<T> band(tridiagonalize(a), false);
  const divide_and_conquer<real_of<T>> solved(device, band.elements, false, false);
  auto values = unscaled_values<real_of<T>>(solved.values(), scale, device);
  if (!with_vectors) {
    return {std::move(values), {}};
  }
  const tensor vectors = workspace_like(a, size, size, true);
  restore_vectors(vectors, solved.right, solved.order(), band.col_phases,
                  block_of(a, all, {0, size - 1}));
  return {std::move(values), matrix_of<T>(vectors)};
}

}  // namespace detail::dense

inline namespace linalg {

/// Decomposes a symmetric or Hermitian matrix on its device. Only the lower triangle counts.
/// \throws numerical_error if that is not finite.
template <solver_matrix A>
[[nodiscard]] eigen_decomposition<detail::value_of<A>> symmetric_eigen(const A& a) {
  detail::device_context& device = context_of(detail::home_of(a));
  return detail::dense::decompose_hermitian<detail::value_of<A>>(
      detail::dense::in_memory(a, device), device, true);
}

/// The `values` of `symmetric_eigen` alone.
template <solver_matrix A>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> symmetric_eigenvalues(const A& a) {
  detail::device_context& device = context_of(detail::home_of(a));
  return detail::dense::decompose_hermitian<detail::value_of<A>>(
             detail::dense::in_memory(a, device), device, false)
      .values;
}

}  // namespace linalg
}  // namespace perch
