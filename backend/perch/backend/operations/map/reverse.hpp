/// \file
/// The elements of a vector or matrix in the opposite order.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>

namespace perch::detail {

class reverse_operation final : public operation {
 public:
  constexpr reverse_operation() : operation({.name = "reverse", .divisible = true}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  /// A kernel of the operand's own gives its elements in their order, so it gets no room here.
  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

  [[nodiscard]] PERCH_DECL index_ranges needed(const linked_node& value, std::size_t n,
                                               const index_ranges& part) const override;
};

namespace operations {

inline constexpr reverse_operation reverse;

}  // namespace operations
}  // namespace perch::detail
