/// \file
/// A sparse matrix is a pattern, which never changes, and an ordinary array of entries.
#pragma once

#include <perch/sparse/operand.hpp>

#include "value.hpp"

namespace perch::python {

struct pattern {
  shared_pattern rows;
};

/// A sparse matrix that can be read without the GIL.
struct sparse_input {
  /// \throws shape_error unless there is an entry for each place of the pattern.
  sparse_input(const pattern& of, const value_ptr& values);

  shared_pattern rows;
  tensor entries;

  /// \tparam T The type of the entries.
  template <solver_element T>
  [[nodiscard]] auto typed() const {
    return sparse_expression(rows, as_operand<T>(entries));
  }
};

}  // namespace perch::python
