/// \file
/// The singular value decomposition, and least squares with a matrix of any rank.
#pragma once

#include <perch/dense/condense.hpp>
#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/qr.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch {

/// `A = U diag(values) adjoint(V)`, with as many values as the shorter side of `A`.
template <solver_element T>
struct singular_value_decomposition {
  matrix<T> U;                        ///< Orthonormal columns.
  vector<detail::real_of<T>> values;  ///< In falling order, and not negative.
  matrix<T> V;                        ///< Orthonormal columns.
};

namespace detail::dense {

/// A tall matrix is first reduced to the R of its QR factorization.
/// \param a Column-major, neither wide nor empty. It is overwritten.
template <solver_element T>
singular_value_decomposition<T> decompose_tall(const tensor& a, bool with_vectors) {
  const std::size_t size = a.at.cols;
  const real_of<T> scale = normalize<T>(a);
  std::optional<householder> reduced;
  const tensor square = a.at.rows > size ? reduced.emplace(a).r(a.device()) : a;
  const tensor mirrored = working_copy(adjoint(viewed_as<T>(square)), a.device(), true);
  const real_band<T> band(bidiagonalize(square, mirrored), true);
  const divide_and_conquer<real_of<T>> solved(a.device(), band.elements, true, with_vectors);
  if (!with_vectors) {
    return {{}, solved.values(scale), {}};
  }

  const std::vector<std::uint32_t> order = solved.order();
  const tensor u = workspace_like(a, a.at.rows, size, true);
  const tensor top = block_of(u, {0, size});
  restore_vectors(top, solved.right, order, band.col_phases,
                  block_of(mirrored, all, {0, size - 1}));
  matrix<T> v = matrix_of<T>(top);
  restore_vectors(top, solved.left, order, band.row_phases, square);
  if (reduced) {
    set_zero(block_of(u, {size}));
    reduced->q.apply(u);
  }
  return {matrix_of<T>(u), solved.values(scale), std::move(v)};
}

template <solver_matrix A, class T = value_of<A>>
singular_value_decomposition<T> decompose(const A& a, device place, bool with_vectors) {
  const window shape = shape_of(a);
  if (shape.empty()) {
    return {matrix<T>(shape.rows, 0, place), vector<real_of<T>>(0, place),
            matrix<T>(shape.cols, 0, place)};
  }
  if (shape.rows >= shape.cols) {
    return decompose_tall<T>(working_copy(a, context_of(place), true), with_vectors);
  }
  auto mirrored =
      decompose_tall<T>(working_copy(adjoint(a), context_of(place), true), with_vectors);
  mirrored.U.swap(mirrored.V);
  return mirrored;
}

}  // namespace detail::dense

inline namespace linalg {

/// The thin decomposition, on the matrix's device.
/// \throws numerical_error if the matrix is not finite.
template <solver_matrix A>
[[nodiscard]] singular_value_decomposition<detail::value_of<A>> svd(const A& a) {
  return detail::dense::decompose(a, detail::home_of(a), true);
}

/// The `values` of `svd` alone.
template <solver_matrix A>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> singular_values(const A& a) {
  return detail::dense::decompose(a, detail::home_of(a), false).values;
}

/// The lazy shortest `x` for which `a x` is nearest to `b`, for a matrix of any shape and rank.
/// Singular values up to `cutoff` times the largest count as zero.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto least_squares(const A& a, const B& b, double cutoff) {
  namespace dense = detail::dense;
  using T = detail::value_of<A>;
  if (std::isnan(cutoff) || cutoff < 0) {
    detail::fail<error>({"the cutoff of least_squares must be zero or positive"});
  }
  return dense::solution(
      detail::shape_of(a), b, dense::home_with(a),
      [kept = detail::shared_operand(a), cutoff](const auto& sides, detail::device_context& place) {
        const auto [u, values, v] = dense::decompose(kept, device(place), true);
        const auto sizes = detail::downloaded<detail::real_of<T>>(tensor_of(values));
        std::vector<T> inverses;
        inverses.reserve(sizes.size());
        for (const auto size : sizes) {
          inverses.emplace_back(size > cutoff * sizes.front() ? 1 / size : 0);
        }
        const detail::tensor row_scales = detail::uploaded(inverses, place);
        const detail::tensor given = dense::in_memory(sides, place);
        const detail::tensor along =
            dense::workspace_like(row_scales, sizes.size(), given.at.cols, false);
        detail::tensor x = dense::workspace_like(row_scales, v.size1(), given.at.cols, false);
        dense::assign_product(along, dense::adjoint_of(tensor_of(u)), given);
        dense::copy_part(along, along, {.row_scales = &row_scales});
        dense::assign_product(x, tensor_of(v), along);
        return x;
      });
}

}  // namespace linalg
}  // namespace perch
