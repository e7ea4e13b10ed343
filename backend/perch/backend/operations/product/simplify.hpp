/// \file
/// Rewrites products so that their factors are as plain as can be: scalars move out of them,
/// transposes move into them, and a chain is multiplied in the cheaper order.
#pragma once

#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/validate.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

/// Only ever appends nodes, so the statement as it was written stays intact.
class simplifier {
 public:
  explicit simplifier(statement& work) : work_(work) {}

  [[gnu::cold]] node_index simplified(node_index index) {
    node copy = at(index);
    if (copy.arity == 0) {
      return index;
    }
    for (std::size_t n = 0; n < copy.arity; ++n) {
      copy.child[n] = simplified(copy.child[n]);
    }
    if (copy.op.kind == node_kind::transpose) {
      return transpose(copy.child[0]);
    }
    if (copy.op.kind == node_kind::product) {
      return at(copy.child[0]).op.rank == 1
                 ? product(copy.op, transpose(copy.child[1]), copy.child[0])
                 : product(copy.op, copy.child[0], copy.child[1]);
    }
    return work_.add(copy);
  }

 private:
  [[nodiscard]] node at(node_index index) const { return work_.nodes[index]; }

  [[gnu::cold]] node_index add(node added) {
    added.at = shape_of(work_.nodes, added);
    return work_.add(added);
  }

  /// If the node only scales or negates one child, which child that is.
  [[nodiscard]] std::optional<std::size_t> scaled_child(const node& parent) const {
    if (parent.op.kind != node_kind::apply || parent.op.applied->linear == linearity::none) {
      return std::nullopt;
    }
    if (parent.arity == 1 || at(parent.child[1]).op.rank == 0) {
      return 0;
    }
    const bool scalar_first = at(parent.child[0]).op.rank == 0;
    return scalar_first && parent.op.applied->linear == linearity::in_each
               ? std::optional<std::size_t>(1)
               : std::nullopt;
  }

  [[nodiscard]] bool is_scaled_product(const node& value) const {
    const auto child = scaled_child(value);
    return child ? is_scaled_product(at(value.child[*child])) : value.op.kind == node_kind::product;
  }

  [[gnu::cold]] node_index rescaled(node scaling, std::size_t child, node_index replacement) {
    scaling.child[child] = replacement;
    scaling.op.rank = at(replacement).op.rank;
    return add(scaling);
  }

  [[gnu::cold]] node_index transpose(node_index index) {
    const node value = at(index);
    if (value.op.kind == node_kind::transpose) {
      return value.child[0];
    }
    if (value.op.kind == node_kind::product) {
      return product(value.op, transpose(value.child[1]), transpose(value.child[0]));
    }
    if (const auto child = scaled_child(value)) {
      return rescaled(value, *child, transpose(value.child[*child]));
    }
    return add(
        {.op = {node_kind::transpose, value.op.type, 2}, .at = {}, .arity = 1, .child = {index}});
  }

  /// The multiplications of (a b) c, less those of a (b c).
  [[nodiscard]] double cost_of_left_first(node_index a, node_index c) const {
    const auto p = static_cast<double>(at(a).at.rows);
    const auto q = static_cast<double>(at(a).at.cols);
    const auto r = static_cast<double>(at(c).at.rows);
    const auto s = static_cast<double>(at(c).at.cols);
    return p * r * (q + s) - q * s * (p + r);
  }

  [[gnu::cold]] node_index product(operation how, node_index left, node_index right) {
    const node a = at(left);
    const node b = at(right);
    // A matrix-vector product scales as it reads, so there a scalar moves only to free a chain.
    const bool hoists = b.op.rank == 2;
    if (const auto child = scaled_child(a); child && (hoists || is_scaled_product(a))) {
      return rescaled(a, *child, product(how, a.child[*child], right));
    }
    if (const auto child = scaled_child(b); child && hoists) {
      return rescaled(b, *child, product(how, left, b.child[*child]));
    }
    if (a.op.kind == node_kind::product && a.op.method == how.method &&
        cost_of_left_first(a.child[0], right) > 0) {
      return product(how, a.child[0], product(how, a.child[1], right));
    }
    if (b.op.kind == node_kind::product && b.op.method == how.method &&
        cost_of_left_first(left, b.child[1]) < 0) {
      return product(how, product(how, left, b.child[0]), b.child[1]);
    }
    how.rank = b.op.rank;
    return add({.op = how, .at = {}, .arity = 2, .child = {left, right}});
  }

  statement& work_;
};

}  // namespace perch::detail
