/// \file
/// A rectangle of elements in a buffer. A whole matrix, a range, a row, a transpose and a
/// broadcast differ only in their numbers.
#pragma once

#include <cstddef>

namespace perch::detail {

/// Element (i, j) is at `offset + i * down + j * across`. A vector has one column.
struct window {
  std::size_t offset = 0;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t down = 0;
  std::size_t across = 0;

  [[nodiscard]] constexpr std::size_t size() const { return rows * cols; }
  [[nodiscard]] constexpr bool empty() const { return rows == 0 || cols == 0; }

  /// The position of the last element.
  [[nodiscard]] constexpr std::size_t last() const {
    return offset + (rows - 1) * down + (cols - 1) * across;
  }

  [[nodiscard]] constexpr window transposed() const { return {offset, cols, rows, across, down}; }

  /// Whether neighbours in memory lie down a column rather than across a row.
  [[nodiscard]] constexpr bool runs_down() const {
    return rows > 1 && down != 0 && (cols == 1 || across == 0 || down < across);
  }

  /// Whether the rows follow each other as if they were one long row.
  [[nodiscard]] constexpr bool is_one_run() const { return rows == 1 || down == cols * across; }

  [[nodiscard]] constexpr bool is_contiguous() const { return last() - offset + 1 == size(); }

  friend constexpr bool operator==(const window&, const window&) = default;
};

/// From so many lines on, it is worth a program of its own if they are short.
inline constexpr std::size_t many_lines = 2048;

/// The lanes in the last vector of each row, if there are many short ones, which repay a program
/// that knows this number. Otherwise zero.
constexpr std::size_t last_lanes(std::size_t rows, std::size_t cols, std::size_t lanes) {
  return rows >= many_lines && cols < 4 * lanes ? cols % lanes : 0;
}

constexpr window dense_window(std::size_t rows, std::size_t cols, bool column_major) {
  return column_major ? window{0, rows, cols, 1, rows} : window{0, rows, cols, cols, 1};
}

}  // namespace perch::detail
