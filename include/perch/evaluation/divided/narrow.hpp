/// \file
/// Narrows a statement to the part that gives some rows of its result.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/statement.hpp>

#include <vector>

namespace perch::detail {

/// All of a node, but for a piece in one direction.
PERCH_DECL index_ranges piece_of_node(const node& value, along direction, const stretch& piece);

PERCH_DECL std::vector<const division*> divisions_of(const statement& work, node_index index,
                                                     along direction);

/// The work of each device, as `leader` divides it. In one process that is cut again wherever one
/// of `others` has a border, so that each piece finds its operands in one block, and empty pieces
/// are left out. A member of a team has exactly one piece.
PERCH_DECL std::vector<share> pieces_of(const division& leader,
                                        const std::vector<const division*>& others);

/// Puts a node of a narrow type behind one of the type in which it is computed, so that storing its
/// value on the way rounds nothing.
/// \return The node to store.
PERCH_DECL node_index unrounded(statement& work, node_index index);

/// Adds to `out` the nodes that give `part` of a node, all of whose descendants are divisible.
PERCH_DECL node_index narrow(const statement& work, node_index index, const index_ranges& part,
                             device_context& device, statement& out, piece_inputs& inputs);

}  // namespace perch::detail
