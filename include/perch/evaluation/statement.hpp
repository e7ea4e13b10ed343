/// \file
/// An assignment as plain data: a flat list of nodes, and where their values go.
#pragma once

#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace perch::detail {

enum class node_kind : std::uint8_t {
  load,
  constant,
  position,  ///< The numbers `offset + i * down + j * across`.
  apply,
  transpose,
  as_rows,  ///< A matrix whose every row is the vector.
  product,
  batched_product,  ///< Of two stacks of matrices.
  sparse_product,   ///< Its children: the entries, the arrays of their pattern, a dense factor.
  reduce_rows,
  reduce_whole,  ///< One element for each child.
  scan,
  gather,     ///< The elements of the first child at the indices in the second.
  elsewhere,  ///< The child, evaluated on another device.
  procedure,  ///< What a `procedure` gives.
};

struct statement;
class divided;
using node_index = std::uint16_t;

/// A value that takes more than kernels in a row, such as the solution of a system. It is computed
/// before the rest of its statement is planned.
class procedure {
 public:
  virtual ~procedure() = default;

  /// The device of its leftmost container.
  [[nodiscard]] virtual device_context& home() const = 0;

  /// The value, for a statement that runs on `device`.
  [[nodiscard]] virtual tensor run(device_context& device) const = 0;

  /// Lets a value that lies on several devices replace the work above it, up to `root`, by loads of
  /// `results`, so that it need not be brought together.
  virtual void spread(statement& /*work*/, node_index /*root*/, device_context& /*device*/,
                      sequence<tensor>& /*results*/) const {}

  /// Itself, if its rows are divided among devices.
  [[nodiscard]] virtual const divided* as_divided() const { return nullptr; }
};

/// What an inner node does. Each kind reads only the members that name it.
struct operation {
  node_kind kind = node_kind::load;
  element_type type = element_type::f32;
  std::uint8_t rank = 0;
  reducer reduce = reducer::sum;
  bool exclusive = false;                ///< scan
  bool trusted = false;                  ///< gather: the indices need no check.
  bool writable = false;                 ///< transpose: of a container or view that is not const.
  const function* applied = nullptr;     ///< apply
  std::size_t count = any_extent;        ///< as_rows, batched_product
  device_context* device = nullptr;      ///< elsewhere
  product_method method = nullptr;       ///< product
  const procedure* steps = nullptr;      ///< procedure
  const sparse_shape* sparse = nullptr;  ///< sparse_product
  job_launcher launcher = nullptr;       ///< sparse_product
};

/// A leaf without storage: a constant, or positions.
struct literal {
  node_kind kind;
  element_type type;
  std::uint8_t rank;
  window at;
  constant value = {};
};

/// A leaf whose value a procedure gives.
struct procedure_call {
  std::shared_ptr<const procedure> steps;
  tensor_type type;
  window at;
};

struct node {
  operation op;
  window at;  ///< A leaf's elements. In other nodes, validation fills in the rows and columns.
  storage* source = nullptr;
  constant value = {};
  std::uint8_t arity = 0;
  std::array<node_index, most_arguments> child = {};

  [[nodiscard]] std::span<const node_index> children() const { return {child.data(), arity}; }
  [[nodiscard]] std::string shape() const { return describe_shape(op.rank, at.rows, at.cols); }
};

/// A scalar that has never been assigned is the constant zero.
inline node load_node(const tensor& leaf) {
  if (leaf.type.rank == 0 && leaf.at.empty()) {
    return {.op = {node_kind::constant, leaf.type.element}, .at = {0, 1, 1}};
  }
  return {.op = {node_kind::load, leaf.type.element, leaf.type.rank},
          .at = leaf.at,
          .source = leaf.data.get()};
}

struct assignment {
  const tensor* target;
  node_index root;
  std::optional<node_index> indices = {};  ///< For a scatter: where in the target each value goes.
  triangle changed = triangle::both;       ///< Outside it, the value is promised to be the old one.
  /// If set, the target is a scalar that nothing here reads, and gets the sum of the values. Such
  /// assignments follow one to a vector, and where they load that vector they see its new value.
  job_launcher summed_by = nullptr;
};

/// A node's children come before it. The expression from which the nodes were lowered keeps their
/// storages alive.
struct statement {
  sequence<node> nodes;
  sequence<assignment> assignments;  ///< Made together: each reads what was there before.

  [[gnu::noinline]] node_index add(const node& added) {
    nodes.push_back(added);
    return static_cast<node_index>(nodes.size() - 1);
  }

  [[gnu::noinline]] node_index add(const tensor& leaf) { return add(load_node(leaf)); }

  [[gnu::noinline]] node_index add(const literal& leaf) {
    return add(node{.op = {leaf.kind, leaf.type, leaf.rank}, .at = leaf.at, .value = leaf.value});
  }

  node_index add(const procedure_call& leaf) {
    return add(node{.op = {.kind = node_kind::procedure,
                           .type = leaf.type.element,
                           .rank = leaf.type.rank,
                           .steps = leaf.steps.get()},
                    .at = leaf.at});
  }

  [[gnu::noinline]] node_index add(const operation& op,
                                   std::initializer_list<node_index> children) {
    node added{.op = op, .at = {}, .arity = static_cast<std::uint8_t>(children.size())};
    std::copy(children.begin(), children.end(), added.child.begin());
    return add(added);
  }

  /// The device of the leftmost vector or matrix, or else of a scalar, or else the default one.
  [[nodiscard]] device_context& leftmost_device() const {
    for (const int least_rank : {1, 0}) {
      for (const node& each : nodes) {
        if ((each.source != nullptr || each.op.steps != nullptr) && each.op.rank >= least_rank) {
          return each.source != nullptr ? each.source->owner() : each.op.steps->home();
        }
      }
    }
    return context_of(default_device());
  }
};

}  // namespace perch::detail
