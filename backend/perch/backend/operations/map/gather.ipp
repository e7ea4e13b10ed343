/// \file
/// The bodies of `gather.hpp`.
#pragma once

#include <perch/backend/operations/map/gather.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail {

window gather_operation::validate(const linked_node& value) const {
  require(value.self.arity == 2, "elements and indices");
  const node& source = value.operand(0);
  const node& indices = value.operand(1);
  require(source.rank > 0 && source.type == value.self.type,
          "a vector or matrix of its own element type");
  require(facts(indices.type).kind == number_kind::integer &&
              std::max(source.rank, indices.rank) == value.self.rank && indices.rank > 0,
          "integer indices of its own rank");
  if (source.rank == 1) {
    return {0, indices.at.rows, indices.at.cols};
  }
  window shape{0, indices.at.rows, indices.rank == 1 ? any_extent : indices.at.cols};
  if (!unify(shape, {0, any_extent, definite(source).at.cols})) {
    fail<shape_error>({"cannot gather along each of ", source.at.cols,
                       " rows or columns by the indices for ", indices.at.cols});
  }
  return shape;
}

term_index gather_operation::emit(const emission& wanted) const {
  if (wanted.operand(0).at.empty()) {
    return wanted.zero();
  }
  const node& value = wanted.value;
  const array_ref source = wanted.planner.in_memory(value.child[0], working_type(value.type));
  const term_index row =
      wanted.operand(1).rank == value.rank
          ? wanted.planner.emit(wanted.to, value.child[1], wanted.walk, nullptr)
          : wanted.planner.emit_repeated(wanted.to, value.child[1], wanted.walk.down_rows());
  if (wanted.operand(0).rank == 1) {
    return wanted.to.add({term_kind::gather, source, {}, nullptr, 1, {row}});
  }
  const array_ref columns{0, {0, 0, 0, 0, 1}, element_type::u64};
  const term_index column =
      wanted.to.add({term_kind::position, wanted.walk.walk(columns, wanted.to)});
  return wanted.to.add({term_kind::gather, source, {}, nullptr, 2, {row, column}});
}

index_ranges gather_operation::needed(const linked_node& value, std::size_t n,
                                      const index_ranges& part) const {
  const index_ranges all = index_ranges::all_of(value.operand(n).at);
  return {n == 0 ? all.rows : part.rows, value.operand(n).rank == 2 ? part.cols : all.cols};
}

}  // namespace perch::detail
