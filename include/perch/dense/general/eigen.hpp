/// \file
/// Eigenvalues, eigenvectors, and the Hessenberg and Schur forms of any square matrix.
#pragma once

#include <perch/dense/typed.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace perch {

struct eigen_options {
  /// Whether rows and columns are first scaled to similar lengths. That usually makes the results
  /// of a badly scaled matrix far more accurate. `schur` never does it, since it is not unitary.
  bool balance = true;

  /// The most steps of the QR iteration that may pass before it finds another eigenvalue.
  int max_iterations = 300;
};

/// `A vectors = vectors diag(values)`, for a matrix `A` with elements of type `T`.
template <solver_element T>
struct general_eigen_decomposition {
  using complex_type = std::complex<detail::real_of<T>>;

  /// In no particular order. Those of a real matrix are real, or stand in conjugate pairs with the
  /// positive imaginary part first.
  vector<complex_type> values;

  /// Each column has the length one, and its largest element is real and positive.
  matrix<complex_type> vectors;
};

/// `A = Q H adjoint(Q)`.
template <solver_element T>
struct hessenberg_decomposition {
  matrix<T> Q;  ///< Orthonormal columns.
  matrix<T> H;  ///< Zero below its first subdiagonal.
};

/// `A = Q T adjoint(Q)`.
template <solver_element Element>
struct schur_decomposition {
  matrix<Element> Q;  ///< Orthonormal columns.

  /// Upper triangular. A real one has a block `[a b; c a]` on its diagonal for each pair of complex
  /// eigenvalues `a +- sqrt(b c)`.
  matrix<Element> T;

  vector<std::complex<detail::real_of<Element>>> values;  ///< In the order of that diagonal.
};

namespace detail::dense::general {

enum class goal : std::uint8_t { values, vectors, schur, hessenberg };

/// The type in which the host computes for a matrix `A`.
template <class A>
using host_type = std::conditional_t<complex_element<value_of<A>>, std::complex<double>, double>;

/// The `left` tensor has the eigenvectors or Q, and the `right` one has the form.
template <class Host>
decomposition decompose(const statement& given, goal wanted, const eigen_options& options);

}  // namespace detail::dense::general

inline namespace linalg {

/// The eigenvalues and right eigenvectors of a square matrix, on its device.
/// \throws numerical_error if the matrix is not finite, or the iteration does not converge.
template <solver_matrix A>
[[nodiscard]] general_eigen_decomposition<detail::value_of<A>> general_eigen(
    const A& a, const eigen_options& options = {}) {
  namespace general = detail::dense::general;
  using Complex = std::complex<detail::real_of<detail::value_of<A>>>;
  auto parts = general::decompose<general::host_type<A>>(detail::lowered(a), general::goal::vectors,
                                                         options);
  return {detail::dense::adopted<vector<Complex>>(std::move(parts.values)),
          detail::dense::adopted<matrix<Complex>>(std::move(parts.left))};
}

/// The `values` of `general_eigen` alone.
template <solver_matrix A>
[[nodiscard]] vector<std::complex<detail::real_of<detail::value_of<A>>>> eigenvalues(
    const A& a, const eigen_options& options = {}) {
  namespace general = detail::dense::general;
  using Complex = std::complex<detail::real_of<detail::value_of<A>>>;
  auto parts =
      general::decompose<general::host_type<A>>(detail::lowered(a), general::goal::values, options);
  return detail::dense::adopted<vector<Complex>>(std::move(parts.values));
}

/// The Schur form of a square matrix, on its device. That of a real matrix is real.
/// \throws numerical_error if the matrix is not finite, or the iteration does not converge.
template <solver_matrix A>
[[nodiscard]] schur_decomposition<detail::value_of<A>> schur(const A& a,
                                                             const eigen_options& options = {}) {
  namespace general = detail::dense::general;
  using T = detail::value_of<A>;
  auto parts =
      general::decompose<general::host_type<A>>(detail::lowered(a), general::goal::schur, options);
  return {
      detail::dense::adopted<matrix<T>>(std::move(parts.left)),
      detail::dense::adopted<matrix<T>>(std::move(parts.right)),
      detail::dense::adopted<vector<std::complex<detail::real_of<T>>>>(std::move(parts.values))};
}

/// The Hessenberg form of a square matrix, on its device. Q's first column is the identity's.
/// \throws numerical_error if the matrix is not finite.
template <solver_matrix A>
[[nodiscard]] hessenberg_decomposition<detail::value_of<A>> hessenberg(const A& a) {
  namespace general = detail::dense::general;
  using T = detail::value_of<A>;
  auto parts =
      general::decompose<general::host_type<A>>(detail::lowered(a), general::goal::hessenberg, {});
  return {detail::dense::adopted<matrix<T>>(std::move(parts.left)),
          detail::dense::adopted<matrix<T>>(std::move(parts.right))};
}

}  // namespace linalg
}  // namespace perch
