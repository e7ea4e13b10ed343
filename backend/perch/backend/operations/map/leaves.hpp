/// \file
/// The operations without operands: loads, constants and positions.
#pragma once

#include <perch/backend/config.hpp>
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

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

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
