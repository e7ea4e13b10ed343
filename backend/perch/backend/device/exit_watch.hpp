/// \file
/// Has Perch's handler run first when a thread calls `exit`.
///
/// `exit` runs handlers and the destructors of statics from the newest to the oldest. PoCL's
/// compiler keeps creating statics, so a handler that was registered once would run too late. But
/// `exit` first destroys its own thread's thread-locals, and one of them registers the handler
/// anew. On Windows that could block, and is not needed: a driver's statics end with its DLL, after
/// all of the program's handlers.
#pragma once

#include <perch/backend/device/process.hpp>
#include <perch/backend/os/this_program.hpp>

#include <cstddef>
#include <cstdlib>
#include <thread>

namespace perch::detail {

/// Makes the handler the newest, if a device has been opened. The C library keeps every entry, so
/// there is a limit. A process reaches it long after the compiler has created its statics.
inline void renew_exit_handler(process& state) {
  constexpr std::size_t most_renewals = 10'000;
  void (*const handler)() = state.exit_handler;
  if (handler != nullptr && !state.forked && !exit_holds_a_lock() &&
      (++state.exit_renewals <= most_renewals || state.main_thread == std::this_thread::get_id())) {
    std::atexit(handler);
  }
}

/// Cannot tell `exit` from the ordinary end of its thread, and so waits for nothing itself. It has
/// no members, since MinGW may free a thread-local's memory before it calls the destructor.
template <bool OnMainThread>
struct exit_watch {
  exit_watch() = default;
  exit_watch(const exit_watch&) = delete;
  exit_watch& operator=(const exit_watch&) = delete;

  ~exit_watch() {
    if (process* const state = existing_process()) {
      if constexpr (OnMainThread) {
        state->main_thread = std::this_thread::get_id();
      }
      renew_exit_handler(*state);
    }
  }
};

inline void watch_for_exit() noexcept { static thread_local const exit_watch<false> watch; }

inline const bool main_thread_is_watched = []() noexcept {
  keep_module_loaded();
  static thread_local const exit_watch<true> watch;
  return true;
}();

/// Covers a build or a launch.
[[nodiscard]] inline exit_gate::passage enter_driver() {
  watch_for_exit();
  return exit_gate::passage(this_process().gate);
}

}  // namespace perch::detail
