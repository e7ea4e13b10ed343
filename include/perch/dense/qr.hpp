/// \file
/// QR factorization, and least squares with a matrix of full rank.
#pragma once

#include <perch/dense/typed.hpp>

#include <concepts>
#include <memory>

namespace perch {
namespace detail::dense {

struct qr_factors;

PERCH_DECL std::shared_ptr<const qr_factors> qr_of(const statement& a, device_context& device);
PERCH_DECL const tensor& stored_factor(const qr_factors& factors);
PERCH_DECL procedure_call solution(const std::shared_ptr<const qr_factors>& factors, statement b);
PERCH_DECL tensor unitary_factor(const qr_factors& factors, bool full);
PERCH_DECL tensor upper_factor(const qr_factors& factors);

PERCH_DECL procedure_call qr_solution(statement a, statement b);

}  // namespace detail::dense

/// `A = Q R`, by Householder reflections, for a matrix of any shape and rank. It never changes once
/// it is made, so copies share its factors, and any number of threads may use it.
template <solver_element T>
class qr_factorization {
 public:
  /// Factorizes on the matrix's device, and waits.
  /// \throws numerical_error if the matrix is not finite.
  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  explicit qr_factorization(const A& a) : qr_factorization(a, detail::home_of(a)) {}

  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  qr_factorization(const A& a, perch::device place)
      : factors_(detail::dense::qr_of(detail::lowered(a), context_of(place))) {}

  [[nodiscard]] perch::device device() const {
    return perch::device(stored_factor(*factors_).device());
  }

  /// The lazy `x` for which `A x` is nearest to `b`. `A` must not be wide.
  /// \throws numerical_error from the statement, if the columns of `A` are dependent.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    return detail::dense::lazy<B>(detail::dense::solution(factors_, detail::lowered(b)));
  }

  /// Orthonormal columns, as many as the shorter side of `A`.
  [[nodiscard]] matrix<T> Q() const {
    return detail::dense::adopted<matrix<T>>(unitary_factor(*factors_, false));
  }

  /// The square matrix whose first columns are `Q()`.
  [[nodiscard]] matrix<T> full_Q() const {
    return detail::dense::adopted<matrix<T>>(unitary_factor(*factors_, true));
  }

  /// Upper triangular, with a row for each column of `Q()` and a real diagonal that is not
  /// negative. An element beyond the range of `T` is infinite.
  [[nodiscard]] matrix<T> R() const {
    return detail::dense::adopted<matrix<T>>(upper_factor(*factors_));
  }

 private:
  std::shared_ptr<const detail::dense::qr_factors> factors_;
};

template <solver_matrix A, class... Device>
qr_factorization(const A&, Device...) -> qr_factorization<detail::value_of<A>>;

inline namespace linalg {

/// The lazy `x` for which `a x` is nearest to `b` or, for a wide `a`, the shortest solution.
/// \throws numerical_error from the statement, if `a` does not have full rank.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto least_squares(const A& a, const B& b) {
  namespace dense = detail::dense;
  return dense::lazy<B>(dense::qr_solution(detail::lowered(a), detail::lowered(b)));
}

}  // namespace linalg
}  // namespace perch
