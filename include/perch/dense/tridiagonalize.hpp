/// \file
/// Takes a Hermitian matrix to tridiagonal form, by reflections.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/deferred_updates.hpp>

#include <cstddef>

namespace perch::detail::dense {

/// Goes on from the reflection of column `last`, when no earlier update is pending.
inline void tridiagonalize_after(const tensor& a, std::size_t last,
                                 const deferred_updates& updates) {
  const span rest{last + 1};
  const tensor scratch = workspace_like(a, a.at.rows - last, 4, true);
  copy_part(block_of(scratch, {0, 1}, {0, 1}), updates.weight);
  assign_product(block_of(scratch, {1}, {0, 1}), block_of(a, rest, rest),
                 block_of(a, rest, {last, last + 1}));
  copy_part(block_of(scratch, {1}, {1, 2}), block_of(a, rest, {last + 1, last + 2}));
  tridiagonalize_rest(a, last, updates.band, scratch, zeros_like(a, 1));
}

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
    if (updates.pending == 0 && j + 1 < size && size - j <= most_rest_rows(a, false)) {
      tridiagonalize_after(a, j, updates);
      break;
    }
    if (j + 1 < size) {
      updates.defer(side, j, j + 1);
      ++updates.pending;  // The next reflection fills in the other side's.
    }
  }
  return updates.band;
}

}  // namespace perch::detail::dense
