/// \file
/// The running sums of a vector, or of each row of a matrix.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

namespace perch::detail {

class scan_operation final : public kernel_operation {
 public:
  /// \param exclusive Each sum leaves out its own element.
  constexpr explicit scan_operation(bool exclusive)
      : kernel_operation({.name = "a scan"}), exclusive_(exclusive) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL bool needs_kernel(const emission& wanted) const override;

  [[nodiscard]] PERCH_DECL term_index emit_without_kernel(const emission& wanted) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  [[nodiscard]] bool reads_in_step() const override { return true; }

 private:
  bool exclusive_;
};

namespace operations {

inline constexpr scan_operation inclusive_scan{false};
inline constexpr scan_operation exclusive_scan{true};

}  // namespace operations
}  // namespace perch::detail
