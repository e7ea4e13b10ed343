/// \file
/// The bodies of `symmetric_eigen.hpp`.
#pragma once

#include <perch/dense/cholesky_factors.hpp>
#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/real_band.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/symmetric_eigen.hpp>
#include <perch/dense/tridiagonalize.hpp>

#include <cstddef>
#include <utility>

namespace perch::detail::dense {

/// The whole Hermitian matrix that has the lower triangle of `given`, in a new workspace.
inline tensor hermitian_copy(const tensor& given, device_context& device) {
  tensor a = workspace(device, given.type.element, given.at.rows, given.at.cols, true);
  copy_part(a, given, {part::hermitian});
  return a;
}

/// The vectors are left in a workspace.
/// \param a A `hermitian_copy` of the matrix times 2^`scale`. It is overwritten.
inline decomposition diagonalize(const tensor& a, int scale, bool with_vectors) {
  device_context& device = a.device();
  const element_type type = a.type.element;
  const std::size_t size = a.at.rows;
  if (size == 0) {
    return {.values = unscaled_values({}, 0, type, device), .right = a};
  }
  scale += normalize(a);
  const real_band band(tridiagonalize(a), false);
  const divide_and_conquer solved(device, type, band.elements, false, false);
  decomposition made{.values = unscaled_values(solved.values(), scale, type, device)};
  if (with_vectors) {
    made.right = workspace_like(a, size, size, true);
    restore_vectors(made.right, solved.right, solved.order(), band.col_phases,
                    block_of(a, all, {0, size - 1}));
  }
  return made;
}

PERCH_DECL decomposition decompose_hermitian(const statement& given, bool with_vectors) {
  device_context& device = given.leftmost_device();
  const tensor stored = in_memory(given, device);
  require_square(stored.at, "an eigendecomposition");
  decomposition made = diagonalize(hermitian_copy(stored, device), 0, with_vectors);
  if (with_vectors) {
    made.right = result_from(made.right);
  }
  return made;
}

/// Overwrites the Hermitian `a` with `S a S` times a power of two, which takes it to about one.
/// \param stored The lower triangle of `a`.
/// \return The exponent of that power.
inline int scale_both_sides(const tensor& a, const tensor& stored, exponents scales) {
  rescale(a, scales, scales);
  if (scales.empty() || largest_exponent(a) != exponent_of_non_finite) {
    return normalize(a);
  }
  const int top = range_of(scales).greatest;
  for (int& each : scales) {
    each -= top;
  }
  copy_part(a, stored,
            {.taken = part::hermitian, .row_exponents = scales, .col_exponents = scales});
  return normalize(a) - 2 * top;
}

// With `S B S = L adjoint(L)`, the values are those of `inverse(L) S A S inverse(adjoint(L))`.
PERCH_DECL decomposition decompose_definite_pair(statement a, statement b, bool with_vectors) {
  const node left = value_of_statement(a);
  const node right = value_of_statement(b);
  require_square(left.at, "an eigendecomposition");
  if (left.at.rows != right.at.rows || left.at.cols != right.at.cols) {
    fail<shape_error>({"a generalized eigenproblem needs matrices of one shape, but got ",
                       left.shape(), " and ", right.shape()});
  }
  device_context& device = a.leftmost_device();
  const cholesky_factors factors(b, device);
  const tensor stored = in_memory(a, device);

  tensor reduced = hermitian_copy(stored, device);
  int scale = scale_both_sides(reduced, stored, factors.scales);
  substitute(factors.lower, form_of<lower_tag>, reduced);
  scale += normalize(reduced);
  substitute(factors.lower, {.conjugated = true}, transposed(reduced));
  reduced = hermitian_copy(reduced, device);

  decomposition made = diagonalize(reduced, scale, with_vectors);
  if (with_vectors) {
    substitute_adjoint(factors.lower, form_of<lower_tag>, made.right);
    made.right = result_from(made.right, {.row_exponents = factors.scales});
  }
  return made;
}

}  // namespace perch::detail::dense
