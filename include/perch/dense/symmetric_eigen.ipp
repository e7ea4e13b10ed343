/// \file
/// The bodies of `symmetric_eigen.hpp`.
#pragma once

#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/real_band.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/symmetric_eigen.hpp>
#include <perch/dense/tridiagonalize.hpp>

#include <cstddef>

namespace perch::detail::dense {

PERCH_DECL decomposition decompose_hermitian(const statement& given, device_context& device,
                                             bool with_vectors) {
  const tensor stored = in_memory(given, device);
  const element_type type = stored.type.element;
  const std::size_t size = require_square(stored.at, "an eigendecomposition");
  const tensor a = workspace(device, type, size, size, true);
  if (size == 0) {
    return {.values = unscaled_values({}, 0, type, device), .right = result_from(a)};
  }
  copy_part(a, stored, {part::hermitian});
  const int scale = normalize(a);
  const real_band band(tridiagonalize(a), false);
  const divide_and_conquer solved(device, type, band.elements, false, false);
  decomposition made{.values = unscaled_values(solved.values(), scale, type, device)};
  if (with_vectors) {
    const tensor vectors = workspace_like(a, size, size, true);
    restore_vectors(vectors, solved.right, solved.order(), band.col_phases,
                    block_of(a, all, {0, size - 1}));
    made.right = result_from(vectors);
  }
  return made;
}

}  // namespace perch::detail::dense
