/// \file
/// What the planner does for an operation that is being planned.
#pragma once

#include <perch/backend/operations/axes.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/node.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

class planning {
 public:
  [[nodiscard]] virtual const node& at(node_index index) const = 0;

  /// Validates a node and adds it to the graph. Only a `rewrite_rule` may.
  virtual node_index add(node added) = 0;

  /// Adds a node's terms to a formula, unless it has them already.
  /// \param host The job whose room for a `kernel_operation` may be taken here, if any.
  virtual term_index emit(formula& to, node_index index, axes walk, job* host) = 0;

  /// The same for a node whose elements are each wanted many times.
  virtual term_index emit_repeated(formula& to, node_index index, axes walk) = 0;

  /// Gives a node a job of its own, and loads its result unrounded.
  virtual term_index load_temporary(formula& to, node_index index, axes walk) = 0;

  /// Where a node's elements lie, if it is a container or a view of one.
  [[nodiscard]] virtual std::optional<window> stored_window(node_index index) const = 0;

  /// A node's elements in memory: where they lie, or else in a temporary of the given type.
  virtual array_ref in_memory(node_index index, element_type if_computed) = 0;

  /// A node's elements in a temporary of the given layout and type.
  virtual array_ref materialize(node_index index, bool column_major, element_type kept_as) = 0;

  virtual array_ref temporary(element_type type, std::size_t rows, std::size_t cols,
                              bool column_major) = 0;

  /// Moves a finished job into the plan, where it comes before those that are still being
  /// described.
  virtual void schedule(job& finished) = 0;

 protected:
  planning() = default;
  planning(const planning&) = default;
  planning& operator=(const planning&) = default;
  ~planning() = default;
};

/// A request for a node's elements in a formula.
struct emission {
  planning& planner;
  formula& to;
  node_index index;
  const node& value;
  axes walk;
  job* host;

  [[nodiscard]] const node& operand(std::size_t n) const { return planner.at(value.child[n]); }

  [[nodiscard]] term_index zero() const {
    return to.add({term_kind::constant, {0, {}, value.type}});
  }
};

}  // namespace perch::detail
