/// \file
/// The plans that sort coordinates.
#pragma once

#include <perch/backend/operations/sparse/segments.hpp>
#include <perch/expression.hpp>
#include <perch/order/keys.hpp>
#include <perch/sparse/plans.ipp>

#include <bit>
#include <cstring>
#include <utility>

namespace perch::detail {
namespace functions {

inline constexpr function join_key = cheap("CONVERT(T)(a) * c + CONVERT(T)(b)").converting(2);

}  // namespace functions

/// The bits of the indices below `count`.
inline std::size_t index_bits(std::size_t count) {
  return static_cast<std::size_t>(std::bit_width(std::max<std::size_t>(count, 1) - 1));
}

inline node_index add_number(statement& work, std::uint64_t number) {
  literal leaf{&operations::constant, element_type::u64, 0, {0, 1, 1}};
  std::memcpy(leaf.value.bytes.data(), &number, sizeof number);
  return work.add(leaf);
}

inline std::size_t longest_run(const tensor& starts) {
  const std::size_t runs = starts.at.rows - 1;
  statement work;
  const node_index lengths =
      work.add({&functions::subtract.integer, element_type::u32, 1},
               {work.add(part_of(starts, 1, runs)), work.add(part_of(starts, 0, runs))});
  work.add({&operations::reduce<reducers::max, true>, element_type::u32}, {lengths});
  return read_element<std::uint32_t>(evaluate_new(work, &starts.device(), false));
}

/// Gives `made` an entry for each distinct key, as `kernels/sparse/assemble.cl` has them. Its
/// `first` map gets the order of the keys, and the operation that sums the values of each entry.
inline void assemble_keys(sparse_plan& made, std::size_t rows, std::size_t cols, tensor keys) {
  const device place(keys.device());
  const std::size_t count = keys.at.rows;
  const std::size_t bits = index_bits(cols);
  const sparse_kernels kernels(place, families::sparse_assemble);
  {
    sorted_keys sorted = sort_keys(keys, std::max<std::size_t>(index_bits(rows) + bits, 1));
    keys = std::move(sorted.keys);
    made.first = {&operations::pick_all, std::move(sorted.positions)};
  }
  tensor before = new_indices(count + 1, place);
  kernels.for_each("mark_runs", count, keys, output{before});
  before = sums_before(before);
  const tensor starts = new_indices(rows + 1, place);
  kernels.for_each("start_rows", rows + 1, count, bits, keys, before, output{starts});
  made.set_starts(starts, cols);
  const tensor run_starts = new_indices(made.nnz + 1, place);
  kernels.for_each("place_runs", count + 1, bits, keys, before, output{made.columns},
                   output{run_starts});
  if (made.nnz != count) {
    made.run_starts = run_starts;
    made.first.how = &operations::segments_up_to(longest_run(run_starts));
  }
}

inline void check_assembly(std::size_t rows, std::size_t cols, std::size_t count) {
  check_fits<std::uint32_t>(rows, "rows");
  check_fits<std::uint32_t>(cols, "columns");
  check_fits<std::uint32_t>(count, "entries");
}

shared_plan plan_assembly(std::size_t row_count, std::size_t column_count,
                          const std::optional<tensor>& rows, const tensor& columns, device place) {
  if (rows && rows->at.rows != columns.at.rows) {
    fail<shape_error>(
        {"cannot pair ", rows->at.rows, " row indices with ", columns.at.rows, " column indices"});
  }
  check_assembly(row_count, column_count, columns.at.rows);
  plan_request request(plan_request::kind::assembly, place);
  request.add(columns);
  request.add(rows);
  request.add({row_count, column_count});
  return request.get([&](sparse_plan& made) {
    statement work;
    const node_index j = work.add(columns);
    const node_index i = rows ? work.add(*rows) : add_number(work, 0);
    if (rows) {
      check_line_indices(work, i, row_count);
    }
    (rows ? check_line_indices : check_indices)(work, j, column_count);
    work.add({&functions::join_key, element_type::u64, 1},
             {i, j, add_number(work, std::uint64_t{1} << index_bits(column_count))});
    assemble_keys(made, row_count, column_count, evaluate_new(work, &context_of(place), false));
  });
}

shared_plan plan_joined(std::size_t rows, std::size_t cols,
                        const std::vector<placed_pattern>& blocks, device place) {
  plan_request request(plan_request::kind::joined, place);
  std::size_t count = 0;
  for (const placed_pattern& block : blocks) {
    count += request.add(block.pattern).nnz;
    request.add({block.first_row, block.first_column});
  }
  request.add({rows, cols});
  check_assembly(rows, cols, count);
  return request.get([&](sparse_plan& made) {
    tensor keys = new_array<std::uint64_t>(count, place);
    std::size_t done = 0;
    for (const placed_pattern& block : blocks) {
      for_entries(sparse_kernels(place, families::sparse_assemble), "key_entries", *block.pattern,
                  block.first_row, block.first_column, std::size_t{1}, index_bits(cols), done,
                  output{keys});
      done += block.pattern->nnz;
    }
    assemble_keys(made, rows, cols, std::move(keys));
  });
}

}  // namespace perch::detail
