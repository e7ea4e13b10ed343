/// \file
/// Smoothed aggregation: the prolongation from a coarser level, built on the device.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/generators.hpp>
#include <perch/sparse/device_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/multiply.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch::detail {

/// The aggregate of each node, or `UINT32_MAX` for one that is left to the smoother.
struct aggregates {
  tensor of_node;
  std::size_t count;
};

template <std::same_as<std::uint32_t> Index = std::uint32_t>
aggregates aggregate(const sparse_kernels& kernels, const tensor& starts, const tensor& strong,
                     const tensor& states) {
  const device place(states.device());
  const std::size_t rows = states.at.rows;
  const tensor nearby = new_indices(rows, place);
  const tensor roots = new_indices(rows, place);
  const tensor unfinished = uploaded(std::vector<Index>{0}, place);
  for (std::size_t round = 1; read_element<Index>(unfinished) == round - 1; ++round) {
    kernels.for_each("spread_states", rows, starts, strong, states, output{nearby});
    kernels.for_each("decide_states", rows, round, starts, strong, nearby, output{states},
                     output{roots}, output{unfinished});
  }
  const vector<Index> roots_before(make_scan(as_operand<Index>(roots), true), place);
  const tensor joined = new_indices(rows, place);
  const tensor of_node = new_indices(rows, place);
  kernels.for_each("join_roots", rows, starts, strong, states, tensor_of(roots_before),
                   output{joined});
  kernels.for_each("join_neighbours", rows, starts, strong, joined, output{of_node});
  return {of_node, roots_before(rows - 1) + read_element<Index>(element_of(roots, rows - 1, 0))};
}

/// The indicator of each aggregate, after a step of Jacobi with the strong part of `a`.
/// \param radius That of the spectrum of `a` over its diagonal.
template <solver_element T, std::same_as<std::uint32_t> Index = std::uint32_t>
stored_rows<T> smoothed_prolongation(const stored_rows<T>& a, const vector<T>& inverse_diagonal,
                                     double radius, double threshold) {
  constexpr std::size_t most_rows = std::size_t{1} << 30;
  const device place = a.values.device();
  const sparse_pattern& pattern = *a.pattern;
  const std::size_t rows = pattern.rows;
  if (rows > most_rows) {
    fail<shape_error>({"AMG takes at most ", most_rows, " rows, not ", rows});
  }
  const sparse_kernels kernels(place, families::sparse_aggregate, type_of<T>);
  const tensor strong = new_indices(pattern.nnz, place);
  const tensor states = new_indices(rows, place);
  kernels.for_each("find_strong", rows, static_cast<float>(threshold), pattern.starts,
                   pattern.columns, tensor_of(a.values), tensor_of(inverse_diagonal),
                   output{strong}, output{states});
  const aggregates found = aggregate<Index>(kernels, pattern.starts, strong, states);

  const tensor smoother = new_array<T>(pattern.nnz, place);
  kernels.for_each("weigh_smoother", rows, static_cast<float>(4 / (3 * radius)), pattern.starts,
                   strong, tensor_of(a.values), tensor_of(inverse_diagonal), output{smoother});
  const vector<Index> one_each(cast_elements<Index>(make_positions<1>({0, rows + 1, 1, 1, 0})),
                               place);
  const vector<T> ones(scalar_vector<T>(rows, T(1)), place);
  return as_matrix<T>(
      multiply<T>({rows, rows, pattern.starts, strong, smoother},
                  {rows, found.count, tensor_of(one_each), found.of_node, tensor_of(ones)}, place));
}

}  // namespace perch::detail
