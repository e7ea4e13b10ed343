/// \file
/// What evaluation must know of `fuse` and `record`.
#pragma once

#include "value.hpp"

namespace perch::python {

/// Marks a new pending value as belonging to this thread's scope, if one is open.
void note_birth(const value_ptr& born);

/// Whether a scope is open that the value was not made in. It is then computed outside that scope:
/// a replay must not change it, and other threads may read it at any time.
[[nodiscard]] bool is_from_outside_scope(const value& part);

/// Tells an open recording of a stored value that one of its statements reads or writes.
void note_use(value& used, bool is_written);

}  // namespace perch::python
