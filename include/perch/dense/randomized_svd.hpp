/// \file
/// The largest singular values and their vectors, from products with random vectors.
#pragma once

#include <perch/dense/qr.hpp>
#include <perch/dense/svd.hpp>
#include <perch/dense/typed.hpp>
#include <perch/generators.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace perch {

struct randomized_svd_options {
  /// How many vectors are carried along beyond those that are wanted.
  std::size_t oversampling = 10;

  /// Each takes two more products, and improves the result where the values fall slowly.
  std::size_t power_iterations = 4;

  std::uint64_t seed = 0;
};

namespace detail::dense {

/// A dense or sparse matrix, of which only products are needed.
template <class A>
concept multiplies_blocks =
    solver_element<value_of<A>> && requires(const A& a, const matrix<value_of<A>>& block) {
      { a.size1() } -> std::convertible_to<std::size_t>;
      { prod(a, block) } -> matrix_operand;
      { prod(adjoint(a), block) } -> matrix_operand;
    };

/// Orthonormal columns with the span of those of `block`.
template <solver_matrix Block>
matrix<value_of<Block>> orthonormalized(const Block& block) {
  return qr_factorization(block).Q();
}

/// Halko, Martinsson and Tropp's subspace iteration.
template <class A, class T = value_of<A>>
singular_value_decomposition<T> largest_singular_triples(const A& a, std::size_t count,
                                                         const randomized_svd_options& options) {
  const std::size_t shorter = std::min(a.size1(), a.size2());
  if (count > shorter) {
    fail<shape_error>(
        {describe_shape(2, a.size1(), a.size2()), " does not have ", count, " singular values"});
  }
  const std::size_t width = count + std::min(options.oversampling, shorter - count);

  // Columns of about unit length give products no larger than the singular values.
  const double unit = 1 / std::sqrt(static_cast<double>(a.size2() + 1));
  const auto probes =
      element_cast<T>(unit * random_normal<real_of<T>>(a.size2(), width, options.seed));
  const auto a_adjoint = adjoint(a);
  matrix<T> basis = orthonormalized(prod(a, probes));
  for (std::size_t round = 0; round < options.power_iterations; ++round) {
    basis = orthonormalized(prod(a, orthonormalized(prod(a_adjoint, basis))));
  }

  const singular_value_decomposition<T> mirrored = svd(prod(a_adjoint, basis));
  const range wanted(0, count);
  return {prod(basis, project(mirrored.V, range(0, width), wanted)),
          project(mirrored.values, wanted), project(mirrored.U, range(0, a.size2()), wanted)};
}

}  // namespace detail::dense

inline namespace linalg {

/// Approximates the `count` largest singular values of a dense or sparse matrix, and their vectors,
/// on its device. If its rank is at most `count` plus the oversampling, they are exact to rounding.
/// \throws numerical_error if the matrix is not finite.
template <detail::dense::multiplies_blocks A>
[[nodiscard]] singular_value_decomposition<detail::value_of<A>> randomized_svd(
    const A& a, std::size_t count, const randomized_svd_options& options = {}) {
  if constexpr (matrix_operand<A> && !stored_operand<A>) {
    return randomized_svd(matrix<detail::value_of<A>>(a), count,
                          options);  // Evaluates it only once.
  } else {
    return detail::dense::largest_singular_triples(a, count, options);
  }
}

}  // namespace linalg
}  // namespace perch
