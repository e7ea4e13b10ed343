/// \file
/// Takes a tall least-squares problem to a shorter one that has the same solutions.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/measures.hpp>
#include <perch/dense/operands.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perch::detail::dense {

/// Whether no square that matters overflows or underflows, in any column.
inline bool has_moderate_columns(const tensor& a) {
  const int greatest = exponent_marks(a.type.element).greatest;
  const exponents sizes = column_exponents(a);
  return std::all_of(sizes.begin(), sizes.end(), [&](int size) {
    return size == exponent_of_zero || (size >= -greatest / 8 && size <= greatest / 4);
  });
}

/// The matrix and the right sides. They are the given ones, unless the problem is tall and needs no
/// scaling.
inline std::pair<statement, statement> shortened(const statement& a, const statement& b,
                                                 device_context& device) {
  const element_type type = a[a.root()].type;
  const std::size_t cols = a[a.root()].at.cols;
  const std::size_t sides = b[b.root()].at.cols;
  if (triangles_for(device, type, a[a.root()].at, sides) == 0) {
    return {a, b};
  }
  tensor matrix = in_memory(a, device);
  tensor right = in_memory(b, device);
  if (!has_moderate_columns(matrix) || !has_moderate_columns(right)) {
    return {a, b};
  }
  while (const std::size_t triangles = triangles_for(device, type, matrix.at, sides)) {
    const tensor both = workspace(device, type, triangles * cols, cols + sides, false);
    compress_rows(both, matrix, right);
    matrix = block_of(both, all, {0, cols});
    right = block_of(both, all, {cols});
  }
  return {loaded(matrix), loaded(right)};
}

}  // namespace perch::detail::dense
