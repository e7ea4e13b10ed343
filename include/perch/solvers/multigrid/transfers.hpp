/// \file
/// The prolongation and the restriction between two levels of multigrid.
#pragma once

#include <perch/solvers/multigrid/aggregation.hpp>
#include <perch/solvers/multigrid/smoother.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch::detail::iterative {

/// The most entries that smoothed transfers may lead to. A mesh stays well within them. In a graph
/// where all nodes are near each other, the levels would fill up, and plain aggregates do as well.
struct fill_limits {
  std::size_t prolongation = SIZE_MAX;
  std::size_t product = SIZE_MAX;  ///< Of the matrix and the prolongation.
  std::size_t coarse = SIZE_MAX;
};

inline fill_limits limits_for(const multigrid_facts::level& fine, std::size_t block,
                              std::size_t coarse_block) {
  constexpr std::size_t harmless = 1 << 16;
  const std::size_t widening = block == 0 ? 1 : divide_up(coarse_block, block);
  return {harmless + 8 * std::max<std::size_t>(coarse_block, 1) * fine.rows,
          harmless + 2 * widening * fine.entries, harmless + widening * widening * fine.entries};
}

/// Whether so many unknowns are worth another level.
inline bool is_coarser(std::size_t coarse_rows, std::size_t rows) {
  return coarse_rows != 0 && coarse_rows <= rows / 10 * 9;
}

/// The tentative prolongation as it is.
template <solver_element T>
kept_matrix unsmoothed(const factor_arrays& tentative, device place) {
  const std::size_t rows = tentative.rows;
  const factor_arrays identity{rows, rows, multiples_of(1, rows + 1, place),
                               multiples_of(1, rows, place),
                               tensor_of(vector<T>(one_vector<T>(rows), place))};
  return kept_matrix(multiply<T>(identity, tentative, place));
}

/// Takes a step of Jacobi with each column of the tentative prolongation. By points, that step
/// keeps to the strong entries. By nodes it cannot, since moving weak ones preserves only
/// constants.
template <solver_element T>
kept_matrix smoothed(const level_problem& posed, const smoother& by, const coarse_space& space,
                     multigrid_method method, double threshold) {
  const kept_matrix& a = posed.a;
  const auto weight = static_cast<float>(4 / (3 * by.radius));
  factor_arrays step{a.rows(), a.rows(), a.pattern->starts, space.strong, a.new_numbers(a.nnz())};
  if (posed.has_nodes()) {
    step.columns = new_indices(a.nnz(), a.home());
    a.kernels(families::sparse_nodes)
        .for_each("weigh_blocks", a.rows(), posed.block, hub_length(a.rows(), a.nnz()), weight,
                  step.starts, a.pattern->columns, a.values, output{step.columns},
                  output{step.values});
    const kept_matrix undivided(multiply<T>(step, space.tentative, a.home()));
    return kept_matrix(multiply<T>(by.inverse_blocks.arrays(), undivided.arrays(), a.home()));
  }
  if (!step.columns.data) {
    step.columns = find_strong(a, by.inverse_diagonal, threshold, a.rows()).columns;
  }
  a.kernels(families::sparse_aggregate)
      .for_each("weigh_smoother", a.rows(), std::size_t{divides_by_sums(method, false)}, weight,
                step.starts, step.columns, a.values, by.inverse_diagonal, output{step.values});
  return kept_matrix(multiply<T>(step, space.tentative, a.home()));
}

/// The adjoint of an unsymmetric level's restriction. It reaches upstream, as the prolongation
/// reaches downstream.
template <solver_element T>
kept_matrix smoothed_by_adjoint(level_problem posed, double radius, const coarse_space& space,
                                double threshold) {
  posed.a = adjoint_of<T>(posed.a);
  smoother by = draft_smoother<T>(posed, multigrid_method::unsymmetric).smoother;
  by.radius = radius;
  return smoothed<T>(posed, by, space, multigrid_method::unsymmetric, threshold);
}

/// The finest level's candidates, for some rows: the user's or, for nodes alone, a constant for
/// each unknown of a node.
template <solver_element T>
tensor first_candidates(const multigrid_settings& settings, const range& rows, device place) {
  if (!settings.has_nodes()) {
    return no_indices();
  }
  const std::size_t block = settings.block_size;
  const std::size_t count = settings.coarse_block();
  tensor made = allocate_tensor(context_of(place), {type_of<T>, 2}, rows.size(), count);
  if (settings.near_nullspace) {
    const tensor given = part_of(*settings.near_nullspace, rows, range(0, count));
    any_array{made} = element_cast(any_array(given), type_of<T>);
  } else {
    std::vector<T> constants(rows.size() * block);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      constants[i * block + i % block] = T(1);
    }
    copy_from_host(constants.data(), made);
  }
  return made;
}

/// \param rows That the near-null vectors must have.
inline void check_nodes(const multigrid_settings& settings, std::size_t rows, element_type type) {
  require_whole_nodes(rows, settings.block_size);
  if (!settings.near_nullspace) {
    return;
  }
  if (const std::size_t given = settings.near_nullspace->at.rows; given != rows) {
    fail<shape_error>({"the near-null vectors have ", given, " rows, but the matrix has ", rows});
  }
  if (is_complex(settings.near_nullspace->type.element) && !is_complex(type)) {
    fail<error>({"a real matrix cannot have complex near-null vectors"});
  }
}

}  // namespace perch::detail::iterative
