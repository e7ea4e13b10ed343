/// \file
/// The bodies of `gather.hpp`.
#pragma once

#include <perch/backend/operations/map/gather.hpp>

#include <cstddef>

namespace perch::detail {

window gather_operation::validate(const linked_node& value) const {
  require(value.self.arity == 2, "a vector and indices");
  const node& source = value.operand(0);
  const node& indices = value.operand(1);
  require(source.rank == 1 && source.type == value.self.type, "a vector of its own element type");
  require(facts(indices.type).kind == number_kind::integer && indices.rank == value.self.rank,
          "integer indices of its own rank");
  return {0, indices.at.rows, indices.at.cols};
}

term_index gather_operation::emit(const emission& wanted) const {
  if (wanted.operand(0).at.empty()) {
    return wanted.zero();
  }
  const node& value = wanted.value;
  const array_ref source = wanted.planner.in_memory(value.child[0], working_type(value.type));
  const term_index index = wanted.planner.emit(wanted.to, value.child[1], wanted.walk, nullptr);
  return wanted.to.add({term_kind::gather, source, {}, nullptr, 1, {index}});
}

index_ranges gather_operation::needed(const linked_node& value, std::size_t n,
                                      const index_ranges& part) const {
  return n == 0 ? index_ranges::all_of(value.operand(0).at) : part;
}

}  // namespace perch::detail
