/// \file
/// The levels of algebraic multigrid, and its V-cycle.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/solvers/untyped/values.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <memory>

namespace perch::detail::iterative {

struct multigrid_settings {
  double threshold = 0.1;
  std::size_t presmooth_steps = 2;
  std::size_t postsmooth_steps = 2;
  std::size_t coarse_levels = 0;
  std::size_t cutoff = 128;
};

struct multigrid;

/// Builds the levels on the device of `a`, from a copy of its entries.
template <solver_element T>
std::shared_ptr<const multigrid> build_multigrid(const any_sparse& a,
                                                 const multigrid_settings& settings);

PERCH_DECL std::size_t count_levels(const multigrid& grids);
PERCH_DECL std::size_t rows_of_level(const multigrid& grids, std::size_t depth);

/// Writes an approximate solution for `b` to `x`, on the device of `x`. The two may overlap. Its
/// other vectors come from the device's pool, so threads can share the levels.
PERCH_DECL void run_cycle(const multigrid& grids, const tensor& b, const tensor& x);

}  // namespace perch::detail::iterative
