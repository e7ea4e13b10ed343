/// \file
/// Takes a Hermitian matrix to tridiagonal form, by reflections.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/deferred_updates.hpp>

#include <cstddef>

namespace perch::detail::dense {

/// Overwrites a Hermitian matrix, which has both its triangles, with the vectors of its reflectors.
/// \return The band, with the elements below the diagonal.
inline tensor tridiagonalize(const tensor& a) {
  const std::size_t size = a.at.rows;
  if (is_small_to_tridiagonalize(a)) {
    tensor band = allocate_tensor(a.device(), a.type, 2 * size, 1);
    tridiagonalize_whole(a, band, workspace_like(a, size, 2, true));
    return band;
  }
  deferred_updates updates(a);
  reflection_side side = updates.left_side(a, a);
  for (std::size_t j = 0; j < size; ++j) {
    updates.reflect(side, j, j + 1);
    if (updates.is_full()) {
      updates.catch_up(a, false, j + 1, j + 1);
      updates.pending = 0;
    }
    if (j + 1 < size) {
      updates.defer(side, j, j + 1);
      ++updates.pending;  // The next reflection fills in the other side's.
    }
  }
  return updates.band;
}

}  // namespace perch::detail::dense
