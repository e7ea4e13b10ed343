/// \file
/// How the coordinates (i, j) of a formula run over a value. That is all there is to a transpose, a
/// broadcast or a reversal.
#pragma once

#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/window.hpp>

#include <cstddef>
#include <cstdint>

namespace perch::detail {

struct axes {
  enum class axis : std::uint8_t { none, i, j };

  axis rows = axis::none;  ///< The coordinate that counts the value's rows.
  axis cols = axis::none;
  bool backwards = false;  ///< Both coordinates count from the far end.

  static constexpr axes straight() { return {axis::i, axis::j}; }
  static constexpr axes along_row() { return {axis::j, axis::none}; }

  [[nodiscard]] constexpr axes swapped() const { return {cols, rows, backwards}; }
  [[nodiscard]] constexpr axes reversed() const { return {rows, cols, !backwards}; }

  /// The walk of a vector that has an element for each of the value's rows.
  [[nodiscard]] constexpr axes down_rows() const { return {rows, axis::none, backwards}; }

  /// Whether a row of the formula runs down a column of the value.
  [[nodiscard]] constexpr bool is_turned() const { return rows == axis::j; }

  /// The elements of `stored`, as the formula `in` walks them.
  [[nodiscard]] constexpr array_ref walk(const array_ref& stored, const formula& in) const {
    const auto stride = [&](axis wanted) {
      return (rows == wanted ? stored.at.down : 0) + (cols == wanted ? stored.at.across : 0);
    };
    const window at{stored.at.offset, in.rows, in.cols, stride(axis::i), stride(axis::j)};
    return {stored.slot, at, stored.type, backwards};
  }

  friend constexpr bool operator==(const axes&, const axes&) = default;
};

/// Lays a formula over the elements `at` so that its rows lie along their memory.
inline axes orient(formula& work, const window& at, int rank) {
  const bool turn = rank == 1 || at.runs_down();
  work.rows = turn ? at.cols : at.rows;
  work.cols = turn ? at.rows : at.cols;
  if (rank < 2) {
    return rank == 0 ? axes{} : axes::along_row();
  }
  return turn ? axes::straight().swapped() : axes::straight();
}

}  // namespace perch::detail
