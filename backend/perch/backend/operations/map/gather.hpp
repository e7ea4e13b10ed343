/// \file
/// The elements of a vector at the indices in a second operand. Of a matrix, a vector of indices
/// picks whole rows, and a matrix of them picks a row in each column.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>

namespace perch::detail {

class gather_operation final : public operation {
 public:
  /// The check needs all the indices, so only a gather that has none is done piece by piece.
  constexpr gather_operation() : operation({.name = "gather", .divisible = true}) {}
  constexpr explicit gather_operation(index_check check)
      : operation({.name = "gather", .checks_indices = check}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

  [[nodiscard]] PERCH_DECL index_ranges needed(const linked_node& value, std::size_t n,
                                               const index_ranges& part) const override;
};

namespace operations {

/// For indices that Perch has made itself.
inline constexpr gather_operation unchecked_gather;

}  // namespace operations
}  // namespace perch::detail
