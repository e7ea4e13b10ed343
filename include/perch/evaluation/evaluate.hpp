/// \file
/// The one function to which every assignment comes.
#pragma once

#include <perch/backend/entry.hpp>
#include <perch/backend/process.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/functions.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/overlap.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/validate.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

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

/// Does what must be done before a statement can be planned: evaluates the parts that belong on
/// other devices, and checks indices.
/// \return The results of those parts, to which the statement now refers.
[[gnu::cold]] inline sequence<tensor> settle(statement& work) {
  refuse_if_forked();
  sequence<tensor> parts;
  for (node& each : work.nodes) {
    if (each.op.kind == node_kind::elsewhere) {
      parts.push_back(evaluate_node(work, each.child[0], *each.op.device));
      each = load_node(parts.back());
    } else if (each.op.kind == node_kind::gather && !each.op.trusted) {
      check_indices(work, each.child[1], work.nodes[each.child[0]].at.rows);
    }
  }
  return parts;
}

/// Carries out a statement whose targets exist. If it throws, they are unchanged.
PERCH_ENTRY inline void evaluate(statement& work) {
  infer_shapes(work);
  check_targets(work);
  const sequence<tensor> parts = settle(work);
  if (const assignment& only = work.assignments.front(); only.indices) {
    check_indices(work, *only.indices, only.target->at.rows);
  }
  launch_assignment(work);
}

/// Carries out two assignments at once: in one kernel, if their targets share a device.
PERCH_ENTRY inline void evaluate_pair(statement& work) {
  infer_shapes(work);
  check_targets(work);
  refuse_if_forked();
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

/// The value of a statement's last node, in new storage.
/// \param device Where, or null for the device of the leftmost container.
PERCH_ENTRY inline tensor evaluate_new(statement& work, device_context* device, bool column_major) {
  infer_shapes(work);
  device_context& chosen = device != nullptr ? *device : work.leftmost_device();
  const sequence<tensor> parts = settle(work);
  return evaluate_node(work, static_cast<node_index>(work.nodes.size() - 1), chosen, column_major);
}

}  // namespace perch::detail
