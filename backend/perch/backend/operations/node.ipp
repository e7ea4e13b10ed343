/// \file
/// The bodies of `node.hpp`.
#pragma once

#include <perch/backend/operations/node.hpp>

#include <cstddef>

namespace perch::detail {

const node& definite(const node& value) {
  if (value.rank > 0 && !value.is_definite()) {
    fail<shape_error>({"the shape of ", value.shape(),
                       " is incomplete: give as_rows or as_columns the number of repeats"});
  }
  return value;
}

window common_shape(const linked_node& parent) {
  window shape{0, any_extent, any_extent};
  for (std::size_t n = 0; n < parent.self.arity; ++n) {
    const node& child = parent.operand(n);
    if (child.rank > 0 && !unify(shape, child.at)) {
      fail<shape_error>({"cannot combine ", describe_shape(child.rank, shape.rows, shape.cols),
                         " with ", child.shape(), " element by element"});
    }
  }
  return shape;
}

}  // namespace perch::detail
