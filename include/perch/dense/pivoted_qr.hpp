/// \file
/// QR factorization with column pivoting, which shows the rank.
#pragma once

#include <perch/dense/qr.hpp>
#include <perch/dense/typed.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace perch {
namespace detail::dense {

struct pivoted_qr_factors;

PERCH_DECL std::shared_ptr<const pivoted_qr_factors> pivoted_qr_of(const statement& a,
                                                                   device_context& device);
PERCH_DECL const qr_factors& reordered_factors(const pivoted_qr_factors& factors);
PERCH_DECL const tensor& column_order(const pivoted_qr_factors& factors);
PERCH_DECL std::size_t revealed_rank(const pivoted_qr_factors& factors,
                                     std::optional<double> cutoff);
PERCH_DECL procedure_call basic_solution(const std::shared_ptr<const pivoted_qr_factors>& factors,
                                         statement b, std::optional<double> cutoff);

}  // namespace detail::dense

/// `A P = Q R`, for a matrix of any shape and rank. Each column of `A P` is the one that is
/// farthest from the span of those before it, so the diagonal of R falls. It never changes once it
/// is made, so copies share its factors, and any number of threads may use it.
template <solver_element T>
class pivoted_qr_factorization {
 public:
  /// Factorizes on the matrix's device, and waits.
  /// \throws numerical_error if the matrix is not finite.
  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  explicit pivoted_qr_factorization(const A& a) : pivoted_qr_factorization(a, detail::home_of(a)) {}

  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  pivoted_qr_factorization(const A& a, perch::device place)
      : factors_(detail::dense::pivoted_qr_of(detail::lowered(a), context_of(place))) {}

  [[nodiscard]] perch::device device() const {
    return perch::device(column_order(*factors_).device());
  }

  /// How many elements of R's diagonal come before the first that is at most `cutoff` times the
  /// largest. By default, that is epsilon times the longer side of `A`.
  [[nodiscard]] std::size_t rank(std::optional<double> cutoff = {}) const {
    return revealed_rank(*factors_, cutoff);
  }

  /// The lazy `x` for which `A x` is nearest to `b`, among those that use only the first
  /// `rank(cutoff)` columns of `A P`. Its other elements are zero.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b, std::optional<double> cutoff = {}) const {
    return detail::dense::lazy<B>(
        detail::dense::basic_solution(factors_, detail::lowered(b), cutoff));
  }

  /// Orthonormal columns, as many as the shorter side of `A`.
  [[nodiscard]] matrix<T> Q() const {
    return detail::dense::adopted<matrix<T>>(unitary_factor(reordered_factors(*factors_), false));
  }

  /// The square matrix whose first columns are `Q()`.
  [[nodiscard]] matrix<T> full_Q() const {
    return detail::dense::adopted<matrix<T>>(unitary_factor(reordered_factors(*factors_), true));
  }

  /// As `qr_factorization::R`.
  [[nodiscard]] matrix<T> R() const {
    return detail::dense::adopted<matrix<T>>(upper_factor(reordered_factors(*factors_)));
  }

  /// Column `j` of `Q R` is column `permutation()(j)` of `A`.
  [[nodiscard]] vector<std::uint32_t> permutation() const {
    return detail::dense::viewed_as<std::uint32_t, 1>(column_order(*factors_));
  }

 private:
  std::shared_ptr<const detail::dense::pivoted_qr_factors> factors_;
};

template <solver_matrix A, class... Device>
pivoted_qr_factorization(const A&, Device...) -> pivoted_qr_factorization<detail::value_of<A>>;
}  // namespace perch
