/// \file
/// The values of a statement. The graph owns what its nodes refer to, and has each value once.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/leaves.hpp>
#include <perch/backend/operations/node.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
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
  PERCH_DECL explicit owning_callee(std::shared_ptr<const operation> made);

  std::shared_ptr<const operation> owner;
};

/// A leaf whose value a `procedure` gives.
struct procedure_call {
  std::shared_ptr<const operation> steps;
  tensor_type type;
  window at;
};

/// A scalar that has never been assigned is the constant zero.
PERCH_DECL node load_node(const tensor& leaf);

class graph {
 public:
  /// The walks over a graph recurse, and must fit a thread's stack.
  static constexpr std::size_t most_depth = 1000;

  [[nodiscard]] const node& operator[](node_index index) const { return nodes_[index]; }
  [[nodiscard]] std::span<const node> nodes() const { return nodes_; }
  [[nodiscard]] linked_node linked(const node& value) const { return {value, nodes_}; }

  /// The descriptors that were made at run time.
  [[nodiscard]] std::span<const std::shared_ptr<const operation>> descriptors() const {
    return descriptors_;
  }

  /// Keeps a descriptor alive, for a node that is copied from another graph.
  PERCH_DECL void keep(const std::shared_ptr<const operation>& descriptor);

  /// Whether a scalar that has never been assigned stands here as zero.
  [[nodiscard]] bool has_unassigned_scalar() const { return has_unassigned_scalar_; }

  /// What was added last.
  [[nodiscard]] node_index root() const { return root_; }

  /// Adds a node, whose operands are here already, unless an equal one is.
  PERCH_DECL node_index add(const node& added);

  /// Adds a node that stands apart even from an equal one, so that it can be replaced alone.
  PERCH_DECL node_index add_unshared(const node& added);

  PERCH_DECL node_index add(const tensor& leaf);

  PERCH_DECL node_index add(const literal& leaf);

  /// Each use of a procedure is a node of its own, since each may be replaced in its own way.
  PERCH_DECL node_index add(const procedure_call& leaf);

  PERCH_DECL node_index add(const callee& called, std::initializer_list<node_index> operands);

  PERCH_DECL node_index add(const owning_callee& called,
                            std::initializer_list<node_index> operands);

  /// Puts another node of the same value and shape in the place of one.
  void replace(node_index index, const node& equal) { nodes_[index] = equal; }

  PERCH_DECL void replace(node_index index, tensor value);

  PERCH_DECL void replace(node_index index, const procedure_call& leaf);

  /// The tensor by which a node has been replaced last, if it is that node.
  [[nodiscard]] PERCH_DECL tensor* latest_result(node_index index);

  /// Whether any node satisfies `wanted`, even one that no other uses.
  template <std::predicate<const node&> Predicate>
  [[nodiscard]] bool any(const Predicate& wanted) const {
    return std::any_of(nodes_.begin(), nodes_.end(), wanted);
  }

  /// Checks every node against its operands, and works out its shape.
  PERCH_DECL void validate();

 private:
  static constexpr node_index no_node = ~node_index{0};

  PERCH_DECL static bool are_equal(const node& a, const node& b);

  /// It leaves out the shape, which validation changes.
  PERCH_DECL static std::uint64_t hash_of(const node& value);

  /// The entry of the table that has an equal node, or else the free one where this belongs.
  PERCH_DECL node_index& entry_for(const node& value);

  PERCH_DECL void grow_table();

  std::vector<node> nodes_;
  std::vector<std::uint16_t> depths_;
  std::vector<node_index> table_;  ///< Open addressing, by `hash_of`.
  node_index root_ = 0;
  std::vector<std::shared_ptr<const void>> owned_;
  std::vector<std::shared_ptr<const operation>> descriptors_;
  std::vector<tensor> results_;
  bool has_unassigned_scalar_ = false;
};

}  // namespace perch::detail
