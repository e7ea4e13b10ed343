/// \file
/// The values of a statement. The graph owns what its nodes refer to, and has each value once.
#pragma once

#include <perch/backend/operations/map/leaves.hpp>
#include <perch/backend/operations/node.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

/// A leaf without storage: a constant, or positions.
struct literal {
  const operation* op;
  element_type type;
  std::uint8_t rank;
  window at;
  constant value = {};
};

/// A node without its operands.
struct callee {
  const operation* op;
  element_type type = element_type::f32;
  std::uint8_t rank = 0;
  bool writable = false;  ///< The operand is a container or view that is not const.
  std::size_t rows = 0;   ///< For an operation that `sets_rows`.
};

/// The same for a descriptor that was made at run time.
struct owning_callee : callee {
  explicit owning_callee(std::shared_ptr<const operation> made)
      : callee{made.get()}, owner(std::move(made)) {}

  std::shared_ptr<const operation> owner;
};

/// A leaf whose value a `procedure` gives.
struct procedure_call {
  std::shared_ptr<const operation> steps;
  tensor_type type;
  window at;
};

/// A scalar that has never been assigned is the constant zero.
inline node load_node(const tensor& leaf) {
  if (leaf.type.rank == 0 && leaf.at.empty()) {
    return {&operations::constant, leaf.type.element, 0, {0, 1, 1}};
  }
  return {&operations::load, leaf.type.element, leaf.type.rank, leaf.at, leaf.data.get()};
}

class graph {
 public:
  /// The walks over a graph recurse, and must fit a thread's stack.
  static constexpr std::size_t most_depth = 1000;

  [[nodiscard]] const node& operator[](node_index index) const { return nodes_[index]; }
  [[nodiscard]] std::span<const node> nodes() const { return nodes_; }
  [[nodiscard]] linked_node linked(const node& value) const { return {value, nodes_}; }

  /// What was added last.
  [[nodiscard]] node_index root() const { return root_; }

  /// Adds a node, whose operands are here already, unless an equal one is.
  node_index add(const node& added) {
    if (2 * nodes_.size() >= table_.size()) {
      grow_table();
    }
    node_index& entry = entry_for(added);
    if (entry == no_node) {
      entry = add_unshared(added);
    }
    return root_ = entry;
  }

  /// Adds a node that stands apart even from an equal one, so that it can be replaced alone.
  node_index add_unshared(const node& added) {
    std::size_t depth = 1;
    for (const node_index child : added.children()) {
      if (child >= nodes_.size()) {
        fail<error>({added.op->is.name, " has an operand that is not in its statement"});
      }
      depth = std::max<std::size_t>(depth, depths_[child] + 1U);
    }
    if (depth > most_depth) {
      fail<error>({"an expression is nested more than ", most_depth, " deep: split it"});
    }
    nodes_.push_back(added);
    depths_.push_back(static_cast<std::uint16_t>(depth));
    return root_ = static_cast<node_index>(nodes_.size() - 1);
  }

  node_index add(const tensor& leaf) {
    owned_.push_back(leaf.data);
    return add(load_node(leaf));
  }

  node_index add(const literal& leaf) {
    return add(node{leaf.op, leaf.type, leaf.rank, leaf.at, nullptr, leaf.value});
  }

  /// Each use of a procedure is a node of its own, since each may be replaced in its own way.
  node_index add(const procedure_call& leaf) {
    owned_.push_back(leaf.steps);
    return add_unshared({leaf.steps.get(), leaf.type.element, leaf.type.rank, leaf.at});
  }

  node_index add(const callee& called, std::initializer_list<node_index> operands) {
    if (operands.size() > most_arguments) {
      fail<error>({called.op->is.name, " has more than ", most_arguments, " operands"});
    }
    node added{called.op, called.type, called.rank, {0, called.rows}};
    added.arity = static_cast<std::uint8_t>(operands.size());
    std::copy(operands.begin(), operands.end(), added.child.begin());
    // The processes of a team check indices together, so all must do it equally often.
    return called.op->is.checks_indices != nullptr ? add_unshared(added) : add(added);
  }

  node_index add(const owning_callee& called, std::initializer_list<node_index> operands) {
    owned_.push_back(called.owner);
    return add(static_cast<const callee&>(called), operands);
  }

  /// Puts another node of the same value and shape in the place of one.
  void replace(node_index index, const node& equal) { nodes_[index] = equal; }

  void replace(node_index index, tensor value) {
    value.type.rank = nodes_[index].rank;
    replace(index, load_node(value));
    results_.push_back(std::move(value));
  }

  void replace(node_index index, const procedure_call& leaf) {
    owned_.push_back(leaf.steps);
    replace(index, node{leaf.steps.get(), leaf.type.element, leaf.type.rank, leaf.at});
  }

  /// The tensor by which a node has been replaced last, if it is that node.
  [[nodiscard]] tensor* latest_result(node_index index) {
    const bool is_it = !results_.empty() && nodes_[index].source == results_.back().data.get();
    return is_it ? &results_.back() : nullptr;
  }

  /// Whether any node satisfies `wanted`, even one that no other uses.
  template <std::predicate<const node&> Predicate>
  [[nodiscard]] bool any(const Predicate& wanted) const {
    return std::any_of(nodes_.begin(), nodes_.end(), wanted);
  }

  /// Checks every node against its operands, and works out its shape.
  void validate() {
    for (node& each : nodes_) {
      each.at = each.op->validate(linked(each));
    }
  }

 private:
  static constexpr node_index no_node = ~node_index{0};

  static bool are_equal(const node& a, const node& b) {
    return a.op == b.op && a.type == b.type && a.rank == b.rank && a.at == b.at &&
           a.source == b.source && a.arity == b.arity && a.child == b.child &&
           a.value.bytes == b.value.bytes;
  }

  /// It leaves out the shape, which validation changes.
  static std::uint64_t hash_of(const node& value) {
    std::uint64_t hash =
        reinterpret_cast<std::uintptr_t>(value.op) ^ reinterpret_cast<std::uintptr_t>(value.source);
    const auto mix = [&](std::uint64_t word) {
      hash = (hash ^ word ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
    };
    mix(value.at.offset);
    mix(std::bit_cast<std::array<std::uint64_t, 2>>(value.value)[0]);
    for (const node_index child : value.children()) {
      mix(child);
    }
    return hash >> 32;
  }

  /// The entry of the table that has an equal node, or else the free one where this belongs.
  node_index& entry_for(const node& value) {
    for (std::size_t place = hash_of(value);; ++place) {
      node_index& entry = table_[place & (table_.size() - 1)];
      if (entry == no_node || are_equal(nodes_[entry], value)) {
        return entry;
      }
    }
  }

  void grow_table() {
    constexpr std::size_t usual_nodes = 8;
    nodes_.reserve(usual_nodes);
    depths_.reserve(usual_nodes);
    table_.assign(std::bit_ceil(4 * std::max(nodes_.size(), usual_nodes)), no_node);
    for (node_index index = 0; index < nodes_.size(); ++index) {
      entry_for(nodes_[index]) = index;
    }
  }

  std::vector<node> nodes_;
  std::vector<std::uint16_t> depths_;
  std::vector<node_index> table_;  ///< Open addressing, by `hash_of`.
  node_index root_ = 0;
  std::vector<std::shared_ptr<const void>> owned_;
  std::vector<tensor> results_;
};

}  // namespace perch::detail
