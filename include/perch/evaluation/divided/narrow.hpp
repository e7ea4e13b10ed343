/// \file
/// Narrows a statement to the part that gives some rows of its result.
#pragma once

#include <perch/backend/sequence.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/evaluation/statement.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail {

/// Whether a part of the node's value follows from parts of its children.
inline bool is_divisible(const node& value) {
  switch (value.op.kind) {
    case node_kind::load:
    case node_kind::constant:
    case node_kind::position:
    case node_kind::apply:
    case node_kind::transpose:
    case node_kind::as_rows:
    case node_kind::product:
    case node_kind::reduce_rows:
      return true;
    case node_kind::gather:
      return value.op.trusted;
    default:
      return as_divided(value) != nullptr;
  }
}

/// What a part of a divisible node needs of its child number `n`.
inline area needed_of_child(const statement& work, const node& parent, std::size_t n,
                            const area& part) {
  const node& child = work.nodes[parent.child[n]];
  const area all = area::all_of(child.at);
  switch (parent.op.kind) {
    case node_kind::transpose:
      return {part.cols, part.rows};
    case node_kind::as_rows:
      return {part.cols, all.cols};
    case node_kind::reduce_rows:
      return {part.rows, all.cols};
    case node_kind::gather:
      return n == 0 ? all : part;
    case node_kind::product:
      if (work.nodes[parent.child[0]].op.rank == 1) {
        return n == 0 ? all : area{all.rows, part.rows};
      }
      return n == 0 ? area{part.rows, all.cols} : area{all.rows, part.cols};
    default:
      return child.op.rank == 0 ? all : part;
  }
}

/// Adds the divisions of the leaves whose rows run along the piece in `part`, leftmost first.
inline void find_divisions(const statement& work, node_index index, const area& part,
                           sequence<const division*>& found) {
  const node& value = work.nodes[index];
  if (const divided* const leaf = as_divided(value); leaf != nullptr) {
    if (part.rows.piece_of != nullptr && !leaf->rows().shares.empty()) {
      found.push_back(&leaf->rows());
    }
  } else if (is_divisible(value)) {
    for (std::size_t n = 0; n < value.arity; ++n) {
      find_divisions(work, value.child[n], needed_of_child(work, value, n, part), found);
    }
  }
}

enum class along : bool { rows, columns };

/// All of a node, but for a piece in one direction.
inline area piece_of_node(const node& value, along direction, const stretch& piece) {
  area part = area::all_of(value.at);
  (direction == along::rows ? part.rows : part.cols) = piece;
  return part;
}

inline sequence<const division*> divisions_of(const statement& work, node_index index,
                                              along direction) {
  const division any;
  sequence<const division*> found;
  find_divisions(work, index, piece_of_node(work.nodes[index], direction, {0, 0, &any}), found);
  return found;
}

/// The work of each device, as `leader` divides it. In one process that is cut again wherever one
/// of `others` has a border, so that each piece finds its operands in one block, and empty pieces
/// are left out. A member of a team has exactly one piece.
inline sequence<share> pieces_of(const division& leader, const sequence<const division*>& others) {
  if (leader.members) {
    return {leader.shares[leader.home()]};
  }
  sequence<share> pieces;
  for (const share& own : leader.shares) {
    for (std::size_t first = own.first; first < own.end(); first = pieces.back().end()) {
      std::size_t end = own.end();
      for (const division* const other : others) {
        end = other->members ? end : std::min(end, other->shares[other->owner_of(first)].end());
      }
      pieces.push_back({first, end - first, own.device});
    }
  }
  return pieces;
}

/// Puts a node of a narrow type behind one of the type in which it is computed, so that storing its
/// value on the way rounds nothing.
/// \return The node to store.
inline node_index unrounded(statement& work, node_index index) {
  const node value = work.nodes[index];
  if (value.arity == 0 || working_type(value.op.type) == value.op.type) {
    return index;
  }
  const auto retyped = [&](node_index child, element_type type) {
    return node{.op = {.kind = node_kind::apply,
                       .type = type,
                       .rank = value.op.rank,
                       .applied = &spellings::same},
                .at = value.at,
                .arity = 1,
                .child = {child}};
  };
  const node_index wide = work.add(retyped(work.add(value), working_type(value.op.type)));
  work.nodes[index] = retyped(wide, value.op.type);
  return wide;
}

/// Adds to `out` the nodes that give `part` of a node, all of whose descendants are divisible.
inline node_index narrow(const statement& work, node_index index, const area& part,
                         device_context& device, statement& out, piece_inputs& inputs) {
  node value = work.nodes[index];
  if (const divided* const leaf = as_divided(value)) {
    return leaf->lower_part(part, device, out, inputs);
  }
  for (std::size_t n = 0; n < value.arity; ++n) {
    const area needed = needed_of_child(work, work.nodes[index], n, part);
    value.child[n] = narrow(work, value.child[n], needed, device, out, inputs);
  }
  value.at = part.in(value.at);
  if (value.op.kind == node_kind::as_rows) {
    value.op.count = part.rows.count;
  }
  return out.add(value);
}

}  // namespace perch::detail
