/// \file
/// The bodies of `pick.hpp`.
#pragma once

#include <perch/backend/operations/fft/pick.hpp>
#include <perch/backend/operations/map/function.hpp>

#include <cstdint>

namespace perch::detail {

namespace functions {

inline constexpr function offset_of = cheap("a * b + c * d");

}  // namespace functions

window pick_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 3 && self.rank == 2, "a matrix, its rows and its columns");
  const node& source = definite(value.operand(0));
  const node& rows = value.operand(1);
  const node& cols = value.operand(2);
  require(source.rank == 2 && source.type == self.type, "a matrix of its own element type");
  require(rows.type == element_type::u64 && cols.type == element_type::u64 &&
              rows.at.rows == cols.at.rows && rows.at.cols == cols.at.cols,
          "64-bit indices of one shape");
  return {0, rows.at.rows, rows.at.cols};
}

/// It gathers from all the memory that the matrix spans.
term_index pick_operation::emit(const emission& wanted) const {
  if (wanted.operand(0).at.empty()) {
    return wanted.zero();
  }
  const node& self = wanted.value;
  array_ref source = wanted.planner.in_memory(self.child[0], working_type(self.type));
  const array_ref typed{0, {}, element_type::u64};
  const auto number = [&](std::uint64_t stride) {
    return wanted.to.add(constant_term(typed.type, stride));
  };
  const auto index = [&](node_index child) {
    return wanted.planner.emit(wanted.to, child, wanted.walk, nullptr);
  };
  const term offset{term_kind::apply,
                    typed,
                    {},
                    &functions::offset_of.source,
                    4,
                    {index(self.child[1]), number(source.at.down), index(self.child[2]),
                     number(source.at.across)}};
  source.at = {source.at.offset, source.at.last() - source.at.offset + 1, 1, 1, 0};
  return wanted.to.add({term_kind::gather, source, {}, nullptr, 1, {wanted.to.add(offset)}});
}

}  // namespace perch::detail
