/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/operations/scan/launch.hpp>
#include <perch/backend/operations/scan/operation.hpp>

namespace perch::detail {

window scan_operation::validate(const linked_node& value) const {
  const node& terms = only_operand(value);
  require(terms.rank == 1 && value.self.rank == 1, "a vector");
  return {0, terms.at.rows, 1};
}

void scan_operation::describe(const emission& wanted, job& host) const {
  const axes over = orient(host.body, wanted.operand(0).at, 1);
  host.body.values.push_back(wanted.planner.emit(host.body, wanted.value.child[0], over, nullptr));
}

void scan_operation::launch(command_list& out, job& work) const {
  launch_scan(out, work, exclusive_);
}

}  // namespace perch::detail
