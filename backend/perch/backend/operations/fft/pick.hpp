/// \file
/// The elements of a matrix at given rows and columns, from which shifts are made.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

namespace perch::detail {

/// Its operands are the matrix, and two matrices of indices that Perch has made itself.
class pick_operation final : public operation {
 public:
  constexpr pick_operation() : operation({.name = "a shift"}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;
};

namespace operations {

inline constexpr pick_operation pick;

}  // namespace operations
}  // namespace perch::detail
