/// \file
/// The bodies of `graph.hpp`.
#pragma once

#include <perch/backend/fingerprint.hpp>
#include <perch/evaluation/graph.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <utility>

namespace perch::detail {

owning_callee::owning_callee(std::shared_ptr<const operation> made)
    : callee{made.get()}, owner(std::move(made)) {}

node load_node(const tensor& leaf) {
  if (leaf.type.rank == 0 && leaf.at.empty()) {
    return {&operations::constant, leaf.type.element, 0, {0, 1, 1}};
  }
  return {&operations::load, leaf.type.element, leaf.type.rank, leaf.at, leaf.data.get()};
}

node_index graph::add(const node& added) {
  if (2 * nodes_.size() >= table_.size()) {
    grow_table();
  }
  node_index& entry = entry_for(added);
  if (entry == no_node) {
    entry = add_unshared(added);
  }
  return root_ = entry;
}

node_index graph::add_unshared(const node& added) {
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

node_index graph::add(const tensor& leaf) {
  has_unassigned_scalar_ = has_unassigned_scalar_ || (leaf.type.rank == 0 && leaf.at.empty());
  owned_.reserve(4);
  owned_.push_back(leaf.data);
  return add(load_node(leaf));
}

node_index graph::add(const literal& leaf) {
  return add(node{leaf.op, leaf.type, leaf.rank, leaf.at, nullptr, leaf.value});
}

node_index graph::add(const procedure_call& leaf) {
  owned_.push_back(leaf.steps);
  return add_unshared({leaf.steps.get(), leaf.type.element, leaf.type.rank, leaf.at});
}

node_index graph::add(const callee& called, std::initializer_list<node_index> operands) {
  if (operands.size() > most_arguments) {
    fail<error>({called.op->is.name, " has more than ", most_arguments, " operands"});
  }
  node added{called.op, called.type, called.rank, {0, called.rows}};
  added.arity = static_cast<std::uint8_t>(operands.size());
  std::copy(operands.begin(), operands.end(), added.child.begin());
  // The processes of a team check indices together, so all must do it equally often.
  return called.op->is.checks_indices != nullptr ? add_unshared(added) : add(added);
}

node_index graph::add(const owning_callee& called, std::initializer_list<node_index> operands) {
  keep(called.owner);
  return add(static_cast<const callee&>(called), operands);
}

void graph::keep(const std::shared_ptr<const operation>& descriptor) {
  if (std::find(descriptors_.begin(), descriptors_.end(), descriptor) == descriptors_.end()) {
    descriptors_.push_back(descriptor);
  }
}

void graph::replace(node_index index, tensor value) {
  value.type.rank = nodes_[index].rank;
  replace(index, load_node(value));
  results_.push_back(std::move(value));
}

void graph::replace(node_index index, const procedure_call& leaf) {
  owned_.push_back(leaf.steps);
  replace(index, node{leaf.steps.get(), leaf.type.element, leaf.type.rank, leaf.at});
}

tensor* graph::latest_result(node_index index) {
  const bool is_it = !results_.empty() && nodes_[index].source == results_.back().data.get();
  return is_it ? &results_.back() : nullptr;
}

void graph::validate() {
  for (node& each : nodes_) {
    each.at = each.op->validate(linked(each));
  }
}

bool graph::are_equal(const node& a, const node& b) {
  return a.op == b.op && a.type == b.type && a.rank == b.rank && a.at == b.at &&
         a.source == b.source && a.arity == b.arity && a.child == b.child &&
         a.value.bytes == b.value.bytes;
}

std::uint64_t graph::hash_of(const node& value) {
  std::uint64_t hash =
      reinterpret_cast<std::uintptr_t>(value.op) ^ reinterpret_cast<std::uintptr_t>(value.source);
  hash = mixed(hash, value.at.offset);
  hash = mixed(hash, std::bit_cast<std::array<std::uint64_t, 2>>(value.value)[0]);
  for (const node_index child : value.children()) {
    hash = mixed(hash, child);
  }
  return hash >> 32;
}

node_index& graph::entry_for(const node& value) {
  for (std::size_t place = hash_of(value);; ++place) {
    node_index& entry = table_[place & (table_.size() - 1)];
    if (entry == no_node || are_equal(nodes_[entry], value)) {
      return entry;
    }
  }
}

void graph::grow_table() {
  constexpr std::size_t usual_nodes = 8;
  nodes_.reserve(usual_nodes);
  depths_.reserve(usual_nodes);
  table_.assign(std::bit_ceil(4 * std::max(nodes_.size(), usual_nodes)), no_node);
  for (node_index index = 0; index < nodes_.size(); ++index) {
    entry_for(nodes_[index]) = index;
  }
}

}  // namespace perch::detail
