/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/operations/scan/launch.hpp>
#include <perch/backend/operations/scan/operation.hpp>

namespace perch::detail {

window scan_operation::validate(const linked_node& value) const {
  const node& terms = definite(only_operand(value));
  require(terms.rank > 0 && value.self.rank == terms.rank, "a vector or a matrix, of its own rank");
  return {0, terms.at.rows, terms.at.cols};
}

/// Rows of one element need no sums, and element-wise kernels are twice as quick with them.
bool scan_operation::needs_kernel(const emission& wanted) const {
  return !wanted.value.at.empty() && (wanted.value.rank != 2 || wanted.value.at.cols != 1);
}

term_index scan_operation::emit_without_kernel(const emission& wanted) const {
  return exclusive_ || wanted.value.at.empty()
             ? wanted.zero()
             : wanted.planner.emit(wanted.to, wanted.value.child[0], wanted.walk, nullptr);
}

void scan_operation::describe(const emission& wanted, job& host) const {
  host.body.rows = wanted.to.rows;
  host.body.cols = wanted.to.cols;
  host.body.values.push_back(
      wanted.planner.emit(host.body, wanted.value.child[0], wanted.walk, nullptr));
}

void scan_operation::launch(command_list& out, job& work) const {
  launch_scan(out, work, exclusive_);
}

}  // namespace perch::detail
