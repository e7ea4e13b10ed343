/// \file
/// Transposes and broadcasts, which only change how a formula walks their operand.
#pragma once

#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

class transpose_operation final : public operation {
 public:
  constexpr transpose_operation() : operation({.name = "trans", .divisible = true}) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& matrix = only_operand(value);
    require(matrix.rank == 2 && value.self.rank == 2, "a matrix");
    return {0, matrix.at.cols, matrix.at.rows};
  }

  [[nodiscard]] term_index emit(const emission& wanted) const override {
    return wanted.planner.emit(wanted.to, wanted.value.child[0], wanted.walk.swapped(),
                               wanted.host);
  }

  [[nodiscard]] std::optional<window> view_of(const window& elements) const override {
    return elements.transposed();
  }

  [[nodiscard]] index_ranges needed(const linked_node& /*value*/, std::size_t /*n*/,
                                    const index_ranges& part) const override {
    return {part.cols, part.rows};
  }
};

/// A matrix whose every row is the operand.
class as_rows_operation final : public operation {
 public:
  constexpr as_rows_operation()
      : operation({.name = "as_rows", .sets_rows = true, .divisible = true, .shared_by_parts = 0}) {
  }

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& row = only_operand(value);
    require(row.rank == 1 && value.self.rank == 2, "a vector, and gives a matrix");
    return {0, value.self.at.rows, row.at.rows};
  }

  [[nodiscard]] term_index emit(const emission& wanted) const override {
    const axes along_row{wanted.walk.cols, axes::axis::none, wanted.walk.backwards};
    return wanted.planner.emit_repeated(wanted.to, wanted.value.child[0], along_row);
  }

  [[nodiscard]] index_ranges needed(const linked_node& /*value*/, std::size_t /*n*/,
                                    const index_ranges& part) const override {
    return {part.cols, {0, 1}};
  }
};

namespace operations {

inline constexpr transpose_operation transpose;
inline constexpr as_rows_operation as_rows;

}  // namespace operations
}  // namespace perch::detail
