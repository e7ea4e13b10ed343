/// \file
/// LU factorization, and what rests on it: general systems, inverses and determinants.
#pragma once

#include <perch/dense/elimination.hpp>
#include <perch/dense/lu_factors.hpp>
#include <perch/dense/solution.hpp>
#include <perch/dense/triangular.hpp>
#include <perch/generators.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace perch {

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
      : factors_(std::make_shared<const detail::dense::lu_factors<T>>(
            detail::dense::lu_of(a, place, "an LU factorization"))) {
    factors_->require_solvable();
  }

  [[nodiscard]] perch::device device() const { return perch::device(factors_->packed.device()); }

  /// The lazy solution of `A x = b`.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    return detail::dense::solution(
        factors_->packed.at, b, detail::dense::home_at(factors_->packed),
        [kept = factors_](const auto& sides, auto& place) { return kept->solved(sides, place); });
  }

  /// The lazy inverse of `A`.
  [[nodiscard]] auto inverse() const { return solve(identity_matrix<T>(factors_->pivots.size())); }

  /// Lower triangular, with ones on its diagonal.
  [[nodiscard]] matrix<T> L() const {
    return detail::dense::matrix_of<T>(factors_->packed, {detail::dense::part::unit_lower});
  }

  /// Upper triangular. An element beyond the range of `T` is infinite.
  [[nodiscard]] matrix<T> U() const { return factors_->upper(); }

  /// Row `i` of `L U` is row `permutation()(i)` of `A`.
  [[nodiscard]] vector<std::uint32_t> permutation() const {
    return detail::dense::viewed_as<std::uint32_t, 1>(factors_->order);
  }

  [[nodiscard]] T determinant() const { return factors_->determinant.value(); }
  [[nodiscard]] signed_logarithm<T> log_determinant() const {
    return factors_->determinant.logarithm();
  }

  /// A lower bound on the condition number in the 1-norm, usually within a factor of 3.
  [[nodiscard]] real_type condition_estimate() const { return factors_->condition(); }

 private:
  std::shared_ptr<const detail::dense::lu_factors<T>> factors_;
};

template <solver_matrix A, class... Device>
lu_factorization(const A&, Device...) -> lu_factorization<detail::value_of<A>>;

inline namespace linalg {

/// The lazy solution of `a x = b`, by LU with partial pivoting.
/// \throws numerical_error from the statement, if `a` is singular or the solution is not finite.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto solve(const A& a, const B& b) {
  namespace dense = detail::dense;
  const detail::window shape = detail::shape_of(a);
  dense::require_square(shape, "solve, unlike least_squares,");
  return dense::solution(shape, b, dense::home_with(a),
                         [kept = detail::shared_operand(a)](const auto& sides, auto& place) {
                           const auto factors = dense::lu_of(kept, device(place), "solve");
                           factors.require_solvable();
                           return factors.solved(sides, place);
                         });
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
  return detail::dense::lu_of(a, detail::home_of(a), "determinant").determinant.value();
}

template <solver_matrix A>
[[nodiscard]] signed_logarithm<detail::value_of<A>> log_determinant(const A& a) {
  return detail::dense::lu_of(a, detail::home_of(a), "log_determinant").determinant.logarithm();
}

/// As `lu_factorization::condition_estimate`, and infinite for a singular matrix.
template <solver_matrix A>
[[nodiscard]] detail::real_of<detail::value_of<A>> condition_estimate(const A& a) {
  return detail::dense::lu_of(a, detail::home_of(a), "condition_estimate").condition();
}

/// Overwrites `a` with L and U, **without pivoting**, as ViennaCL does. That is stable only for
/// such matrices as diagonally dominant ones. If it throws, `a` is unchanged.
template <writable_operand A>
  requires solver_matrix<A>
void lu_factorize(A&& a) {
  namespace dense = detail::dense;
  using T = detail::value_of<A>;
  const std::size_t size = dense::require_square(detail::shape_of(a), "lu_factorize");
  const dense::elimination<T> factors(detail::lowered(a), context_of(a.device()), false);
  if (const std::size_t zero = dense::first_zero(factors.pivots); zero < size) {
    detail::fail<numerical_error>(
        {"pivot ", zero,
         " is zero, and lu_factorize exchanges no rows: use solve, or an lu_factorization"});
  }
  a = dense::viewed_as<T>(factors.unscaled());
}

/// Overwrites `b` with the solution, given what `lu_factorize` left in `a`.
template <solver_matrix A, writable_operand B>
  requires right_sides_of<B, detail::value_of<A>>
void lu_substitute(const A& a, B&& b) {
  b = detail::dense::triangular_solution<unit_lower_tag, upper_tag>(a, b);
}

}  // namespace linalg
}  // namespace perch
