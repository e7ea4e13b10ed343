/// \file
/// Where the entries of a sparse matrix lie, on a device.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/sparse/operation.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/device_arrays.hpp>

#include <atomic>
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

enum class sparse_layout : std::uint8_t { compressed, coordinate, sliced, blocks };

struct sparse_format {
  sparse_layout layout = sparse_layout::compressed;
  std::size_t block_size = 1;

  /// What a matrix is on the way to this format.
  [[nodiscard]] constexpr sparse_layout uploaded_as() const {
    return layout == sparse_layout::blocks ? sparse_layout::compressed : layout;
  }

  /// Whether the values lie row by row, with no padding.
  [[nodiscard]] constexpr bool is_by_rows() const {
    return layout == sparse_layout::compressed || layout == sparse_layout::coordinate;
  }
};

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

/// What copies of a pattern have in common. See `plans.hpp`.
struct pattern_identity;

PERCH_DECL std::shared_ptr<pattern_identity> new_identity();

/// Keeps the last few plans that it is shown alive.
class recent_plans {
 public:
  explicit recent_plans(std::size_t count) : count_(count) {}

  PERCH_DECL void keep(shared_pattern plan) const;

 private:
  std::size_t count_;
  mutable std::mutex mutex_;
  mutable std::vector<shared_pattern> kept_;
};

/// Compressed rows, slices as `kernels/sparse/slices.cl` has them, or compressed rows of blocks.
struct sparse_pattern : sparse_shape {
  std::size_t nnz = 0;
  sparse_format format;
  tensor starts = no_indices();
  tensor columns = no_indices();
  tensor tiles = no_indices();       ///< Of compressed rows.
  tensor entry_rows = no_indices();  ///< Of a `coordinate_matrix`.
  tensor origins = no_indices();     ///< Of a derived pattern: where each entry is in the other.
  derived_pattern transposed;        ///< Of compressed rows.
  derived_pattern by_rows;           ///< Of slices and blocks.

  std::shared_ptr<pattern_identity> identity = new_identity();
  std::shared_ptr<pattern_identity> rows_identity;  ///< Of slices and blocks: that of `by_rows`.
  /// Its arrays are new, and the first matrix that is assigned it may take them for its own.
  mutable std::atomic<bool> is_unclaimed = false;
  bool is_planned = false;    ///< It is a `sparse_plan`, or the transpose of one.
  bool can_be_found = false;  ///< It is planned, and asking for that plan again gives it.
  bool is_large = false;      ///< It may be far larger than the patterns that it follows from.
  /// What keeps the plans that start from this pattern. Those of a planned one go to its operand's.
  std::shared_ptr<const recent_plans> own_keeper = std::make_shared<const recent_plans>(4);
  std::weak_ptr<const recent_plans> keeper = own_keeper;

  [[nodiscard]] device home() const { return device(starts.device()); }
  [[nodiscard]] bool is_wide() const { return starts.type.element == element_type::u64; }

  PERCH_DECL void require_narrow(const char* purpose) const;
  PERCH_DECL void migrate(device place) const;

  /// Takes the shape, the format and the identity of another pattern, and shares its arrays.
  PERCH_DECL void share(const sparse_pattern& other);

  /// Takes compressed rows' starts, and gives them their tiles and room for their columns. It
  /// waits.
  /// \throws shape_error if the starts have wrapped around.
  PERCH_DECL void set_starts(tensor row_starts, std::size_t column_count);
};

/// Compressed rows from the host.
template <sparse_index Index>
std::shared_ptr<sparse_pattern> upload_pattern(std::size_t cols, const std::vector<Index>& starts,
                                               const std::vector<Index>& columns, device place);

/// An equal pattern whose arrays are on `place`, and belong to no matrix yet.
PERCH_DECL shared_pattern own_pattern(const sparse_pattern& from, sparse_layout layout,
                                      device place);

/// Adds what a layout has beside its three arrays.
PERCH_DECL shared_pattern completed(std::shared_ptr<sparse_pattern> pattern, sparse_layout layout);

/// A pattern that shares the arrays of another, but keeps nothing that was derived from it.
PERCH_DECL shared_pattern bare_pattern(const sparse_pattern& a);

/// A pattern that shares the arrays of a planned one, but keeps none of its other work alive.
PERCH_DECL shared_pattern unplanned(const shared_pattern& a);

/// The row of each entry or, with `positions`, of the entries there.
PERCH_DECL tensor rows_of_entries(const sparse_pattern& a, const tensor& positions = no_indices());

/// Where the entry (i, i) is for each i, or else `UINT32_MAX`.
PERCH_DECL tensor diagonal_positions(const sparse_pattern& a);

/// Where the value of entry (i, j) is, if that is stored. It waits.
PERCH_DECL std::optional<std::size_t> position_of(const sparse_pattern& a, std::size_t i,
                                                  std::size_t j);

/// The first call sorts the entries by column, stably, on the pattern's device.
PERCH_DECL shared_pattern transposed_pattern(const shared_pattern& a);

/// Runs a kernel that is `FOR_ENTRIES` over compressed rows.
template <class... Arguments>
void for_entries(const sparse_kernels& kernels, std::string_view name, const sparse_pattern& a,
                 const Arguments&... arguments) {
  const std::size_t tiles = a.tiles.at.rows / 4;
  const capabilities can = kernels.can();
  const grid by_runs = grid_for(tiles, can, 32);
  kernels.run(name, can.is_cpu ? by_runs : grid{tiles, by_runs.group_size}, tiles, a.tiles,
              a.starts, a.columns, arguments...);
}

/// Indices in the order of their keys, and where each key starts among them.
struct grouped_indices {
  tensor starts;
  tensor order;
};

/// A stable sort of keys below `bound`. One small program serves every size, which matters more
/// to a first set-up than the speed of `sort_keys`.
PERCH_DECL grouped_indices group_by_key(tensor keys, std::size_t bound, device place);

}  // namespace perch::detail
