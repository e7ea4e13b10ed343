/// \file
/// LU factorization, and what rests on it: general systems, inverses and determinants.
#pragma once

#include <perch/dense/determinant.hpp>
#include <perch/dense/triangular.hpp>
#include <perch/dense/typed.hpp>
#include <perch/generators.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace perch {
namespace detail::dense {

class lu_factors;

PERCH_DECL std::shared_ptr<const lu_factors> solvable_lu(statement a, device_context& device);
PERCH_DECL const tensor& stored_factor(const lu_factors& factors);
PERCH_DECL procedure_call solution(const std::shared_ptr<const lu_factors>& factors, statement b);
PERCH_DECL tensor lower_factor(const lu_factors& factors);
PERCH_DECL tensor upper_factor(const lu_factors& factors);
PERCH_DECL const tensor& row_order(const lu_factors& factors);
PERCH_DECL long_product determinant_of(const lu_factors& factors);
PERCH_DECL double condition_of(const lu_factors& factors);

PERCH_DECL procedure_call lu_solution(statement a, statement b);
PERCH_DECL long_product determinant_of(statement a, const char* user);
PERCH_DECL double condition_of(statement a);

/// L and U in one matrix.
PERCH_DECL tensor unpivoted_lu(statement a, device_context& device);

}  // namespace detail::dense

/// `P A = L U`, by Gaussian elimination with partial pivoting. It never changes once it is made, so
/// copies share its factors, and any number of threads may use it.
template <solver_element T>
class lu_factorization {
 public:
  using real_type = detail::real_of<T>;

  /// Factorizes on the matrix's device, and waits.
  /// \throws numerical_error for a pivot that is zero to working precision, or not finite.
  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  explicit lu_factorization(const A& a) : lu_factorization(a, detail::home_of(a)) {}

  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  lu_factorization(const A& a, perch::device place)
      : factors_(detail::dense::solvable_lu(detail::lowered(a), context_of(place))) {}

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

  /// Lower triangular, with ones on its diagonal.
  [[nodiscard]] matrix<T> L() const {
    return detail::dense::adopted<matrix<T>>(lower_factor(*factors_));
  }

  /// Upper triangular. An element beyond the range of `T` is infinite.
  [[nodiscard]] matrix<T> U() const {
    return detail::dense::adopted<matrix<T>>(upper_factor(*factors_));
  }

  /// Row `i` of `L U` is row `permutation()(i)` of `A`.
  [[nodiscard]] vector<std::uint32_t> permutation() const {
    return detail::dense::viewed_as<std::uint32_t, 1>(row_order(*factors_));
  }

  [[nodiscard]] T determinant() const { return determinant_of(*factors_).template value<T>(); }
  [[nodiscard]] signed_logarithm<T> log_determinant() const {
    return determinant_of(*factors_).template logarithm<T>();
  }

  /// A lower bound on the condition number in the 1-norm, usually within a factor of 3.
  [[nodiscard]] real_type condition_estimate() const {
    return detail::dense::narrowed<real_type>(condition_of(*factors_));
  }

 private:
  std::shared_ptr<const detail::dense::lu_factors> factors_;
};

template <solver_matrix A, class... Device>
lu_factorization(const A&, Device...) -> lu_factorization<detail::value_of<A>>;

inline namespace linalg {

/// The lazy solution of `a x = b`, by LU with partial pivoting.
/// \throws numerical_error from the statement, if `a` is singular or the solution is not finite.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto solve(const A& a, const B& b) {
  namespace dense = detail::dense;
  return dense::lazy<B>(dense::lu_solution(detail::lowered(a), detail::lowered(b)));
}

/// `b = solve(a, b)`. If it throws, `b` is unchanged.
template <solver_matrix A, writable_operand B>
  requires right_sides_of<B, detail::value_of<A>>
void inplace_solve(const A& a, B&& b) {
  b = solve(a, b);
}

/// The lazy inverse. To apply it, `solve` is quicker and more accurate.
template <solver_matrix A>
[[nodiscard]] auto inverse(const A& a) {
  const std::size_t size = detail::dense::require_square(detail::shape_of(a), "inverse");
  return solve(a, identity_matrix<detail::value_of<A>>(size));
}

/// Zero for a singular matrix. It waits, as do the next two.
template <solver_matrix A>
[[nodiscard]] detail::value_of<A> determinant(const A& a) {
  return detail::dense::determinant_of(detail::lowered(a), "determinant")
      .template value<detail::value_of<A>>();
}

template <solver_matrix A>
[[nodiscard]] signed_logarithm<detail::value_of<A>> log_determinant(const A& a) {
  return detail::dense::determinant_of(detail::lowered(a), "log_determinant")
      .template logarithm<detail::value_of<A>>();
}

/// As `lu_factorization::condition_estimate`, and infinite for a singular matrix.
template <solver_matrix A>
[[nodiscard]] detail::real_of<detail::value_of<A>> condition_estimate(const A& a) {
  namespace dense = detail::dense;
  return dense::narrowed<detail::real_of<detail::value_of<A>>>(
      dense::condition_of(detail::lowered(a)));
}

/// Overwrites `a` with L and U, **without pivoting**, as ViennaCL does. That is stable only for
/// such matrices as diagonally dominant ones. If it throws, `a` is unchanged.
template <writable_operand A>
  requires solver_matrix<A>
void lu_factorize(A&& a) {
  namespace dense = detail::dense;
  a = dense::viewed_as<detail::value_of<A>>(
      dense::unpivoted_lu(detail::lowered(a), context_of(a.device())));
}

/// Overwrites `b` with the solution, given what `lu_factorize` left in `a`.
template <solver_matrix A, writable_operand B>
  requires right_sides_of<B, detail::value_of<A>>
void lu_substitute(const A& a, B&& b) {
  namespace dense = detail::dense;
  constexpr dense::triangles both{.lower = dense::triangle_use::unit,
                                  .upper = dense::triangle_use::whole};
  b = dense::lazy<std::remove_cvref_t<B>>(
      dense::triangular_solution(detail::lowered(a), detail::lowered(b), both));
}

}  // namespace linalg
}  // namespace perch
