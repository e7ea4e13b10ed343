/// \file
/// The elements of a vector at the indices in a second operand.
#pragma once

#include <perch/backend/operations/operation.hpp>

#include <cstddef>

namespace perch::detail {

class gather_operation final : public operation {
 public:
  /// The check needs all the indices, so only a gather that has none is done piece by piece.
  constexpr gather_operation() : operation({.name = "gather", .divisible = true}) {}
  constexpr explicit gather_operation(index_check check)
      : operation({.name = "gather", .checks_indices = check}) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    require(value.self.arity == 2, "a vector and indices");
    const node& source = value.operand(0);
    const node& indices = value.operand(1);
    require(source.rank == 1 && source.type == value.self.type, "a vector of its own element type");
    require(facts(indices.type).kind == number_kind::integer && indices.rank == value.self.rank,
            "integer indices of its own rank");
    return {0, indices.at.rows, indices.at.cols};
  }

  [[nodiscard]] term_index emit(const emission& wanted) const override {
    if (wanted.operand(0).at.empty()) {
      return wanted.zero();
    }
    const node& value = wanted.value;
    const array_ref source = wanted.planner.in_memory(value.child[0], working_type(value.type));
    const term_index index = wanted.planner.emit(wanted.to, value.child[1], wanted.walk, nullptr);
    return wanted.to.add({term_kind::gather, source, {}, nullptr, 1, {index}});
  }

  [[nodiscard]] index_ranges needed(const linked_node& value, std::size_t n,
                                    const index_ranges& part) const override {
    return n == 0 ? index_ranges::all_of(value.operand(0).at) : part;
  }
};

namespace operations {

/// For indices that Perch has made itself.
inline constexpr gather_operation unchecked_gather;

}  // namespace operations
}  // namespace perch::detail
