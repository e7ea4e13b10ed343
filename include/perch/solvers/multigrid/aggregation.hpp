/// \file
/// Groups the nodes of a level into aggregates, each of which is a node of the next.
#pragma once

#include <perch/solvers/multigrid/smoother.hpp>
#include <perch/solvers/preconditioners/host_matrices.hpp>
#include <perch/solvers/preconditioners/kept_matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

struct strong_entries {
  tensor columns;  ///< With `UINT32_MAX` for each weak entry.
  tensor states;   ///< Of each node, before the search for roots.
};

/// \param inverse_diagonal Gives the entries their scale and sign. With none, their sizes count.
/// \param owned The leading rows and columns that are looked at.
inline strong_entries find_strong(const kept_matrix& a, const tensor& inverse_diagonal,
                                  double threshold, std::size_t owned) {
  strong_entries found{new_indices(a.nnz(), a.home()), new_indices(owned, a.home())};
  a.kernels(families::sparse_aggregate)
      .for_each("find_strong", owned, owned, hub_length(a.rows(), a.nnz()),
                static_cast<float>(threshold), a.pattern->starts, a.pattern->columns, a.values,
                inverse_diagonal, output{found.columns}, output{found.states});
  return found;
}

/// A matrix with a one in each row, in the column of its aggregate. A node that is left to the
/// smoother gets the column `UINT32_MAX`.
inline factor_arrays grow_aggregates(const kept_matrix& graph, const strong_entries& strong) {
  constexpr std::size_t most_rows = std::size_t{1} << 30;
  const std::size_t rows = strong.states.at.rows;
  if (rows > most_rows) {
    fail<shape_error>({"AMG takes at most ", most_rows, " rows, not ", rows});
  }
  const sparse_kernels kernels = graph.kernels(families::sparse_aggregate);
  const device place = graph.home();
  const tensor& starts = graph.pattern->starts;
  const auto& [columns, states] = strong;
  const tensor nearby = new_indices(rows, place);
  const tensor roots = new_indices(rows, place);
  const tensor unfinished = uploaded(std::vector<std::uint32_t>(1), place);
  for (std::size_t round = 1; read_element<std::uint32_t>(unfinished) == round - 1; ++round) {
    kernels.for_each("spread_states", rows, starts, columns, states, output{nearby});
    kernels.for_each("decide_states", rows, round, starts, columns, nearby, output{states},
                     output{roots}, output{unfinished});
  }
  const tensor roots_before = sums_before(roots);
  const auto last_of = [&](const tensor& indices) -> std::size_t {
    return read_element<std::uint32_t>(element_of(indices, rows - 1, 0));
  };
  const tensor joined = new_indices(rows, place);
  factor_arrays made{rows, last_of(roots_before) + last_of(roots), new_indices(rows + 1, place),
                     new_indices(rows, place), graph.new_numbers(rows)};
  kernels.for_each("join_roots", rows, starts, columns, states, roots_before, output{joined});
  kernels.for_each("join_neighbours", rows, starts, columns, joined, output{made.starts},
                   output{made.columns}, output{made.values});
  return made;
}

/// A matrix with a row for each node, and the squared norm of each block of `a`.
template <solver_element T>
kept_matrix node_graph(const kept_matrix& a, std::size_t block, const tensor& inverse_diagonal) {
  const device place = a.home();
  const std::size_t nodes = a.rows() / block;
  const factor_arrays squares{nodes, a.rows(), new_indices(nodes + 1, place), a.pattern->columns,
                              a.new_numbers(a.nnz())};
  const factor_arrays sums{a.rows(), nodes, new_indices(a.rows() + 1, place),
                           new_indices(a.rows(), place), a.new_numbers(a.rows())};
  a.kernels(families::sparse_nodes)
      .for_each("measure_blocks", a.rows(), block, a.pattern->starts, a.pattern->columns, a.values,
                inverse_diagonal, output{squares.starts}, output{squares.values},
                output{sums.starts}, output{sums.columns}, output{sums.values});
  return kept_matrix(multiply<T>(squares, sums, place));
}

/// The unknowns of the next level, before they are smoothed.
struct coarse_space {
  factor_arrays tentative;           ///< A column for each. A row may have none.
  std::size_t block = 0;             ///< Of the next level.
  tensor candidates = no_indices();  ///< Of the next level.
  tensor strong = no_indices();  ///< The level's strong columns, if these were found on the way.
};

/// Gives each aggregate an orthonormal basis of the candidates on it.
inline coarse_space fit_candidates(const level_problem& posed, const factor_arrays& aggregates) {
  const kept_matrix& a = posed.a;
  const std::size_t rows = aggregates.rows * posed.block;
  const std::size_t count = posed.candidates.at.cols;
  check_fits<std::uint32_t>(rows * count, "entries");
  coarse_space made{
      {rows, aggregates.cols * count, new_indices(rows + 1, a.home()),
       new_indices(rows * count, a.home()), a.new_numbers(rows * count)},
      count,
      allocate_tensor(a.values.device(), {a.type(), 2}, aggregates.cols * count, count)};
  const sparse_kernels kernels = a.kernels(families::sparse_nodes);
  kernels.for_each("lay_candidates", rows, posed.block, count, aggregates.columns, posed.candidates,
                   output{made.tentative.starts}, output{made.tentative.columns},
                   output{made.tentative.values});
  const grouped_indices members = group_by_key(aggregates.columns, aggregates.cols + 1, a.home());
  kernels.run("fit_candidates", grid_for(aggregates.cols, kernels.can(), 16), aggregates.cols,
              posed.block, count, members.starts, members.order, output{made.tentative.values},
              output{made.candidates});
  return made;
}

/// The plan of the sum would stay with the left term's pattern, so that term is the temporary.
template <solver_element T>
kept_matrix plus_adjoint(const kept_matrix& a) {
  const kept_matrix turned = adjoint_of<T>(a);
  return {turned.as<T>() + a.as<T>(), a.home()};
}

/// \param owned The leading rows that are aggregated.
template <solver_element T>
coarse_space coarse_space_of(const level_problem& posed, const smoother& by,
                             multigrid_method method, double threshold, std::size_t owned) {
  const bool is_hermitian = method == multigrid_method::hermitian;
  const kept_matrix both_ways = is_hermitian ? posed.a : plus_adjoint<T>(posed.a);
  if (posed.has_nodes()) {
    const kept_matrix graph = node_graph<T>(both_ways, posed.block, by.inverse_diagonal);
    const strong_entries strong =
        find_strong(graph, no_indices(), threshold * threshold, owned / posed.block);
    return fit_candidates(posed, grow_aggregates(graph, strong));
  }
  const strong_entries strong = find_strong(both_ways, by.inverse_diagonal, threshold, owned);
  return {.tentative = grow_aggregates(both_ways, strong),
          .strong = is_hermitian && owned == posed.a.rows() ? strong.columns : no_indices()};
}

}  // namespace perch::detail::iterative
