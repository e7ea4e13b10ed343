/// \file
/// The running process, and its modules: the program and the shared libraries that it has loaded.
#pragma once

#include <perch/backend/config.hpp>

#include <cstdint>

namespace perch::detail {

PERCH_DECL std::uint32_t process_number();

/// Has every child that is forked from now on call `handler` first.
PERCH_DECL void call_in_forked_child(void (*handler)());

/// The first pointer other than null that any module has offered. Where the linker gives all
/// modules one variable, as on POSIX, they need not agree this way, and each gets its own offer.
PERCH_DECL void* first_offer_of_modules(void* offer);

/// Keeps the calling module from being unloaded, on a system where no link flag does that.
PERCH_DECL void keep_module_loaded() noexcept;

/// Whether `exit` holds a lock while it runs the handlers, as on Windows. Another thread that then
/// calls `atexit` or `exit` is blocked until they have ended.
PERCH_DECL bool exit_holds_a_lock() noexcept;

/// Whether the exit has already ended all other threads. Windows does so before it runs a DLL's
/// exit handlers.
PERCH_DECL bool other_threads_are_gone() noexcept;

}  // namespace perch::detail
