/// \file
/// The bodies of `multiply.hpp`.
#pragma once

#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/reductions.hpp>
#include <perch/sparse/multiply.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <complex>

namespace perch::detail {

/// The rows of a product whose bound is above `least` and up to `most`, and who works on them.
struct row_class {
  std::size_t least;
  std::size_t most;
  std::size_t team;
};

/// The hash tables for a class of rows, as `kernels/sparse/multiply.cl` has them, and their
/// workers: enough to fill the device, unless the tables would take too much memory.
struct row_tables {
  row_tables(const row_class& taken, std::size_t rows, std::size_t longest, const capabilities& can)
      : team(can.is_cpu ? 1 : std::min(taken.team, can.group_size)),
        pitch(2 * std::bit_ceil(std::clamp<std::size_t>(longest, 2, taken.most))) {
    constexpr std::size_t most_slots = std::size_t{1} << 24;
    const std::size_t wanted = can.compute_units * (can.is_cpu ? 8 : team == 1 ? 512 : 1024 / team);
    const std::size_t count =
        std::clamp<std::size_t>(most_slots / pitch, 1, std::min(wanted, rows));
    workers = team == 1 ? grid_for(count, can, 1) : grid{count, team};
    slots = pitch * workers.groups * workers.group_size / team;
  }

  std::size_t team;
  std::size_t pitch;
  std::size_t slots;
  grid workers;
};

inline constexpr std::size_t longest_product_row = std::size_t{1} << 30;

/// Rows that take more work get larger teams.
inline constexpr std::array<row_class, 3> row_classes{
    {{0, 64, 1}, {64, 2048, 32}, {2048, longest_product_row, 256}}};

template <solver_element T>
factor_arrays multiply(const factor_arrays& a, const factor_arrays& b, device place) {
  using Index = std::uint32_t;
  const std::size_t rows = a.rows;
  // Each has one more element than there are rows, which is zero.
  const tensor bounds = new_indices(rows + 1, place);
  const tensor counts = new_indices(rows + 1, place);
  sparse_kernels(place, families::sparse_multiply, type_of<T>)
      .for_each("bound_rows", rows + 1, b.cols, a.starts, a.columns, b.starts, b.columns,
                output{bounds}, output{counts});
  const Index highest_bound = max(as_operand<Index>(bounds));
  if (highest_bound > longest_product_row) {
    fail<shape_error>({"a row of this sparse product could have ", highest_bound,
                       " entries, and the most is ", longest_product_row});
  }
  const auto for_each_class = [&](std::size_t longest, const auto& launch_on) {
    for (const row_class& taken : row_classes) {
      if (highest_bound > taken.least) {
        const row_tables tables(taken, rows, longest, context_of(place).link.can);
        const sparse_kernels kernels(place, families::sparse_multiply, type_of<T>, tables.team > 1);
        launch_on(tables, [&](const char* kernel, const auto&... others) {
          kernels.run(kernel, tables.workers, rows, taken.least, taken.most, bounds, tables.pitch,
                      output{new_indices(tables.slots, place)}, a.starts, a.columns, b.starts,
                      b.columns, others...);
        });
      }
    }
  };
  for_each_class(highest_bound, [&](const row_tables& /*tables*/, const auto& run) {
    run("count_rows", output{counts});
  });

  const tensor starts = sums_before(counts);
  const scalar<Index> longest = max(as_operand<Index>(counts));
  const std::uint64_t nnz = sum(cast_elements<std::uint64_t>(as_operand<Index>(counts)));
  check_fits<Index>(nnz, "entries of a sparse product");

  factor_arrays made{rows, b.cols, starts, new_indices(nnz, place), new_array<T>(nnz, place)};
  for_each_class(Index{longest}, [&](const row_tables& tables, const auto& run) {
    run("fill_rows", a.values, b.values, output{new_array<T>(tables.slots, place)}, made.starts,
        output{made.columns}, output{made.values});
  });
  return made;
}

#ifdef PERCH_SEPARATE_COMPILATION
template factor_arrays multiply<float>(const factor_arrays&, const factor_arrays&, device);
template factor_arrays multiply<double>(const factor_arrays&, const factor_arrays&, device);
template factor_arrays multiply<std::complex<float>>(const factor_arrays&, const factor_arrays&,
                                                     device);
template factor_arrays multiply<std::complex<double>>(const factor_arrays&, const factor_arrays&,
                                                      device);
#endif

}  // namespace perch::detail
