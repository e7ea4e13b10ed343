/// \file
/// Cholesky factorization.
#pragma once

#include <perch/dense/determinant.hpp>
#include <perch/dense/typed.hpp>
#include <perch/generators.hpp>

#include <concepts>
#include <memory>

namespace perch {
namespace detail::dense {

class cholesky_factors;

PERCH_DECL std::shared_ptr<const cholesky_factors> cholesky_of(statement a, device_context& device);
PERCH_DECL const tensor& stored_factor(const cholesky_factors& factors);
PERCH_DECL procedure_call solution(const std::shared_ptr<const cholesky_factors>& factors,
                                   statement b);
PERCH_DECL tensor lower_factor(const cholesky_factors& factors);
PERCH_DECL long_product determinant_of(const cholesky_factors& factors);

}  // namespace detail::dense

/// `A = L adjoint(L)`, for a symmetric or Hermitian matrix that is positive definite. It never
/// changes once it is made, so copies share its factor, and any number of threads may use it.
template <solver_element T>
class cholesky_factorization {
 public:
  /// Factorizes on the matrix's device, and waits. Only the lower triangle counts.
  /// \throws numerical_error for a pivot that is not positive and finite.
  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  explicit cholesky_factorization(const A& a) : cholesky_factorization(a, detail::home_of(a)) {}

  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  cholesky_factorization(const A& a, perch::device place)
      : factors_(detail::dense::cholesky_of(detail::lowered(a), context_of(place))) {}

  [[nodiscard]] perch::device device() const {
    return perch::device(stored_factor(*factors_).device());
  }

  /// The lazy solution of `A x = b`.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    return detail::dense::lazy<B>(detail::dense::solution(factors_, detail::lowered(b)));
  }

  /// The lazy inverse of `A`.
  [[nodiscard]] auto inverse() const {
    return solve(identity_matrix<T>(stored_factor(*factors_).at.rows));
  }

  /// Lower triangular, with a positive diagonal.
  [[nodiscard]] matrix<T> L() const {
    return detail::dense::adopted<matrix<T>>(lower_factor(*factors_));
  }

  [[nodiscard]] T determinant() const { return determinant_of(*factors_).template value<T>(); }
  [[nodiscard]] signed_logarithm<T> log_determinant() const {
    return determinant_of(*factors_).template logarithm<T>();
  }

 private:
  std::shared_ptr<const detail::dense::cholesky_factors> factors_;
};

template <solver_matrix A, class... Device>
cholesky_factorization(const A&, Device...) -> cholesky_factorization<detail::value_of<A>>;
}  // namespace perch
