/// \file
/// What the descriptors of this family share. They work on rows, and take a vector for one.
#pragma once

#include <perch/backend/operations/map/rearrange.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <vector>

namespace perch::detail {

inline element_type spectrum_type(element_type type) {
  return needs_double(type) ? element_type::c64 : element_type::c32;
}

inline std::size_t row_length(const node& value) {
  return value.rank == 1 ? value.at.rows : value.at.cols;
}

/// The shape of a value like `model` whose rows have another length.
inline window with_row_length(const node& model, std::size_t length) {
  return model.rank == 1 ? window{0, length, 1} : window{0, model.at.rows, length};
}

/// Lays a job's body over the first operand as its result lies over the node, so that equal windows
/// in the two mean the same elements. From here on, the job is `turned` only if its formulas' rows
/// are the columns of a matrix.
inline void lay_body(const emission& wanted, job& host) {
  const window& operand = wanted.operand(0).at;
  host.body.rows = host.turned ? operand.cols : operand.rows;
  host.body.cols = host.turned ? operand.rows : operand.cols;
  host.turned = host.turned && wanted.value.rank == 2;
}

/// A node's rows in memory. A vector, and a broadcast of one, is a row that stands for all.
inline array_ref rows_in_memory(planning& planner, node_index index) {
  const node& value = planner.at(index);
  if (value.op->is.name == operations::as_rows.is.name) {
    return rows_in_memory(planner, value.child[0]);
  }
  array_ref stored = planner.in_memory(index, value.type);
  if (value.rank == 1) {
    stored.at = {stored.at.offset, 1, stored.at.rows, 0, stored.at.down};
  } else if (value.at.rows == any_extent) {
    stored.at.down = 0;
  }
  return stored;
}

/// Applies `step` to each node under a root, from the leaves up. It gets a node whose operands have
/// been rewritten, and gives the one that takes its place.
class bottom_up {
 public:
  using step = node_index (*)(planning&, const node&);

  bottom_up(planning& graph, step rewrite) : graph_(graph), rewrite_(rewrite) {}

  node_index operator()(node_index index) {
    node value = graph_.at(index);
    if (value.arity == 0) {
      return index;
    }
    if (index >= results_.size()) {
      results_.resize(index + 1, not_yet);
    } else if (results_[index] != not_yet) {
      return results_[index];
    }
    for (std::size_t n = 0; n < value.arity; ++n) {
      value.child[n] = (*this)(value.child[n]);
    }
    return results_[index] = rewrite_(graph_, value);
  }

 private:
  static constexpr node_index not_yet = ~node_index{0};

  planning& graph_;
  step rewrite_;
  std::vector<node_index> results_;
};

}  // namespace perch::detail
