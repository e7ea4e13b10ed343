/// \file
/// Between compressed rows and compressed rows of blocks.
#pragma once

#include <perch/sparse/assembly.ipp>
#include <perch/sparse/formats.hpp>

#include <memory>
#include <utility>

namespace perch::detail {

inline void cover_with_blocks(sparse_plan& made, const sparse_pattern& a, std::size_t size,
                              device place) {
  tensor keys = new_array<std::uint64_t>(a.nnz, place);
  for_entries(sparse_kernels(place, families::sparse_assemble), "key_entries", a, std::size_t{0},
              std::size_t{0}, size, index_bits(a.cols / size), std::size_t{0}, output{keys});
  assemble_keys(made, a.rows / size, a.cols / size, std::move(keys));
  const std::size_t blocks = made.nnz;
  made.rows = a.rows;
  made.cols = a.cols;
  made.nnz = blocks * size * size;
  check_fits<std::uint32_t>(made.nnz, "values in blocks");
  made.format = {sparse_layout::blocks, size};
  made.run_starts = no_indices();
  made.first = {&operations::pick_some, new_indices(made.nnz, place)};
  made.rows_identity = made.nnz == a.nnz ? a.identity : new_identity();
  for_entries(sparse_kernels(place, families::sparse_layout), "find_block_entries", made, size,
              blocks, a.starts, a.columns, output{made.first.positions});
}

shared_plan plan_blocks(const shared_pattern& a, std::size_t size, device place) {
  if (a->rows % size != 0 || a->cols % size != 0) {
    fail<shape_error>({"cannot divide ", describe_shape(2, a->rows, a->cols), " into blocks of ",
                       size, "x", size});
  }
  plan_request request(plan_request::kind::blocks, place);
  const sparse_pattern& rows = request.add(a);
  request.add({size});
  return request.get([&](sparse_plan& made) { cover_with_blocks(made, rows, size, place); });
}

shared_pattern rows_of_blocks(const sparse_pattern& a) {
  return a.by_rows.get([&] {
    const pattern_work at_once;
    auto made = std::make_shared<sparse_pattern>();
    if (a.starts.data) {
      const device place = a.home();
      const sparse_kernels kernels(place, families::sparse_layout);
      const tensor starts = new_indices(a.rows + 1, place);
      kernels.for_each("start_block_rows", a.rows + 1, a.format.block_size, a.starts,
                       output{starts});
      made->set_starts(starts, a.cols);
      made->origins = new_indices(a.nnz, place);
      for_entries(kernels, "list_block_entries", *made, a.format.block_size, a.columns.at.rows,
                  a.starts, a.columns, output{made->columns}, output{made->origins});
      made->identity = a.rows_identity;
    }
    return made;
  });
}

}  // namespace perch::detail
