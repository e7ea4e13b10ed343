/// \file
/// The bodies of `function.hpp`.
#pragma once

#include <perch/backend/operations/map/function.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace perch::detail {

window function::validate(const linked_node& value) const {
  const node& self = value.self;
  std::uint8_t rank = 0;
  for (std::size_t n = 0; n < self.arity; ++n) {
    const node& argument = value.operand(n);
    require(n < converted_arguments_ || argument.type == self.type, "operands of one element type");
    require(argument.rank == 0 || argument.rank == self.rank, "operands of one rank, or scalars");
    rank = std::max(rank, argument.rank);
  }
  require(self.arity > 0 && rank == self.rank, "an operand of its own rank");
  require(!source.code.empty(), "an element type for which it is defined");
  return rank == 0 ? window{0, 1, 1} : common_shape(value);
}

term_index function::emit(const emission& wanted) const {
  term call{term_kind::apply, {0, {}, wanted.value.type}, {}, &source};
  for (const node_index child : wanted.value.children()) {
    const term_index argument = wanted.planner.emit(wanted.to, child, wanted.walk, wanted.host);
    call.arguments[call.arity++] = argument;
  }
  return wanted.to.add(call);
}

}  // namespace perch::detail
