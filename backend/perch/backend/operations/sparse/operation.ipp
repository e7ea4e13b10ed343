/// \file
/// The bodies of `operation.hpp`, other than its launchers.
#pragma once

#include <perch/backend/fingerprint.hpp>
#include <perch/backend/operations/product/operation.hpp>
#include <perch/backend/operations/sparse/operation.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace perch::detail {

window sparse_product_operation::validate(const linked_node& value) const {
  require(value.self.arity >= 3, "entries, a pattern and a dense factor");
  const node& entries = value.operand(0);
  const node& dense = value.operand(value.self.arity - 1U);
  require(entries.type == value.self.type && dense.type == value.self.type,
          "factors of its own element type");
  require(entries.rank == 1 && dense.rank > 0 && dense.rank == value.self.rank,
          "a dense factor of its own rank");
  return product_shape({.rank = 2, .at = {0, shape.rows, shape.cols}}, definite(dense));
}

void sparse_product_operation::describe(const emission& wanted, job& host) const {
  planning& planner = wanted.planner;
  const axes over = orient(host.body, wanted.operand(0).at, 1);
  host.body.values.push_back(planner.emit(host.body, wanted.value.child[0], over, nullptr));
  for (const node_index array : wanted.value.children().subspan(1)) {
    host.arrays.push_back(planner.in_memory(array, planner.at(array).type));
  }
}

std::optional<std::uint64_t> sparse_product_operation::identity() const {
  return fingerprint(std::array<std::uint64_t, 5>{reinterpret_cast<std::uintptr_t>(launcher_),
                                                  shape.rows, shape.cols, shape.pieces,
                                                  shape.longest_row});
}

}  // namespace perch::detail
