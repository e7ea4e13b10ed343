/// \file
/// The elements of a vector or matrix in the opposite order.
#pragma once

#include <perch/backend/operations/operation.hpp>

#include <cstddef>

namespace perch::detail {

class reverse_operation final : public operation {
 public:
  constexpr reverse_operation() : operation({.name = "reverse", .divisible = true}) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& elements = only_operand(value);
    require(elements.rank > 0 && elements.rank == value.self.rank, "a vector or matrix");
    return {0, elements.at.rows, elements.at.cols};
  }

  /// A kernel of the operand's own gives its elements in their order, so it gets no room here.
  [[nodiscard]] term_index emit(const emission& wanted) const override {
    return wanted.planner.emit(wanted.to, wanted.value.child[0], wanted.walk.reversed(), nullptr);
  }

  [[nodiscard]] index_ranges needed(const linked_node& value, std::size_t /*n*/,
                                    const index_ranges& part) const override {
    const auto mirrored = [](const stretch& lines, std::size_t extent) {
      return stretch{extent == any_extent ? 0 : extent - lines.first - lines.count, lines.count};
    };
    return {mirrored(part.rows, value.self.at.rows), mirrored(part.cols, value.self.at.cols)};
  }
};

namespace operations {

inline constexpr reverse_operation reverse;

}  // namespace operations
}  // namespace perch::detail
