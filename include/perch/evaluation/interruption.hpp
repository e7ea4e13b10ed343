/// \file
/// How the binding of another language ends a long algorithm, as on Ctrl-C.
#pragma once

namespace perch::detail {

/// If it is set, this thread calls it before each copy to the host. Every iteration looks at its
/// progress by such a copy now and then, so an exception from here ends it.
inline thread_local void (*check_for_interruption)() = nullptr;

}  // namespace perch::detail
