/// \file
/// Types and shapes of values, and parts of them.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace perch::detail {

struct tensor_type {
  element_type element = element_type::f32;
  std::uint8_t rank = 0;  ///< 0 for a scalar, 1 for a vector and 2 for a matrix.
  bool column_major = false;
};

/// The extent of a scalar, or of a broadcast along its repeats: whatever the other operands have.
inline constexpr std::size_t any_extent = SIZE_MAX;

PERCH_DECL std::string describe_shape(int rank, std::size_t rows, std::size_t cols);

/// Whether `a` and `b` can be the same shape. If so, `a` takes the extents that only `b` has.
PERCH_DECL bool unify(window& a, const window& b);

struct division;

/// Some rows, or some columns.
struct stretch {
  std::size_t first = 0;
  std::size_t count = 0;

  /// The division of which this is a piece, or null if it follows none. Members of a team decide by
  /// this and not by the numbers, so that all decide alike.
  const division* piece_of = nullptr;

  friend bool operator==(const stretch&, const stretch&) = default;
};

struct index_ranges {
  stretch rows;
  stretch cols;

  static index_ranges all_of(const window& at) { return {{0, at.rows}, {0, at.cols}}; }

  [[nodiscard]] window in(const window& at) const {
    return {at.offset + rows.first * at.down + cols.first * at.across, rows.count, cols.count,
            at.down, at.across};
  }

  friend bool operator==(const index_ranges&, const index_ranges&) = default;
};

enum class along : bool { rows, columns };

}  // namespace perch::detail
