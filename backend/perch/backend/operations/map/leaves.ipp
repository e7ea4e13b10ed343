/// \file
/// The bodies of `leaves.hpp`.
#pragma once

#include <perch/backend/operations/map/leaves.hpp>

namespace perch::detail {

window leaf_operation::validate(const linked_node& value) const {
  require(value.self.arity == 0, "no operands");
  require(kind_ != term_kind::position || value.self.type == element_type::u64,
          "64-bit unsigned elements");
  return value.self.at;
}

term_index leaf_operation::emit(const emission& wanted) const {
  const node& leaf = wanted.value;
  if (kind_ == term_kind::constant) {
    return wanted.to.add(
        {.kind = kind_, .source = {0, {}, leaf.type}, .value = leaf.value, .origin = wanted.index});
  }
  const array_ref elements = is.stored ? wanted.planner.in_memory(wanted.index, leaf.type)
                                       : array_ref{0, leaf.at, leaf.type};
  return wanted.to.add({kind_, wanted.walk.walk(elements, wanted.to)});
}

}  // namespace perch::detail
