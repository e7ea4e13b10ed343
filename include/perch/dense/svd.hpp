/// \file
/// The singular value decomposition, and least squares with a matrix of any rank.
#pragma once

#include <perch/dense/condense.hpp>
#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/qr.hpp>
#include <perch/dense/solution.hpp>

#include <algorithm>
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

/// The decomposition of a matrix times 2^`scale`, whose values are in range whatever the matrix's.
template <solver_element T>
struct scaled_svd {
  matrix<T> u;
  std::vector<double> values;
  int scale = 0;
  matrix<T> v;

  [[nodiscard]] singular_value_decomposition<T> unscaled(device place) && {
    return {std::move(u), unscaled_values<real_of<T>>(values, scale, context_of(place)),
            std::move(v)};
  }

  /// The shortest `x` for which `A x` is nearest to `b`, in a new workspace on `device`.
  /// \param cutoff From 0 to 1.
  [[nodiscard]] tensor nearest(const statement& b, double cutoff, device_context& device) const {
    // A value's inverse might overflow, so its fraction and its exponent are inverted apart.
    std::vector<T> fractions(values.size());
    exponents powers(values.size());
    for (std::size_t i = 0; i < values.size() && values[i] > cutoff * values.front(); ++i) {
      powers[i] = -exponent_of(values[i]);
      fractions[i] = static_cast<real_of<T>>(1 / shifted<double>(values[i], powers[i]));
    }
    const tensor row_scales = uploaded(fractions, device);
    const auto run = [&](const statement& given) {
      const tensor sides = in_memory(given, device);
      const tensor along = workspace_like(row_scales, values.size(), sides.at.cols, false);
      tensor x = workspace_like(row_scales, v.size1(), sides.at.cols, false);
      assign_product(along, adjoint_of(tensor_of(u)), sides);
      copy_part(along, along, {.row_scales = &row_scales, .row_exponents = powers});
      assign_product(x, tensor_of(v), along);
      return x;
    };
    return substitution<T>{run, -range_of(powers).greatest, exponents(v.size1(), scale)}.solve(
        b, device);
  }
};

/// A tall matrix is first reduced to the R of its QR factorization.
/// \param a Column-major, neither wide nor empty. It is overwritten.
template <solver_element T>
scaled_svd<T> decompose_tall(const tensor& a, bool with_vectors) {
  const std::size_t size = a.at.cols;
  const int scale = normalize<T>(a);
  std::optional<householder> reduced;
  const tensor square = a.at.rows > size ? reduced.emplace(a).r(a.device()) : a;
  const tensor mirrored = working_copy(adjoint(viewed_as<T>(square)), a.device(), true);
  const real_band<T> band(bidiagonalize(square, mirrored), true);
  const divide_and_conquer<real_of<T>> solved(a.device(), band.elements, true, with_vectors);
  if (!with_vectors) {
    return {{}, solved.values(), scale, {}};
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
  return {matrix_of<T>(u), solved.values(), scale, std::move(v)};
}

template <solver_matrix A, class T = value_of<A>>
scaled_svd<T> decompose(const A& a, device place, bool with_vectors) {
  const window shape = shape_of(a);
  if (shape.empty()) {
    return {matrix<T>(shape.rows, 0, place), {}, 0, matrix<T>(shape.cols, 0, place)};
  }
  if (shape.rows >= shape.cols) {
    return decompose_tall<T>(working_copy(a, context_of(place), true), with_vectors);
  }
  auto mirrored =
      decompose_tall<T>(working_copy(adjoint(a), context_of(place), true), with_vectors);
  mirrored.u.swap(mirrored.v);
  return mirrored;
}

}  // namespace detail::dense

inline namespace linalg {

/// The thin decomposition, on the matrix's device.
/// \throws numerical_error if the matrix is not finite.
template <solver_matrix A>
[[nodiscard]] singular_value_decomposition<detail::value_of<A>> svd(const A& a) {
  const device home = detail::home_of(a);
  return detail::dense::decompose(a, home, true).unscaled(home);
}

/// The `values` of `svd` alone.
template <solver_matrix A>
[[nodiscard]] vector<detail::real_of<detail::value_of<A>>> singular_values(const A& a) {
  const device home = detail::home_of(a);
  return detail::dense::decompose(a, home, false).unscaled(home).values;
}

/// The lazy shortest `x` for which `a x` is nearest to `b`, for a matrix of any shape and rank.
/// Singular values up to `cutoff` times the largest count as zero.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto least_squares(const A& a, const B& b, double cutoff) {
  namespace dense = detail::dense;
  if (detail::is_nan(cutoff) || (dense::unpacked(cutoff).negative && !dense::is_zero(cutoff))) {
    detail::fail<error>({"the cutoff of least_squares must be zero or positive"});
  }
  const double share = dense::exponent_of(cutoff) > 0 ? 1 : cutoff;
  return dense::solution(
      detail::shape_of(a), b, dense::home_with(a),
      [kept = detail::shared_operand(a), share](const auto& sides, auto& place) {
        return dense::decompose(kept, device(place), true).nearest(sides, share, place);
      });
}

}  // namespace linalg
}  // namespace perch
