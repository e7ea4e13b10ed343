/// \file
/// The bodies of `reverse.hpp`.
#pragma once

#include <perch/backend/operations/map/reverse.hpp>

#include <cstddef>

namespace perch::detail {

window reverse_operation::validate(const linked_node& value) const {
  const node& elements = only_operand(value);
  require(elements.rank > 0 && elements.rank == value.self.rank, "a vector or matrix");
  return {0, elements.at.rows, elements.at.cols};
}

term_index reverse_operation::emit(const emission& wanted) const {
  return wanted.planner.emit(wanted.to, wanted.value.child[0], wanted.walk.reversed(), nullptr);
}

index_ranges reverse_operation::needed(const linked_node& value, std::size_t /*n*/,
                                       const index_ranges& part) const {
  const auto mirrored = [](const stretch& lines, std::size_t extent) {
    return stretch{extent == any_extent ? 0 : extent - lines.first - lines.count, lines.count};
  };
  return {mirrored(part.rows, value.self.at.rows), mirrored(part.cols, value.self.at.cols)};
}

}  // namespace perch::detail
