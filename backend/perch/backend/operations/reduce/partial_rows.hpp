/// \file
/// How the host merges the partial results of a reduction. It takes them in the order of their
/// rows, so every process gets the same bits whatever its device.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/floating.hpp>
#include <perch/backend/operations/element_type.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace perch::detail {

/// A row for each piece of the work, and a column for each element of the result.
struct partial_rows {
  std::byte* data;
  std::size_t rows;
  std::size_t cols;
  element_type type;  ///< One in which devices compute.

  template <class Number>
  [[nodiscard]] Number at(std::size_t row, std::size_t col) const {
    Number value{};
    std::memcpy(static_cast<void*>(&value), data + (row * cols + col) * sizeof value, sizeof value);
    return value;
  }

  /// Calls `action` with a zero of the real or integer type that the elements have.
  template <class Action>
  void with_number_type(const Action& action) const {
    switch (type) {
      case element_type::i32:
        return action(std::int32_t{});
      case element_type::u32:
        return action(std::uint32_t{});
      case element_type::i64:
        return action(std::int64_t{});
      case element_type::u64:
        return action(std::uint64_t{});
      default:
        return needs_double(type) ? action(double{}) : action(float{});
    }
  }

  /// Replaces the first row by what `merge(column)` gives.
  template <class Merge>
  void merge_columns(const Merge& merge) const {
    for (std::size_t col = 0; col < cols; ++col) {
      const auto merged = merge(col);
      std::memcpy(data + col * sizeof merged, &merged, sizeof merged);
    }
  }

  /// The first row with a column's least or greatest value. NaN beats every number.
  template <class Number>
  [[nodiscard]] std::size_t best_row(std::size_t col, bool least) const {
    std::size_t best = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto value = at<Number>(row, col);
      if (is_nan(static_cast<double>(value))) {
        return row;
      }
      const auto to_beat = at<Number>(best, col);
      best = (least ? value < to_beat : value > to_beat) ? row : best;
    }
    return best;
  }
};

/// Integers wrap in it, and floats gain digits and range.
template <class Number>
using merged_in = std::conditional_t<std::integral<Number>, std::uint64_t, double>;

/// Complex numbers add part by part.
PERCH_DECL void merge_sums(partial_rows all);

template <bool Least>
void merge_extremes(partial_rows all) {
  all.with_number_type([&]<class Number>(Number) {
    all.merge_columns(
        [&](std::size_t col) { return all.at<Number>(all.best_row<Number>(col, Least), col); });
  });
}

/// Scales by a power of two, so that no square leaves the range.
PERCH_DECL void merge_norms(partial_rows all);

}  // namespace perch::detail
