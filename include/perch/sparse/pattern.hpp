/// \file
/// Where the entries of a sparse matrix lie, on a device.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/backend/operations/sparse/operation.hpp>
#include <perch/backend/operations/sparse/tiles.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/device_arrays.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

// Several functions here are templates only so that a program that does not call them compiles
// none.
namespace perch::detail {

/// Patterns never change, so expressions and preconditioners can share them.
struct sparse_pattern;
using shared_pattern = std::shared_ptr<const sparse_pattern>;

/// A pattern that follows from another, made on first use.
class derived_pattern {
 public:
  template <class Maker>
  shared_pattern get(const Maker& make) const {
    const std::lock_guard lock(mutex_);
    if (!made_) {
      made_ = make();
    }
    return made_;
  }

  [[nodiscard]] shared_pattern if_made() const {
    const std::lock_guard lock(mutex_);
    return made_;
  }

 private:
  mutable std::mutex mutex_;
  mutable shared_pattern made_;
};

/// Compressed rows, or slices as `kernels/sparse/slices.cl` has them.
struct sparse_pattern : sparse_shape {
  std::size_t nnz = 0;
  tensor starts = no_indices();
  tensor columns = no_indices();
  tensor tiles = no_indices();       ///< Of compressed rows.
  tensor entry_rows = no_indices();  ///< Of a `coordinate_matrix`.
  tensor origins = no_indices();     ///< Of a derived pattern: where each entry is in the other.
  derived_pattern transposed;        ///< Of compressed rows.
  derived_pattern by_rows;           ///< Of slices.

  [[nodiscard]] device home() const { return device(starts.device()); }
  [[nodiscard]] bool is_wide() const { return starts.type.element == element_type::u64; }

  void require_narrow(const char* purpose) const {
    if (is_wide()) {
      fail<shape_error>({purpose, " needs indices of 32 bits, which a ", rows, "x", cols,
                         " matrix of ", nnz, " entries exceeds"});
    }
  }

  void migrate(device place) const {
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
};

/// Compressed rows, on the device of `columns`.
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

/// A deep copy, without what is derived.
template <std::same_as<sparse_pattern> Pattern>
std::shared_ptr<Pattern> copy_pattern(const Pattern& from, device place) {
  const auto copied = [&](const tensor& array) {
    tensor made = allocate_tensor(context_of(place), array.type, array.at.rows, 1);
    copy_elements(array, made);
    return made;
  };
  auto made = std::make_shared<Pattern>();
  static_cast<sparse_shape&>(*made) = from;
  made->nnz = from.nnz;
  made->starts = copied(from.starts);
  made->columns = copied(from.columns);
  made->tiles = copied(from.tiles);
  return made;
}

/// The row of each entry or, with `positions`, of the entries there.
template <std::same_as<sparse_pattern> Pattern>
tensor rows_of_entries(const Pattern& a, const tensor& positions = no_indices()) {
  tensor found = new_indices(a.nnz, a.home());
  sparse_kernels(a.home(), families::sparse_pattern)
      .for_each("find_rows", a.nnz, positions, a.rows, a.starts, output{found});
  return found;
}

/// Sorts the entries by column, stably, on the pattern's device.
template <std::same_as<std::uint32_t> Index = std::uint32_t>
shared_pattern transpose_pattern(const sparse_pattern& a) {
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
    const vector<Index> starts(make_scan(as_operand<Index>(counts), true), place);
    tensor new_keys = new_indices(a.nnz, place);
    tensor new_origins = new_indices(a.nnz, place);
    sort.run("place_digits", over, chunks, a.nnz, shift, keys, origins, tensor_of(starts),
             output{new_keys}, output{new_origins});
    keys = std::move(new_keys);
    origins = std::move(new_origins);
  }
  const tensor starts = new_indices(a.cols + 1, place);
  sort.for_each("find_starts", a.cols + 1, a.nnz, keys, output{starts});
  const auto made =
      make_pattern(a.rows, downloaded<Index>(starts), starts, rows_of_entries(a, origins));
  made->origins = std::move(origins);
  return made;
}

}  // namespace perch::detail
