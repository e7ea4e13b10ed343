/// \file
/// The one function to which every assignment comes.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/statement.hpp>

namespace perch::detail {

/// Carries out a statement whose targets exist. If it throws, they are unchanged.
PERCH_DECL void evaluate(statement& work);

/// Carries out two assignments at once: in one kernel, if their targets share a device.
PERCH_DECL void evaluate_pair(statement& work);

/// The value of a statement's last node, in new storage.
/// \param device Where, or null for the device of the leftmost container.
PERCH_DECL tensor evaluate_new(statement& work, device_context* device, bool column_major);

/// Runs a statement that has one assignment.
PERCH_DECL void launch_assignment(statement& work);

/// The value of one node, in new storage on `device`.
PERCH_DECL tensor evaluate_node(statement& work, node_index index, device_context& device,
                                bool column_major = false);

}  // namespace perch::detail
