/// \file
/// A graph of values, and where they go.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/evaluation/graph.hpp>
#include <perch/evaluation/procedure.hpp>
#include <perch/evaluation/tensor.hpp>

#include <optional>
#include <vector>

namespace perch::detail {

struct assignment {
  const tensor* target;
  node_index root;
  std::optional<node_index> indices = {};  ///< For a scatter: where each value or row goes.
  triangle changed = triangle::both;       ///< Outside it, the value is promised to be the old one.
  index_check checks_indices = nullptr;    ///< For a scatter.
  bool is_by_product = false;  ///< The kernel of the first assignment can give this value too.
};

struct statement : graph {
  // Out of line, since every assignment of a program has a statement.
  PERCH_DECL statement();
  PERCH_DECL statement(const statement& other);
  PERCH_DECL statement(statement&& other) noexcept;
  PERCH_DECL statement& operator=(statement&& other) noexcept;
  PERCH_DECL ~statement();

  std::vector<assignment> assignments;  ///< Made together: each reads what was there before.
  bool moves_exactly = false;  ///< Of an operand elsewhere, only the part that is read migrates.

  /// The device of the leftmost vector or matrix, or else of a scalar, or else the default one.
  [[nodiscard]] PERCH_DECL device_context& leftmost_device() const;

  /// Refuses values that do not fit their targets. The graph has been validated.
  PERCH_DECL void check_targets() const;

 private:
  PERCH_DECL static bool fits(const node& value, const tensor& target);
};

}  // namespace perch::detail
