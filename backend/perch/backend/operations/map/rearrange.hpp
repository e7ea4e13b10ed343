/// \file
/// Transposes and broadcasts, which only change how a formula walks their operand.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

class transpose_operation final : public operation {
 public:
  constexpr transpose_operation() : operation({.name = "trans", .divisible = true}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

  [[nodiscard]] PERCH_DECL std::optional<window> view_of(const window& elements) const override;

  [[nodiscard]] PERCH_DECL index_ranges needed(const linked_node& value, std::size_t n,
                                               const index_ranges& part) const override;
};

/// A matrix whose every row is the operand.
class as_rows_operation final : public operation {
 public:
  constexpr as_rows_operation()
      : operation({.name = "as_rows", .sets_rows = true, .divisible = true, .shared_by_parts = 0}) {
  }

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

  [[nodiscard]] PERCH_DECL index_ranges needed(const linked_node& value, std::size_t n,
                                               const index_ranges& part) const override;
};

namespace operations {

inline constexpr transpose_operation transpose;
inline constexpr as_rows_operation as_rows;

}  // namespace operations
}  // namespace perch::detail
