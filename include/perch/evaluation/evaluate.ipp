/// \file
/// The bodies of `evaluate.hpp`.
#pragma once

#include <perch/backend/device/process.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/overlap.hpp>
#include <perch/evaluation/preparation.hpp>

#include <utility>
#include <vector>

namespace perch::detail {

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

void evaluate(statement& work) {
  prepare_assignments(work);
  launch_assignment(work);
}

void evaluate_pair(statement& work) {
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

tensor evaluate_new(statement& work, device_context* device, bool column_major) {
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

void launch_assignment(statement& work) {
  while (!try_launch(work, work.assignments.front().target->device())) {
  }
}

tensor evaluate_node(statement& work, node_index index, device_context& device, bool column_major) {
  const node& value = definite(work[index]);
  tensor result =
      allocate_tensor(device, {value.type, value.rank, column_major}, value.at.rows, value.at.cols);
  std::vector<assignment> own = std::exchange(work.assignments, {{&result, index}});
  launch_assignment(work);
  work.assignments = std::move(own);
  return result;
}

}  // namespace perch::detail
