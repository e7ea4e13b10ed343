/// \file
/// The sums of the elements of a vector, or of the rows of a matrix, that have each label.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

namespace perch::detail {

/// Its operands are the values and their labels. The rows of its node are the number of labels.
class sum_by_label_operation final : public kernel_operation {
 public:
  constexpr sum_by_label_operation()
      : kernel_operation({.name = "sum_by_label", .costly = true, .sets_rows = true}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;
};

/// Its second operand, once that is known to hold only indices into the first, which is not read.
class checked_indices_operation final : public operation {
 public:
  constexpr explicit checked_indices_operation(index_check check)
      : operation({.name = "a check of indices", .checks_indices = check}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;
};

namespace operations {

inline constexpr sum_by_label_operation sum_by_label;

}  // namespace operations
}  // namespace perch::detail
