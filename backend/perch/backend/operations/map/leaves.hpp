/// \file
/// The operations without operands: loads, constants and positions.
#pragma once

#include <perch/backend/operations/operation.hpp>

#include <string_view>

namespace perch::detail {

class leaf_operation final : public operation {
 public:
  constexpr leaf_operation(std::string_view name, term_kind kind)
      : operation({.name = name,
                   .stored = kind == term_kind::load,
                   .sets_rows = true,
                   .divisible = true}),
        kind_(kind) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    require(value.self.arity == 0, "no operands");
    require(kind_ != term_kind::position || value.self.type == element_type::u64,
            "64-bit unsigned elements");
    return value.self.at;
  }

  [[nodiscard]] term_index emit(const emission& wanted) const override {
    const node& leaf = wanted.value;
    if (kind_ == term_kind::constant) {
      return wanted.to.add({kind_, {0, {}, leaf.type}, leaf.value});
    }
    const array_ref elements = is.stored ? wanted.planner.in_memory(wanted.index, leaf.type)
                                         : array_ref{0, leaf.at, leaf.type};
    return wanted.to.add({kind_, wanted.walk.walk(elements, wanted.to)});
  }

 private:
  term_kind kind_;
};

namespace operations {

inline constexpr leaf_operation load{"a container", term_kind::load};
inline constexpr leaf_operation constant{"a constant", term_kind::constant};

/// The numbers `offset + i * down + j * across`.
inline constexpr leaf_operation positions{"a range of positions", term_kind::position};

}  // namespace operations
}  // namespace perch::detail
