/// \file
/// The running sums of a vector.
#pragma once

#include <perch/backend/operations/operation.hpp>
#include <perch/backend/operations/scan/launch.hpp>

namespace perch::detail {

class scan_operation final : public kernel_operation {
 public:
  /// \param exclusive Each sum leaves out its own element.
  constexpr explicit scan_operation(bool exclusive)
      : kernel_operation({.name = "a scan"}), exclusive_(exclusive) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& terms = only_operand(value);
    require(terms.rank == 1 && value.self.rank == 1, "a vector");
    return {0, terms.at.rows, 1};
  }

  void describe(const emission& wanted, job& host) const override {
    const axes over = orient(host.body, wanted.operand(0).at, 1);
    host.body.values.push_back(
        wanted.planner.emit(host.body, wanted.value.child[0], over, nullptr));
  }

  void launch(command_list& out, job& work) const override { launch_scan(out, work, exclusive_); }

  [[nodiscard]] bool reads_in_step() const override { return true; }

 private:
  bool exclusive_;
};

namespace operations {

inline constexpr scan_operation inclusive_scan{false};
inline constexpr scan_operation exclusive_scan{true};

}  // namespace operations
}  // namespace perch::detail
