/// \file
/// When pending values run, and how they become the engine's statements.
///
/// A pending value runs when its elements are needed, or before one of its operands is written.
#pragma once

#include <perch/evaluation/graph.hpp>

#include <initializer_list>
#include <memory>
#include <span>

#include "value.hpp"

namespace perch::python {

/// A pending value on the device of its leftmost operand. Its shape is checked now.
/// \param made The descriptor, if that was made at run time.
value_ptr pending(const callee& called, dtype type, std::span<const value_ptr> operands,
                  std::shared_ptr<const operation> made = nullptr);

inline value_ptr pending(const operation& op, dtype type, std::uint8_t rank,
                         std::initializer_list<value_ptr> operands) {
  return pending({&op, type.element, rank}, type, operands);
}

value_ptr pending(const literal& leaf, dtype type);

/// Elements that an algorithm has made, and that nothing else refers to.
value_ptr stored(tensor fresh);

/// Stores a pending value. It enqueues, and does not wait.
const value_ptr& compute(const value_ptr& wanted);

/// A pending value with the same elements.
value_ptr copy_of(const value_ptr& source);

/// A copy in new, row-major storage.
value_ptr computed_on(const value_ptr& source, device_context* place);

/// Elements that an algorithm may read without the GIL, and after it has returned.
tensor input_of(const value_ptr& source);

/// The right side of an assignment.
struct right_side {
  value_ptr fitted;             ///< In the type and shape of what it is written to.
  value* given = nullptr;       ///< As the user wrote it. It runs on the left side's device.
  bool is_temporary = false;    ///< No other thread can have `given`.
  value_ptr indices = nullptr;  ///< The rows to which it goes, if not to all.
};

/// Runs an assignment on the device of its target.
void assign(const value_ptr& target, const right_side& source);

/// Computes whatever is pending and reads these elements, which are about to change.
/// \param spared Stays pending. \return Whether that reads them.
bool prepare_write(const value_ptr& target, const value* spared = nullptr);

}  // namespace perch::python
