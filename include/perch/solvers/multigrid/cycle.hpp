/// \file
/// One level of the V-cycle, for vectors on one device or on several.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/multigrid/multigrid.hpp>
#include <perch/solvers/multigrid/smoother.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

namespace perch::detail::iterative {

template <class Matrix>
struct level_in_cycle {
  const Matrix& a;
  any_expression inverse_diagonal;
  const Matrix* inverse_blocks;  ///< Null for a smoother by points.
  sweep_weights weights;
  bool is_last;
};

/// Writes to `result` an approximate solution for `b`.
/// \param new_vector Gives one of the level's size.
/// \param correction Takes a residual, and gives what the coarser levels add to the solution for
/// it.
template <class Matrix, class Vector, class Result, std::invocable NewVector,
          std::invocable<const Vector&> Correction>
void cycle_through(const level_in_cycle<Matrix>& own, const multigrid_settings& settings,
                   const Vector& b, Result& result, const NewVector& new_vector,
                   const Correction& correction) {
  // A sweep reads all of `x`, so two vectors take turns.
  Vector first = new_vector();
  Vector second = new_vector();
  Vector* x = &first;
  Vector* spare = &second;
  std::optional<Vector> stored;
  const auto over_diagonal = [&](const any_expression& residual) {
    if (own.inverse_blocks == nullptr) {
      return element_prod(own.inverse_diagonal, residual);
    }
    (stored ? *stored : stored.emplace(new_vector())) = residual;
    return prod(*own.inverse_blocks, *stored);
  };
  const auto swept = [&](std::size_t sweep, std::size_t sweeps) {
    return *x + own.weights.of(sweep, sweeps) * over_diagonal(b - prod(own.a, *x));
  };

  // There are two scopes so that the device can start on the finest level, while the host is still
  // gathering the others. Those run inside the second.
  fuse([&] {
    const std::size_t before = settings.presmooth_steps * own.weights.sweeps_in_step;
    *x = (before == 0 ? 0 : own.weights.of(0, before)) * over_diagonal(b);
    for (std::size_t sweep = 1; sweep < before; ++sweep) {
      *spare = swept(sweep, before);
      std::swap(x, spare);
    }
  });
  fuse([&] {
    if (!own.is_last) {
      *spare = b - prod(own.a, *x);
      *x += correction(*spare);
    }
    const std::size_t after = settings.postsmooth_steps * own.weights.sweeps_in_step;
    for (std::size_t sweep = 0; sweep + 1 < after; ++sweep) {
      *spare = swept(sweep, after);
      std::swap(x, spare);
    }
    result = element_cast(after == 0 ? *x : swept(after - 1, after), result.type());
  });
}

}  // namespace perch::detail::iterative
