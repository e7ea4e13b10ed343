/// \file
/// The bodies of `pattern.hpp`.
#pragma once

#include <perch/backend/operations/scan/operation.hpp>
#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/backend/operations/sparse/tiles.hpp>
#include <perch/sparse/pattern.hpp>

#include <algorithm>
#include <utility>

namespace perch::detail {

PERCH_DECL tensor sums_before(const tensor& counts) {
  statement work;
  work.add({&operations::exclusive_scan, counts.type.element, 1}, {work.add(counts)});
  return evaluate_new(work, &counts.device(), false);
}

PERCH_DECL void sparse_pattern::require_narrow(const char* purpose) const {
  if (is_wide()) {
    fail<shape_error>({purpose, " needs indices of 32 bits, which a ", rows, "x", cols,
                       " matrix of ", nnz, " entries exceeds"});
  }
}

PERCH_DECL void sparse_pattern::migrate(device place) const {
  for (const tensor* array : {&starts, &columns, &tiles, &entry_rows, &origins}) {
    if (array->data) {
      array->data->migrate(context_of(place));
    }
  }
  for (const derived_pattern* derived : {&transposed, &by_rows}) {
    if (const shared_pattern made = derived->if_made()) {
      made->migrate(place);
    }
  }
}

template <sparse_index Index>
std::shared_ptr<sparse_pattern> make_pattern(std::size_t cols, const std::vector<Index>& starts,
                                             tensor starts_on_device, tensor columns) {
  const row_tiles<Index> cut(starts);
  auto made = std::make_shared<sparse_pattern>();
  made->rows = starts.size() - 1;
  made->cols = cols;
  made->pieces = cut.pieces;
  made->longest_row = cut.longest_row;
  made->nnz = starts.back();
  made->starts = std::move(starts_on_device);
  made->columns = std::move(columns);
  made->tiles = uploaded(cut.packed, made->home());
  return made;
}

template <sparse_index Index>
std::shared_ptr<sparse_pattern> upload_pattern(std::size_t cols, const std::vector<Index>& starts,
                                               const std::vector<Index>& columns, device place) {
  return make_pattern(cols, starts, uploaded(starts, place), uploaded(columns, place));
}

PERCH_DECL std::shared_ptr<sparse_pattern> copy_pattern(const sparse_pattern& from, device place) {
  const auto copied = [&](const tensor& array) {
    tensor made = allocate_tensor(context_of(place), array.type, array.at.rows, 1);
    copy_elements(array, made);
    return made;
  };
  auto made = std::make_shared<sparse_pattern>();
  static_cast<sparse_shape&>(*made) = from;
  made->nnz = from.nnz;
  made->starts = copied(from.starts);
  made->columns = copied(from.columns);
  made->tiles = copied(from.tiles);
  return made;
}

PERCH_DECL tensor rows_of_entries(const sparse_pattern& a, const tensor& positions) {
  tensor found = new_indices(a.nnz, a.home());
  sparse_kernels(a.home(), families::sparse_pattern)
      .for_each("find_rows", a.nnz, positions, a.rows, a.starts, output{found});
  return found;
}

inline shared_pattern sorted_by_columns(const sparse_pattern& a) {
  a.require_narrow("a transpose");
  if (!a.starts.data) {
    return std::make_shared<sparse_pattern>();
  }
  const device place = a.home();
  const sparse_kernels sort(place, families::sparse_pattern);
  const std::size_t chunks = divide_up(a.nnz, sort.can().is_cpu ? 1 << 16 : 1 << 10);
  const grid over = grid_for(chunks, sort.can(), 1);
  tensor keys = a.columns;
  tensor origins = no_indices();
  for (std::size_t shift = 0; shift == 0 || a.cols > std::size_t{1} << shift; shift += 8) {
    const tensor counts = new_indices(256 * chunks, place);
    sort.run("count_digits", over, chunks, a.nnz, shift, keys, output{counts});
    const tensor starts = sums_before(counts);
    tensor new_keys = new_indices(a.nnz, place);
    tensor new_origins = new_indices(a.nnz, place);
    sort.run("place_digits", over, chunks, a.nnz, shift, keys, origins, starts, output{new_keys},
             output{new_origins});
    keys = std::move(new_keys);
    origins = std::move(new_origins);
  }
  const tensor starts = new_indices(a.cols + 1, place);
  sort.for_each("find_starts", a.cols + 1, a.nnz, keys, output{starts});
  const auto made =
      make_pattern(a.rows, downloaded<std::uint32_t>(starts), starts, rows_of_entries(a, origins));
  made->origins = std::move(origins);
  return made;
}

PERCH_DECL shared_pattern transposed_pattern(const sparse_pattern& a) {
  return a.transposed.get([&] { return sorted_by_columns(a); });
}

PERCH_DECL tensor diagonal_positions(const sparse_pattern& a) {
  a.require_narrow("a diagonal");
  const std::size_t size = std::min(a.rows, a.cols);
  tensor found = new_indices(size, a.home());
  sparse_kernels(a.home(), families::sparse_pattern)
      .for_each("find_diagonal", size, a.starts, a.columns, output{found});
  return found;
}

PERCH_DECL std::optional<std::size_t> position_of(const sparse_pattern& a, std::size_t i,
                                                  std::size_t j) {
  const auto read = [](const tensor& array, std::size_t first, std::size_t end) {
    return downloaded_indices<std::uint64_t>(part_of(array, range(first, end), range(0, 1)));
  };
  const std::vector<std::uint64_t> ends = read(a.starts, i, i + 2);
  const std::vector<std::uint64_t> columns = read(a.columns, ends[0], ends[1]);
  const auto found = std::find(columns.begin(), columns.end(), j);
  if (found == columns.end()) {
    return std::nullopt;
  }
  const std::size_t k = ends[0] + static_cast<std::size_t>(found - columns.begin());
  return a.origins.data ? read(a.origins, k, k + 1).front() : k;
}

#ifdef PERCH_SEPARATE_COMPILATION
template std::shared_ptr<sparse_pattern> make_pattern(std::size_t,
                                                      const std::vector<std::uint32_t>&, tensor,
                                                      tensor);
#endif

}  // namespace perch::detail
