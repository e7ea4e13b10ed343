/// \file
/// The one function to which every assignment comes.
#pragma once

#include <perch/backend/entry.hpp>
#include <perch/backend/process.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/overlap.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/validate.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace perch::detail {

/// Negative indices count as huge ones. A whole container remembers the answer until it is next
/// written, so only its first use as indices waits.
[[gnu::cold]] inline std::uint64_t largest_index(statement work, node_index indices) {
  const node list = work.nodes[indices];
  const bool whole =
      list.source != nullptr && list.at.size() * facts(list.op.type).bytes == list.source->bytes();
  const std::uint64_t version = whole ? list.source->version() : 0;
  if (const std::optional<std::uint64_t> known = whole ? list.source->recall() : std::nullopt) {
    return *known;
  }
  const node_index wide = work.add({.kind = node_kind::apply,
                                    .type = element_type::u64,
                                    .rank = 1,
                                    .applied = &spellings::convert},
                                   {indices});
  const node_index root = work.add(
      {.kind = node_kind::reduce_whole, .type = element_type::u64, .reduce = reducer::max}, {wide});
  infer_shapes(work);
  std::uint64_t largest = 0;
  copy_to_host(evaluate_node(work, root, whole ? list.source->owner() : work.leftmost_device()),
               &largest);
  if (whole) {
    list.source->remember(version, largest);
  }
  return largest;
}

[[gnu::cold]] inline void check_indices(const statement& work, node_index indices,
                                        std::size_t size) {
  if (work.nodes[indices].at.empty()) {
    return;
  }
  if (const std::uint64_t largest = largest_index(work, indices); largest >= size) {
    const bool negative = largest > INT64_MAX;
    fail<shape_error>({"index ", negative ? "-" : "", negative ? 0 - largest : largest,
                       " is out of range for a vector of size ", size});
  }
}

/// Does what must be done before a node can be planned for `device`: runs procedures, evaluates the
/// parts that belong on other devices, and checks indices.
/// \param results Gets the values to which the statement then refers.
[[gnu::cold]] inline void settle(statement& work, node_index index, device_context& device,
                                 sequence<tensor>& results) {
  const node value = work.nodes[index];
  const bool elsewhere = value.op.kind == node_kind::elsewhere;
  for (const node_index child : value.children()) {
    settle(work, child, elsewhere ? *value.op.device : device, results);
  }
  if (elsewhere || value.op.kind == node_kind::procedure) {
    results.push_back(elsewhere ? evaluate_node(work, value.child[0], *value.op.device)
                                : value.op.steps->run(device));
    work.nodes[index] = load_node(results.back());
  } else if (value.op.kind == node_kind::gather && !value.op.trusted) {
    check_indices(work, value.child[1], work.nodes[value.child[0]].at.rows);
  }
}

/// Lets divided leaves under `root` replace the work above them. They come before validation,
/// because processes that share a leaf must agree on the outcome of that.
[[gnu::cold]] inline void spread_leaves(statement& work, node_index index, node_index root,
                                        device_context& device, sequence<tensor>& results) {
  if (const procedure* const steps = work.nodes[index].op.steps) {
    steps->spread(work, root, device, results);
  }
  for (std::size_t n = 0; n < work.nodes[index].arity; ++n) {
    spread_leaves(work, work.nodes[index].child[n], root, device, results);
  }
}

/// Validates a statement whose targets exist, and settles its right sides.
/// \return The values to which the statement then refers.
[[gnu::cold]] inline sequence<tensor> prepare_assignments(statement& work) {
  refuse_if_forked();
  sequence<tensor> results;
  for (const assignment& each : work.assignments) {
    spread_leaves(work, each.root, each.root, each.target->device(), results);
  }
  infer_shapes(work);
  check_targets(work);
  for (const assignment& each : work.assignments) {
    settle(work, each.root, each.target->device(), results);
    if (each.indices) {
      settle(work, *each.indices, each.target->device(), results);
      check_indices(work, *each.indices, each.target->at.rows);
    }
  }
  return results;
}

/// Carries out a statement whose targets exist. If it throws, they are unchanged.
PERCH_ENTRY inline void evaluate(statement& work) {
  const sequence<tensor> results = prepare_assignments(work);
  launch_assignment(work);
}

/// Carries out two assignments at once: in one kernel, if their targets share a device.
PERCH_ENTRY inline void evaluate_pair(statement& work) {
  const sequence<tensor> results = prepare_assignments(work);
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
PERCH_ENTRY inline tensor evaluate_new(statement& work, device_context* device, bool column_major) {
  refuse_if_forked();
  device_context& chosen = device != nullptr ? *device : work.leftmost_device();
  const auto root = static_cast<node_index>(work.nodes.size() - 1);
  sequence<tensor> results;
  spread_leaves(work, root, root, chosen, results);
  infer_shapes(work);
  settle(work, root, chosen, results);
  if (const node& value = work.nodes[root]; !results.empty() &&
                                            value.source == results.back().data.get() &&
                                            is_fresh(results.back(), chosen, column_major)) {
    results.back().type.column_major = column_major;
    return std::move(results.back());
  }
  return evaluate_node(work, root, chosen, column_major);
}

}  // namespace perch::detail
