/// \file
/// Direct solvers for sparse matrices, on SuiteSparse. Link `perch::suitesparse`, or UMFPACK and
/// CHOLMOD. Both of those are under the GPL.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/sparse/direct/cholmod.hpp>
#include <perch/sparse/direct/factorization.hpp>
#include <perch/sparse/direct/umfpack.hpp>

namespace perch {
namespace detail::direct {

template <solver_element T>
using lu_base = factorization<T, umfpack_factors<double_of<T>>>;

template <solver_element T>
using cholesky_base = factorization<T, cholmod_factors<double_of<T>>>;

}  // namespace detail::direct

/// `P A Q = L U`, with pivoting and an ordering that keeps the factors sparse.
template <solver_element T>
class sparse_lu_factorization : public detail::direct::lu_base<T> {
 public:
  /// \throws numerical_error if `a` is singular.
  template <detail::direct::sparse_of<T> A>
  explicit sparse_lu_factorization(const A& a) : detail::direct::lu_base<T>(a) {}
};

template <sparse_operand A>
sparse_lu_factorization(const A&) -> sparse_lu_factorization<detail::value_of<A>>;

/// `P A trans(P) = L adjoint(L)`, for a symmetric or Hermitian matrix that is positive definite.
template <solver_element T>
class sparse_cholesky_factorization : public detail::direct::cholesky_base<T> {
 public:
  /// Only the lower triangle counts.
  /// \throws numerical_error if `a` is not positive definite.
  template <detail::direct::sparse_of<T> A>
  explicit sparse_cholesky_factorization(const A& a) : detail::direct::cholesky_base<T>(a) {}
};

template <sparse_operand A>
sparse_cholesky_factorization(const A&) -> sparse_cholesky_factorization<detail::value_of<A>>;

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
