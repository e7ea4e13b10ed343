/// \file
/// Takes a square matrix to bidiagonal form, by reflections.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/deferred_updates.hpp>

#include <cstddef>

namespace perch::detail::dense {

/// Overwrites a matrix with the vectors of its left reflectors, and its adjoint with those of its
/// right ones. With both at hand, a step on either side reads whole columns.
/// \return The band, with the conjugates of the elements above the diagonal.
inline tensor bidiagonalize(const tensor& a, const tensor& adjoint) {
  const std::size_t size = a.at.rows;
  deferred_updates updates(a);
  reflection_side left = updates.left_side(a, adjoint);
  reflection_side right = updates.right_side(a, adjoint);
  for (std::size_t j = 0; j < size; ++j) {
    updates.reflect(left, j, j);
    if (updates.is_full()) {
      updates.catch_up(a, false, j, j + 1);
      updates.catch_up(adjoint, true, j + 1, j);
      updates.pending = 0;
    }
    if (j + 1 < size) {
      updates.defer(left, j, j);
      updates.reflect(right, j, j + 1);
      updates.defer(right, j, j + 1);
    }
  }
  return updates.band;
}

}  // namespace perch::detail::dense
