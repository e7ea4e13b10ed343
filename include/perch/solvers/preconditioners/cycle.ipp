/// \file
/// The V-cycle of algebraic multigrid.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/preconditioners/levels.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <cstddef>
#include <utility>

namespace perch::detail::iterative {

/// Writes to `result` an approximate solution for `b`, from level `depth` down.
inline void descend(const multigrid& grids, std::size_t depth, const any_array& b,
                    const any_array& result) {
  const level& own = grids.levels[depth];
  if (own.inverse.pattern) {
    result = prod(own.inverse, b);
    return;
  }
  const auto new_vector_of = [&, &place = result.elements().device()](std::size_t size) {
    return new_vector(b.type(), size, place);
  };
  // A step of smoothing reads all of `x`, so two vectors take turns.
  const any_array first = new_vector_of(own.size());
  const any_array second = new_vector_of(own.size());
  const any_array* x = &first;
  const any_array* spare = &second;
  const any_array inverse_diagonal(own.inverse_diagonal);
  const auto smoothed = [&](std::size_t step, std::size_t steps) {
    return *x + own.weight(step, steps) * element_prod(inverse_diagonal, b - prod(own.a, *x));
  };

  // There are two scopes so that the device can start on the finest level, while the host is still
  // gathering the others. Those run inside the second.
  fuse([&] {
    const std::size_t before = grids.settings.presmooth_steps;
    *x = (before == 0 ? 0 : own.weight(0, before)) * element_prod(inverse_diagonal, b);
    for (std::size_t step = 1; step < before; ++step) {
      *spare = smoothed(step, before);
      std::swap(x, spare);
    }
  });
  fuse([&] {
    if (depth + 1 < grids.levels.size()) {
      const any_array coarse_b = new_vector_of(grids.levels[depth + 1].size());
      const any_array coarse_x = new_vector_of(grids.levels[depth + 1].size());
      *spare = b - prod(own.a, *x);
      coarse_b = prod(own.restriction, *spare);
      descend(grids, depth + 1, coarse_b, coarse_x);
      *x += prod(own.prolongation, coarse_x);
    }
    const std::size_t after = grids.settings.postsmooth_steps;
    for (std::size_t step = 0; step + 1 < after; ++step) {
      *spare = smoothed(step, after);
      std::swap(x, spare);
    }
    result = after == 0 ? *x : smoothed(after - 1, after);
  });
}

PERCH_DECL std::size_t count_levels(const multigrid& grids) { return grids.levels.size(); }

PERCH_DECL std::size_t rows_of_level(const multigrid& grids, std::size_t depth) {
  return grids.levels[depth].size();
}

PERCH_DECL void run_cycle(const multigrid& grids, const tensor& b, const tensor& x) {
  const any_array given(b);
  descend(grids, 0,
          grids.shift == 0 ? given : evaluated(times_power_of_two(given, grids.shift), &x.device()),
          any_array(x));
}

}  // namespace perch::detail::iterative
