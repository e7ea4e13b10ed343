/// \file
/// What the set-up of algebraic multigrid passes from level to level, and leaves for its cycle.
#pragma once

#include <perch/solvers/multigrid/multigrid.hpp>
#include <perch/solvers/multigrid/smoother.hpp>
#include <perch/solvers/preconditioners/kept_matrix.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace perch::detail::iterative {

/// What a refresh need not find again, if the matrix has kept its pattern. The columns of A P would
/// take too much memory. Either plan is null if it has to be made again.
struct galerkin_plan {
  std::shared_ptr<const product_plan> half = {};  ///< The outline of A P.
  std::shared_ptr<const product_plan> coarse = {};
};

struct level {
  kept_matrix a;
  kept_matrix inverse = {};  ///< Of the last level, if it is small enough.
  kept_matrix prolongation = {};
  kept_matrix restriction = {};
  iterative::smoother smoother = {};
  galerkin_plan plan = {};
};

struct multigrid {
  multigrid_settings settings;
  multigrid_method method = multigrid_method::hermitian;
  int shift = 0;  ///< The finest matrix has been multiplied by two to this power.
  std::vector<level> levels = {};
};

/// Adds the level of `top`, and those below it.
/// \param depth The levels above it, in another hierarchy.
template <solver_element T>
void add_levels(multigrid& grids, level_problem top, std::size_t depth);

/// Writes to `result` an approximate solution for `b`, from level `depth` down.
PERCH_DECL void descend(const multigrid& grids, std::size_t depth, const any_array& b,
                        const any_array& result);

}  // namespace perch::detail::iterative
