/// \file
/// Functions of each element, for the other operations to build on.
#pragma once

#include <perch/backend/operations/map/function.hpp>

#include <initializer_list>
#include <span>

#include "value.hpp"

namespace perch::python {

/// Broadcasts the operands, whose types the function takes as they are.
value_ptr map_elements(const function& code, dtype result, std::span<const value_ptr> operands);

/// For operands of the result's type.
inline value_ptr map_elements(const overloads& code, std::initializer_list<value_ptr> operands) {
  const dtype type = (*operands.begin())->type;
  return map_elements(code.of(type.element), type, operands);
}

/// \param then, otherwise Of one type.
value_ptr chosen(const value_ptr& condition, const value_ptr& then, const value_ptr& otherwise);

/// Refuses a result that `+=` and the like could store only by changing its kind.
void require_same_kind(dtype result, dtype target);

}  // namespace perch::python
