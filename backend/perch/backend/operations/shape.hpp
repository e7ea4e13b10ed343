/// \file
/// Types and shapes of values, and parts of them.
#pragma once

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

inline std::string describe_shape(int rank, std::size_t rows, std::size_t cols) {
  const auto extent = [](std::size_t size) { return size == any_extent ? "N" : join({size}); };
  return rank == 0   ? "a scalar"
         : rank == 1 ? join({"a vector of size ", extent(rows)})
                     : join({"a ", extent(rows), "x", extent(cols), " matrix"});
}

/// Whether `a` and `b` can be the same shape. If so, `a` takes the extents that only `b` has.
inline bool unify(window& a, const window& b) {
  const auto fits = [](std::size_t x, std::size_t y) {
    return x == y || x == any_extent || y == any_extent;
  };
  if (!fits(a.rows, b.rows) || !fits(a.cols, b.cols)) {
    return false;
  }
  a.rows = a.rows == any_extent ? b.rows : a.rows;
  a.cols = a.cols == any_extent ? b.cols : a.cols;
  return true;
}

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
