/// \file
/// Cholesky factorization.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/determinant.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/solution.hpp>
#include <perch/dense/triangular.hpp>
#include <perch/generators.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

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

/// `S A S = L adjoint(L)`, where the diagonal S has powers of two. It is the identity unless A
/// itself fails, or has pivots that show signs of underflow.
template <solver_element T>
class cholesky_factors {
 public:
  /// \param a Square.
  cholesky_factors(const statement& a, device_context& device) {
    std::vector<T> roots = factorize(a, device);
    if (!std::all_of(roots.begin(), roots.end(), is_positive) || least_pivot_ < marks::faint) {
      scales = scales_for(diagonal_on_host<T>(in_memory(a, device), device));
    }
    if (!scales.empty()) {
      roots = factorize(a, device);
    }
    for (std::size_t index = 0; index < roots.size(); ++index) {
      require_positive(roots[index], index);
      determinant.multiply(roots[index], -exponent_at(scales, index));
      determinant.multiply(roots[index], -exponent_at(scales, index));
    }
  }

  tensor lower{tensor_type{}};
  exponents scales;  ///< Of S.
  long_product<T> determinant;

  /// A solution in a new workspace on `device`.
  [[nodiscard]] tensor solved(const statement& b, device_context& device) const {
    const auto run = [&](const statement& sides) {
      tensor x = working_copy(sides, device, false);
      rescale(x, scales, {});
      substitute(lower, form_of<lower_tag>, x);
      substitute_adjoint(lower, form_of<lower_tag>, x);
      return x;
    };
    return substitution<T>{run, least_pivot_, scales}.solve(b, device);
  }

 private:
  using marks = exponent_marks<T>;

  /// \return The diagonal of L.
  std::vector<T> factorize(const statement& a, device_context& device) {
    lower = tensor(lower.type);  // Makes room for the next.
    lower = working_copy(a, device, true);
    rescale(lower, scales, scales);
    factorize_cholesky(transposed(lower));
    std::vector<T> roots = diagonal_on_host<T>(lower, device);
    least_pivot_ = 2 * range_of(exponents_of(roots)).least;
    return roots;
  }

  /// Takes the elements of the diagonal that are small, or close to overflow, to about one.
  static exponents scales_for(const std::vector<T>& diagonal) {
    exponents made;
    for (const T value : diagonal) {
      const int size = exponent_of(std::real(value));
      const bool is_extreme = size < -marks::digits || size > marks::levels.front();
      made.push_back(is_extreme && is_positive(std::real(value)) ? -size / 2 : 0);
    }
    return unless_trivial(made);
  }

  static bool is_positive(T value) {
    return is_finite(value) && !is_zero(value) && !unpacked(std::real(value)).negative;
  }

  static void require_positive(T root, std::size_t index) {
    if (!is_finite(root)) {
      refuse_non_finite("pivot", index);
    }
    if (!is_positive(root)) {
      fail<numerical_error>({"the matrix is not positive definite: pivot ", index,
                             is_zero(root) ? " is zero" : " is negative"});
    }
  }

  int least_pivot_ = 0;  ///< Its exponent.
};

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
  cholesky_factorization(const A& a, perch::device place) {
    detail::dense::require_square(detail::shape_of(a), "a Cholesky factorization");
    factors_ = std::make_shared<const detail::dense::cholesky_factors<T>>(detail::lowered(a),
                                                                          context_of(place));
  }

  [[nodiscard]] perch::device device() const { return perch::device(factors_->lower.device()); }

  /// The lazy solution of `A x = b`.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    return detail::dense::solution(
        factors_->lower.at, b, detail::dense::home_at(factors_->lower),
        [kept = factors_](const auto& sides, auto& place) { return kept->solved(sides, place); });
  }

  /// The lazy inverse of `A`.
  [[nodiscard]] auto inverse() const { return solve(identity_matrix<T>(factors_->lower.at.rows)); }

  /// Lower triangular, with a positive diagonal.
  [[nodiscard]] matrix<T> L() const {
    namespace dense = detail::dense;
    return dense::matrix_of<T>(
        factors_->lower,
        {.taken = dense::part::lower, .row_exponents = dense::negated(factors_->scales)});
  }

  [[nodiscard]] T determinant() const { return factors_->determinant.value(); }
  [[nodiscard]] signed_logarithm<T> log_determinant() const {
    return factors_->determinant.logarithm();
  }

 private:
  std::shared_ptr<const detail::dense::cholesky_factors<T>> factors_;
};

template <solver_matrix A, class... Device>
cholesky_factorization(const A&, Device...) -> cholesky_factorization<detail::value_of<A>>;

}  // namespace perch
