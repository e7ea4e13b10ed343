/// \file
/// The bodies of `narrow.hpp`.
#pragma once

#include <perch/evaluation/divided/narrow.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace perch::detail {

/// Adds the divisions of the leaves whose rows run along the piece in `part`, leftmost first.
inline void find_divisions(const statement& work, node_index index, const index_ranges& part,
                           std::vector<const division*>& found) {
  const node& value = work[index];
  if (const divided* const leaf = as_divided(value); leaf != nullptr) {
    if (part.rows.piece_of != nullptr && !leaf->rows().shares.empty()) {
      found.push_back(&leaf->rows());
    }
  } else if (value.op->is.divisible) {
    for (std::size_t n = 0; n < value.arity; ++n) {
      find_divisions(work, value.child[n], value.op->needed(work.linked(value), n, part), found);
    }
  }
}

index_ranges piece_of_node(const node& value, along direction, const stretch& piece) {
  index_ranges part = index_ranges::all_of(value.at);
  (direction == along::rows ? part.rows : part.cols) = piece;
  return part;
}

std::vector<const division*> divisions_of(const statement& work, node_index index,
                                          along direction) {
  const division any;
  std::vector<const division*> found;
  find_divisions(work, index, piece_of_node(work[index], direction, {0, 0, &any}), found);
  return found;
}

std::vector<share> pieces_of(const division& leader, const std::vector<const division*>& others) {
  if (leader.members) {
    return {leader.shares[leader.home()]};
  }
  std::vector<share> pieces;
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

node_index unrounded(statement& work, node_index index) {
  const node value = work[index];
  if (value.arity == 0 || working_type(value.type) == value.type) {
    return index;
  }
  const auto retyped = [&](node_index child, element_type type) {
    return node{.op = &functions::same,
                .type = type,
                .rank = value.rank,
                .at = value.at,
                .arity = 1,
                .child = {child}};
  };
  const node_index wide =
      work.add_unshared(retyped(work.add_unshared(value), working_type(value.type)));
  work.replace(index, retyped(wide, value.type));
  return wide;
}

node_index narrow(const statement& work, node_index index, const index_ranges& part,
                  device_context& device, statement& out, piece_inputs& inputs) {
  node value = work[index];
  if (const divided* const leaf = as_divided(value)) {
    return leaf->lower_part(part, device, out, inputs);
  }
  for (std::size_t n = 0; n < value.arity; ++n) {
    const index_ranges needed = value.op->needed(work.linked(work[index]), n, part);
    value.child[n] = narrow(work, value.child[n], needed, device, out, inputs);
  }
  value.at = part.in(value.at);
  for (const std::shared_ptr<const operation>& made : work.descriptors()) {
    if (made.get() == value.op) {
      out.keep(made);
    }
  }
  return out.add(value);
}

}  // namespace perch::detail
