/// \file
/// Sums, for the other operations to build on.
#pragma once

#include "value.hpp"

namespace perch::python {

/// The sum of all the elements of a vector or matrix, in their own type. It is pending.
value_ptr total_of(const value_ptr& terms);

}  // namespace perch::python
