/// \file
/// Takes a square matrix to bidiagonal form, by reflections.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/deferred_updates.hpp>
#include <perch/dense/operands.hpp>

#include <cstddef>

namespace perch::detail::dense {

/// Goes on with column `first`, when no update is pending.
inline void bidiagonalize_from(const tensor& a, const tensor& adjoint, std::size_t first,
                               const tensor& band) {
  const tensor scratch = workspace_like(a, a.at.rows - first, 6, true);
  set_zero(scratch);
  copy_part(block_of(scratch, all, {3, 4}), block_of(a, {first}, {first, first + 1}));
  copy_part(block_of(scratch, {1}, {4, 5}), block_of(adjoint, {first + 1}, {first, first + 1}));
  bidiagonalize_rest(a, adjoint, first, band, scratch, zeros_like(a, 1));
}

/// Overwrites a matrix with the vectors of its left reflectors, and fills `adjoint` with those of
/// its right ones. While that holds the matrix's adjoint, a step on either side reads whole
/// columns.
/// \return The band, with the conjugates of the elements above the diagonal.
inline tensor bidiagonalize(const tensor& a, const tensor& adjoint) {
  const std::size_t size = a.at.rows;
  if (is_small_to_bidiagonalize(a)) {
    tensor band = allocate_tensor(a.device(), a.type, 2 * size, 1);
    bidiagonalize_whole(a, adjoint, band);
    return band;
  }
  copy_into(adjoint, adjoint_statement(loaded(a)));
  deferred_updates updates(a);
  reflection_side left = updates.left_side(a, adjoint);
  reflection_side right = updates.right_side(a, adjoint);
  for (std::size_t j = 0; j < size; ++j) {
    if (updates.is_full()) {
      updates.catch_up(a, false, j, j + 1);
      updates.catch_up(adjoint, true, j + 1, j);
      updates.pending = 0;
    }
    if (updates.pending == 0 && size - j <= most_rest_rows(a, true)) {
      bidiagonalize_from(a, adjoint, j, updates.band);
      break;
    }
    updates.reflect(left, j, j);
    if (j + 1 < size) {
      updates.defer(left, j, j);
      updates.reflect(right, j, j + 1);
      updates.defer(right, j, j + 1);
    }
  }
  return updates.band;
}

}  // namespace perch::detail::dense
