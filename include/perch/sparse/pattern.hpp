/// \file
/// Where the entries of a sparse matrix lie, on a device.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/sparse/operation.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/device_arrays.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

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

  PERCH_DECL void require_narrow(const char* purpose) const;
  PERCH_DECL void migrate(device place) const;
};

/// Compressed rows, on the device of `columns`.
template <sparse_index Index>
std::shared_ptr<sparse_pattern> make_pattern(std::size_t cols, const std::vector<Index>& starts,
                                             tensor starts_on_device, tensor columns);

/// A deep copy, without what is derived.
PERCH_DECL std::shared_ptr<sparse_pattern> copy_pattern(const sparse_pattern& from, device place);

/// The row of each entry or, with `positions`, of the entries there.
PERCH_DECL tensor rows_of_entries(const sparse_pattern& a, const tensor& positions = no_indices());

/// Where the entry (i, i) is for each i, or else `UINT32_MAX`.
PERCH_DECL tensor diagonal_positions(const sparse_pattern& a);

/// Where the value of entry (i, j) is, if that is stored. It waits.
PERCH_DECL std::optional<std::size_t> position_of(const sparse_pattern& a, std::size_t i,
                                                  std::size_t j);

/// The first call sorts the entries by column, stably, on the pattern's device.
PERCH_DECL shared_pattern transposed_pattern(const sparse_pattern& a);

}  // namespace perch::detail
