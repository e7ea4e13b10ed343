/// \file
/// The one function to which every assignment comes.
#pragma once

#include <perch/backend/device/process.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/overlap.hpp>
#include <perch/evaluation/statement.hpp>

#include <cstddef>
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
      work_.replace(index, steps->run(device));
    } else if (const index_check check = value.op->is.checks_indices) {
      check(work_, value.child[1], work_[value.child[0]].at.rows);
    }
  }

  statement& work_;
  std::vector<std::uint8_t> done_;
};

/// Lets a divided leaf replace the work above it. That comes before validation, because processes
/// that share a leaf must agree on the outcome of that.
inline void spread_leaves(statement& work, node_index root, device_context& device) {
  for (const node& each : work.nodes()) {
    if (const procedure* const steps = each.op->as_procedure();
        steps != nullptr && steps->as_divided() != nullptr) {
      steps->spread(work, root, device);
      return;
    }
  }
}

/// Validates a statement whose targets exist, and prepares its right sides.
inline void prepare_assignments(statement& work) {
  refuse_if_forked();
  for (const assignment& each : work.assignments) {
    spread_leaves(work, each.root, each.target->device());
  }
  work.validate();
  work.check_targets();
  for (const assignment& each : work.assignments) {
    preparation::run(work, each.root, each.target->device());
    if (each.indices) {
      preparation::run(work, *each.indices, each.target->device());
      each.checks_indices(work, *each.indices, each.target->at.rows);
    }
  }
}

/// Carries out a statement whose targets exist. If it throws, they are unchanged.
inline void evaluate(statement& work) {
  prepare_assignments(work);
  launch_assignment(work);
}

/// Carries out two assignments at once: in one kernel, if their targets share a device.
inline void evaluate_pair(statement& work) {
  prepare_assignments(work);
  const assignment first = work.assignments.front();
  const assignment second = work.assignments.back();
  if (first.target->data == second.target->data &&
      may_overlap(first.target->at, second.target->at)) {
    fail<shape_error>({"cannot write two views at once that may overlap"});
  }
  device_context& device = first.target->device();
  if (&device != &second.target->device() || !try_launch(work, device)) {
    const tensor first_value = evaluate_node(work, first.root, device);
    const tensor second_value = evaluate_node(work, second.root, second.target->device());
    copy_elements(first_value, *first.target);
    copy_elements(second_value, *second.target);
  }
}

/// Whether a new container on `device` can take these elements as they are.
inline bool is_fresh(const tensor& value, const device_context& device, bool column_major) {
  return value.data.use_count() == 1 && &value.device() == &device &&
         value.bytes() == value.data->bytes() &&
         value.at == dense_window(value.at.rows, value.at.cols, column_major);
}

/// The value of a statement's last node, in new storage.
/// \param device Where, or null for the device of the leftmost container.
inline tensor evaluate_new(statement& work, device_context* device, bool column_major) {
  refuse_if_forked();
  device_context& chosen = device != nullptr ? *device : work.leftmost_device();
  const node_index root = work.root();
  spread_leaves(work, root, chosen);
  work.validate();
  preparation::run(work, root, chosen);
  if (tensor* const value = work.latest_result(root);
      value != nullptr && is_fresh(*value, chosen, column_major)) {
    value->type.column_major = column_major;
    return std::move(*value);
  }
  return evaluate_node(work, root, chosen, column_major);
}

}  // namespace perch::detail
