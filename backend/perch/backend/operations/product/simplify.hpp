/// \file
/// Rewrites products so that their factors are as plain as can be: scalars move out of them,
/// transposes move into them, and a chain is multiplied in the cheaper order.
#pragma once

#include <perch/backend/operations/map/rearrange.hpp>
#include <perch/backend/operations/operation.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace perch::detail {

class simplifier {
 public:
  /// A `rewrite_rule`.
  static node_index simplify(planning& graph, node_index root) {
    return simplifier(graph).simplified(root);
  }

 private:
  explicit simplifier(planning& graph) : graph_(graph) {}

  /// A copy, since adding a node moves the others.
  [[nodiscard]] node at(node_index index) const { return graph_.at(index); }

  static bool is_product(const node& value) { return value.op->is.multiplies; }
  static bool is_transpose(const node& value) {
    return value.op->view_of({0, 1, 2, 2, 1}) == window{0, 2, 1, 1, 2};
  }

  /// A node that several others use is rewritten once.
  node_index simplified(node_index index) {
    if (at(index).arity == 0) {
      return index;
    }
    results_.resize(std::max<std::size_t>(results_.size(), index + 1), not_yet);
    if (results_[index] == not_yet) {
      const node_index result = rewritten(at(index));
      results_[index] = result;
    }
    return results_[index];
  }

  node_index rewritten(node value) {
    for (std::size_t n = 0; n < value.arity; ++n) {
      value.child[n] = simplified(value.child[n]);
    }
    if (is_transpose(value)) {
      return transpose(value.child[0]);
    }
    if (!is_product(value)) {
      return graph_.add(value);
    }
    return at(value.child[0]).rank == 1
               ? product(*value.op, transpose(value.child[1]), value.child[0])
               : product(*value.op, value.child[0], value.child[1]);
  }

  /// If the node only scales or negates one child, which child that is.
  [[nodiscard]] std::optional<std::size_t> scaled_child(const node& parent) const {
    if (parent.op->is.linear == linearity::none) {
      return std::nullopt;
    }
    if (parent.arity == 1 || at(parent.child[1]).rank == 0) {
      return 0;
    }
    const bool scalar_first = at(parent.child[0]).rank == 0;
    return scalar_first && parent.op->is.linear == linearity::in_each
               ? std::optional<std::size_t>(1)
               : std::nullopt;
  }

  [[nodiscard]] bool is_scaled_product(const node& value) const {
    const auto child = scaled_child(value);
    return child ? is_scaled_product(at(value.child[*child])) : is_product(value);
  }

  node_index rescaled(node scaling, std::size_t child, node_index replacement) {
    scaling.child[child] = replacement;
    scaling.rank = at(replacement).rank;
    return graph_.add(scaling);
  }

  node_index transpose(node_index index) {
    const node value = at(index);
    if (is_transpose(value)) {
      return value.child[0];
    }
    if (is_product(value)) {
      return product(*value.op, transpose(value.child[1]), transpose(value.child[0]));
    }
    if (const auto child = scaled_child(value)) {
      return rescaled(value, *child, transpose(value.child[*child]));
    }
    return graph_.add({.op = &operations::transpose,
                       .type = value.type,
                       .rank = 2,
                       .arity = 1,
                       .child = {index}});
  }

  /// The multiplications of (a b) c, less those of a (b c).
  [[nodiscard]] double cost_of_left_first(node_index a, node_index c) const {
    const auto p = static_cast<double>(at(a).at.rows);
    const auto q = static_cast<double>(at(a).at.cols);
    const auto r = static_cast<double>(at(c).at.rows);
    const auto s = static_cast<double>(at(c).at.cols);
    return p * r * (q + s) - q * s * (p + r);
  }

  node_index product(const operation& how, node_index left, node_index right) {
    const node a = at(left);
    const node b = at(right);
    // A matrix-vector product scales as it reads, so there a scalar moves only to free a chain.
    const bool hoists = b.rank == 2;
    if (const auto child = scaled_child(a); child && (hoists || is_scaled_product(a))) {
      return rescaled(a, *child, product(how, a.child[*child], right));
    }
    if (const auto child = scaled_child(b); child && hoists) {
      return rescaled(b, *child, product(how, left, b.child[*child]));
    }
    if (a.op == &how && cost_of_left_first(a.child[0], right) > 0) {
      return product(how, a.child[0], product(how, a.child[1], right));
    }
    if (b.op == &how && cost_of_left_first(left, b.child[1]) < 0) {
      return product(how, product(how, left, b.child[0]), b.child[1]);
    }
    return graph_.add(
        {.op = &how, .type = a.type, .rank = b.rank, .arity = 2, .child = {left, right}});
  }

  static constexpr node_index not_yet = ~node_index{0};

  planning& graph_;
  std::vector<node_index> results_;
};

}  // namespace perch::detail
