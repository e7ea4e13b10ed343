/// \file
/// One value in the graph of a statement, as plain data.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/shape.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace perch::detail {

class operation;
class storage;

using node_index = std::uint32_t;

struct node {
  const operation* op = nullptr;
  element_type type = element_type::f32;
  std::uint8_t rank = 0;
  window at = {};  ///< A leaf's elements. In other nodes, validation fills in the rows and columns.
  storage* source = nullptr;  ///< Of a load.
  constant value = {};        ///< Of a constant.
  std::uint8_t arity = 0;
  std::array<node_index, most_arguments> child = {};

  [[nodiscard]] std::span<const node_index> children() const { return {child.data(), arity}; }
  [[nodiscard]] std::string shape() const { return describe_shape(rank, at.rows, at.cols); }

  /// False for a broadcast that takes its repeats from the operands beside it.
  [[nodiscard]] bool is_definite() const { return at.rows != any_extent && at.cols != any_extent; }
};

/// A node whose shape nothing else can supply.
PERCH_DECL const node& definite(const node& value);

/// A node among the others of its graph, through which its operands are found.
struct linked_node {
  const node& self;
  std::span<const node> nodes;

  [[nodiscard]] const node& operand(std::size_t n) const { return nodes[self.child[n]]; }
};

/// The shape of those operands that are not scalars.
PERCH_DECL window common_shape(const linked_node& parent);

}  // namespace perch::detail
