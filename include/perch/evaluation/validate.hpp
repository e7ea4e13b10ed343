/// \file
/// Works out the shape of every node, and refuses shapes that do not fit.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/backend/text.hpp>
#include <perch/evaluation/statement.hpp>

#include <cstddef>

namespace perch::detail {

/// Whether `a` and `b` can be the same shape. If so, `a` takes the extents that only `b` has.
inline bool unify(window& a, const window& b) {
  const auto fits = [](std::size_t x, std::size_t y) {
    return x == y || x == any_extent || y == any_extent;
  };
  if (!fits(a.rows, b.rows) || !fits(a.cols, b.cols)) {
    return false;
  }
  a.rows = a.rows == any_extent ? b.rows : a.rows;
  a.cols = a.cols == any_extent ? b.cols : a.cols;
  return true;
}

/// A node whose shape nothing else can supply.
inline const node& definite(const node& value) {
  if (value.op.rank > 0 && (value.at.rows == any_extent || value.at.cols == any_extent)) {
    fail<shape_error>({"the shape of ", value.shape(),
                       " is incomplete: give as_rows or as_columns the number of repeats"});
  }
  return value;
}

inline window common_shape(const sequence<node>& nodes, const node& parent) {
  window shape{0, any_extent, any_extent};
  for (const node_index index : parent.children()) {
    const node& child = nodes[index];
    if (child.op.rank > 0 && !unify(shape, child.at)) {
      fail<shape_error>({"cannot combine ", describe_shape(child.op.rank, shape.rows, shape.cols),
                         " with ", child.shape(), " element by element"});
    }
  }
  return shape;
}

[[gnu::cold]] inline window product_shape(const node& left, const node& right) {
  const bool vector_first = left.op.rank == 1;
  if ((vector_first ? left.at.rows : left.at.cols) != right.at.rows) {
    fail<shape_error>({"cannot multiply ", left.shape(), " by ", right.shape()});
  }
  return vector_first ? window{0, right.at.cols, 1} : window{0, left.at.rows, right.at.cols};
}

[[gnu::cold]] inline window batch_shape(const node& left, const node& right, std::size_t count) {
  const bool fits = count == 0 ? left.at.rows == 0 && right.at.rows == 0
                               : left.at.rows % count == 0 && right.at.rows % count == 0 &&
                                     right.at.rows / count == left.at.cols;
  if (!fits) {
    fail<shape_error>({"cannot multiply ", left.shape(), " by ", right.shape(), " as stacks of ",
                       count, " matrices"});
  }
  return {0, left.at.rows, right.at.cols};
}

[[gnu::cold]] inline window sparse_product_shape(const sparse_shape& left, const node& right) {
  return product_shape({.op = {.rank = 2}, .at = {0, left.rows, left.cols}}, right);
}

[[gnu::cold]] inline window reduced_shape(const sequence<node>& nodes, const node& reduction) {
  const node& body = definite(nodes[reduction.child[0]]);
  common_shape(nodes, reduction);
  const bool whole = reduction.op.kind == node_kind::reduce_whole;
  const bool nothing_to_reduce = whole ? body.at.empty() : body.at.cols == 0 && body.at.rows != 0;
  if (nothing_to_reduce && reduction.op.reduce >= reducer::min) {
    fail<shape_error>({"there is no least or greatest of no elements, in ", body.shape()});
  }
  return {0, whole ? reduction.arity : body.at.rows, 1};
}

inline window shape_of(const sequence<node>& nodes, const node& parent) {
  const node& first = nodes[parent.child[0]];
  switch (parent.op.kind) {
    case node_kind::load:
    case node_kind::constant:
    case node_kind::position:
    case node_kind::procedure:
      return parent.at;
    case node_kind::apply:
      return parent.op.rank == 0 ? window{0, 1, 1} : common_shape(nodes, parent);
    case node_kind::transpose:
      return {0, first.at.cols, first.at.rows};
    case node_kind::as_rows:
      return {0, parent.op.count, first.at.rows};
    case node_kind::product:
      return product_shape(definite(first), definite(nodes[parent.child[1]]));
    case node_kind::batched_product:
      return batch_shape(definite(first), definite(nodes[parent.child[1]]), parent.op.count);
    case node_kind::sparse_product:
      return sparse_product_shape(*parent.op.sparse, definite(nodes[parent.children().back()]));
    case node_kind::reduce_rows:
    case node_kind::reduce_whole:
      return reduced_shape(nodes, parent);
    case node_kind::gather:
      return {0, nodes[parent.child[1]].at.rows, nodes[parent.child[1]].at.cols};
    case node_kind::scan:
    case node_kind::elsewhere:
      break;
  }
  return {0, definite(first).at.rows, first.at.cols};
}

[[gnu::noinline]] inline void infer_shapes(statement& work) {
  for (node& each : work.nodes) {
    each.at = shape_of(work.nodes, each);
  }
}

inline void check_targets(const statement& work) {
  for (const assignment& each : work.assignments) {
    const node& value = work.nodes[each.root];
    if (each.indices) {
      const node& indices = work.nodes[*each.indices];
      if (value.at.rows != indices.at.rows) {
        fail<shape_error>({"cannot scatter ", value.shape(), " by ", indices.at.rows, " indices"});
      }
    } else if (window shape = value.at;
               each.summed_by == nullptr && !unify(shape, each.target->at)) {
      fail<shape_error>({"cannot assign ", value.shape(), " to ", each.target->shape()});
    }
  }
}

}  // namespace perch::detail
