/// \file
/// Solves a tall least-squares problem by way of a shorter one that has the same solutions.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/measures.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/qr_factors.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace perch::detail::dense {

/// Replaces `a` by a copy whose columns are about one, if otherwise a square that matters could
/// overflow or underflow.
/// \return The exponents of the factors, or nothing if an element is not finite.
inline std::optional<exponents> make_moderate(tensor& a, device_context& device) {
  const int greatest = exponent_marks(a.type.element).greatest;
  exponents scales = column_exponents(a);
  if (range_of(scales).greatest == exponent_of_non_finite) {
    return std::nullopt;
  }
  for (int& size : scales) {
    const bool is_moderate =
        size == exponent_of_zero || (size >= -greatest / 8 && size <= greatest / 8);
    size = is_moderate ? 0 : -size;
  }
  scales = unless_trivial(std::move(scales));
  if (!scales.empty()) {
    a = working_copy(loaded(a), device, false);
    rescale(a, {}, scales);
  }
  return scales;
}

/// The least-squares solution, if the problem is tall and finite.
inline std::optional<tensor> tall_solution(const statement& a, const statement& b,
                                           device_context& device) {
  const element_type type = a[a.root()].type;
  const std::size_t cols = a[a.root()].at.cols;
  const std::size_t sides = b[b.root()].at.cols;
  if (triangles_for(device, type, a[a.root()].at, sides) == 0) {
    return std::nullopt;
  }
  tensor matrix = in_memory(a, device);
  tensor right = in_memory(b, device);
  const std::optional<exponents> scales = make_moderate(matrix, device);
  const std::optional<exponents> side_scales = make_moderate(right, device);
  if (!scales || !side_scales) {
    return std::nullopt;
  }
  while (const std::size_t triangles = triangles_for(device, type, matrix.at, sides)) {
    const tensor both = workspace(device, type, triangles * cols, cols + sides, false);
    compress_rows(both, matrix, right);
    matrix = block_of(both, all, {0, cols});
    right = block_of(both, all, {cols});
  }
  tensor x = qr_factors(working_copy(loaded(matrix), device, true)).nearest(loaded(right), device);
  if (!scales->empty() || !side_scales->empty()) {
    rescale(x, *scales, negated(*side_scales));
    require_finite_solution(x);
  }
  return x;
}

}  // namespace perch::detail::dense
