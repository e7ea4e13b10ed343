/// \file
/// What comes between validating a statement and planning it.
#pragma once

#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/scope.hpp>
#include <perch/evaluation/statement.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace perch::detail {

/// Does what must be done before a node can be planned: runs procedures, evaluates the parts that
/// belong on other devices, and checks indices.
class preparation {
 public:
  static void run(statement& work, node_index root, device_context& device) {
    if (work.any(needs_it)) {
      preparation(work).prepare(root, device);
    }
  }

 private:
  explicit preparation(statement& work) : work_(work), done_(work.nodes().size()) {}

  static bool needs_it(const node& value) {
    return value.op->is.checks_indices != nullptr || value.op->placement() != nullptr ||
           value.op->as_procedure() != nullptr;
  }

  /// The statements of an algorithm are as it planned them, and are not fused any further.
  static tensor run(const procedure& steps, device_context& device) {
    if (is_recording()) {
      return steps.run(device);
    }
    const unfused plain;
    return steps.run(device);
  }

  void prepare(node_index index, device_context& device) {
    if (std::exchange(done_[index], 1) != 0) {
      return;
    }
    const node value = work_[index];
    device_context* const elsewhere = value.op->placement();
    for (const node_index child : value.children()) {
      prepare(child, elsewhere != nullptr ? *elsewhere : device);
    }
    if (elsewhere != nullptr) {
      work_.replace(index, evaluate_node(work_, value.child[0], *elsewhere));
    } else if (const procedure* const steps = value.op->as_procedure()) {
      work_.replace(index, run(*steps, device));
    } else if (const index_check check = value.op->is.checks_indices) {
      check(work_, value.child[1], work_[value.child[0]].at.rows);
    }
  }

  statement& work_;
  std::vector<std::uint8_t> done_;
};

}  // namespace perch::detail
