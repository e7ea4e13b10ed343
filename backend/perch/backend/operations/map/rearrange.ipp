/// \file
/// The bodies of `rearrange.hpp`.
#pragma once

#include <perch/backend/operations/map/rearrange.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

window transpose_operation::validate(const linked_node& value) const {
  const node& matrix = only_operand(value);
  require(matrix.rank == 2 && value.self.rank == 2, "a matrix");
  return {0, matrix.at.cols, matrix.at.rows};
}

term_index transpose_operation::emit(const emission& wanted) const {
  return wanted.planner.emit(wanted.to, wanted.value.child[0], wanted.walk.swapped(), wanted.host);
}

std::optional<window> transpose_operation::view_of(const window& elements) const {
  return elements.transposed();
}

index_ranges transpose_operation::needed(const linked_node& /*value*/, std::size_t /*n*/,
                                         const index_ranges& part) const {
  return {part.cols, part.rows};
}

window as_rows_operation::validate(const linked_node& value) const {
  const node& row = only_operand(value);
  require(row.rank == 1 && value.self.rank == 2, "a vector, and gives a matrix");
  return {0, value.self.at.rows, row.at.rows};
}

term_index as_rows_operation::emit(const emission& wanted) const {
  const axes along_row{wanted.walk.cols, axes::axis::none, wanted.walk.backwards};
  return wanted.planner.emit_repeated(wanted.to, wanted.value.child[0], along_row);
}

index_ranges as_rows_operation::needed(const linked_node& /*value*/, std::size_t /*n*/,
                                       const index_ranges& part) const {
  return {part.cols, {0, 1}};
}

}  // namespace perch::detail
