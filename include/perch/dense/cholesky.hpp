/// \file
/// Cholesky factorization.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/determinant.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/triangular.hpp>
#include <perch/generators.hpp>

#include <cstddef>

namespace perch {
namespace detail::dense {

/// Overwrites the upper triangle of a row-major matrix with its factor U, and spoils the lower one.
/// Within a block, rows are updated only when their turn comes.
inline void factorize_cholesky(const tensor& a) {
  const std::size_t size = a.at.rows;
  const std::size_t height = block_for(a.device().link.can, size);
  for (std::size_t start = 0; start < size; start += height) {
    const span block{start, start + height};
    for (std::size_t j = start; j < std::min(block.end, size); j += leaf) {
      const span done{start, j};
      const span own{j, j + leaf};
      const tensor corner = block_of(a, own, own);
      subtract_product(block_of(a, own, {j}), adjoint_of(block_of(a, done, own)),
                       block_of(a, done, {j}));
      launch_cholesky_leaf(placed(corner));
      substitute_adjoint(corner, form_of<upper_tag>, block_of(a, own, {own.end}));
    }
    const span rest{block.end};
    const tensor rows = block_of(a, block, rest);
    subtract_product(block_of(a, rest, rest), adjoint_of(rows), rows, triangle::upper);
  }
}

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
  cholesky_factorization(const A& a, perch::device place) : lower_(detail::tensor_type{}) {
    namespace dense = detail::dense;
    dense::require_square(detail::shape_of(a), "a Cholesky factorization");
    lower_ = dense::working_copy(a, context_of(place), true);
    dense::factorize_cholesky(dense::transposed(lower_));
    for (std::size_t index = 0;
         const T root : dense::diagonal_on_host<T>(lower_, context_of(place))) {
      if (!dense::is_finite(root)) {
        dense::refuse_non_finite("pivot", index);
      }
      if (std::real(root) <= 0) {
        detail::fail<numerical_error>({"the matrix is not positive definite: pivot ", index,
                                       root == T(0) ? " is zero" : " is negative"});
      }
      determinant_.multiply(root);
      determinant_.multiply(root);
      ++index;
    }
  }

  [[nodiscard]] perch::device device() const { return perch::device(lower_.device()); }

  /// The lazy solution of `A x = b`.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    namespace dense = detail::dense;
    return dense::solution(lower_.at, b, dense::home_at(lower_),
                           [lower = lower_](const auto& sides, auto& place) {
                             detail::tensor x = dense::working_copy(sides, place, false);
                             dense::substitute(lower, dense::form_of<lower_tag>, x);
                             dense::substitute_adjoint(lower, dense::form_of<lower_tag>, x);
                             return x;
                           });
  }

  /// The lazy inverse of `A`.
  [[nodiscard]] auto inverse() const { return solve(identity_matrix<T>(lower_.at.rows)); }

  /// Lower triangular, with a positive diagonal.
  [[nodiscard]] matrix<T> L() const {
    return detail::dense::matrix_of<T>(lower_, {detail::dense::part::lower});
  }

  [[nodiscard]] T determinant() const { return determinant_.value(); }
  [[nodiscard]] signed_logarithm<T> log_determinant() const { return determinant_.logarithm(); }

 private:
  detail::tensor lower_;
  detail::dense::long_product<T> determinant_;
};

template <solver_matrix A, class... Device>
cholesky_factorization(const A&, Device...) -> cholesky_factorization<detail::value_of<A>>;

}  // namespace perch
