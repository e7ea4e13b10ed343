/// \file
/// The state that exists once in a process, however many shared libraries include Perch.
#pragma once

#include <perch/backend/device/exit_gate.hpp>
#include <perch/backend/device/gathering.hpp>
#include <perch/backend/device/tracer.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/os/this_program.hpp>
#include <perch/backend/text.hpp>
#include <perch/backend/transfer/background.hpp>
#include <perch/backend/transfer/task_graph.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

namespace perch {

class device;

namespace detail {

/// Never destroyed, because several drivers crash when called from a static destructor.
struct process {
  std::atomic<bool> forked{false};   ///< This is a child, which has none of the drivers' threads.
  std::atomic<bool> exiting{false};  ///< The drivers may be shutting down: release nothing.

  exit_gate gate;
  std::atomic<void (*)()> exit_handler{nullptr};
  std::atomic<std::size_t> exit_renewals{0};
  std::atomic<std::thread::id> main_thread{std::thread::id()};  ///< Known once it exits.

  /// A function, so that all shared libraries reach the same variable of each thread.
  gathering*& (*const gathering_of_thread)() = []() -> gathering*& {
    static thread_local gathering* innermost = nullptr;
    return innermost;
  };

  background_transfers transfers;
  task_graph tasks{gate};

  std::mutex mutex;  ///< Guards the members below while they are set.
  tracer* trace = nullptr;
  std::vector<device_context*> opened;
  std::atomic<const std::vector<device>*> discovered{nullptr};
  std::atomic<device_context*> preferred{nullptr};
};

/// The one symbol that shared libraries must have in common. Users' link flags name it, so it
/// keeps its name from one release to the next.
extern "C" {
PERCH_VISIBLE inline std::atomic<process*> perch_process_1{nullptr};
}

/// Null if no module has used Perch yet.
inline process* existing_process() {
  process* const known = perch_process_1;
  return known != nullptr ? known : static_cast<process*>(first_offer_of_modules(nullptr));
}

inline process& create_process() {
  auto* const created = new process;
  process* none = nullptr;
  perch_process_1.compare_exchange_strong(none,
                                          static_cast<process*>(first_offer_of_modules(created)));
  if (perch_process_1 != created) {
    delete created;
  }
  return *perch_process_1;
}

inline process& this_process() {
  process* const existing = perch_process_1.load(std::memory_order_acquire);
  return existing != nullptr ? *existing : create_process();
}

/// Called before a thread uses a device or a container other than by a statement.
inline void before_direct_use() {
  if (gathering* const open = this_process().gathering_of_thread()) {
    open->make_way();
  }
}

/// Called before any lock is taken, since the parent may have held it at the fork.
inline void refuse_if_forked() {
  if (this_process().forked) {
    fail<error>(
        {"Perch cannot be used in a child forked after its first use, because OpenCL "
         "drivers do not survive fork(): fork first, or exec in the child"});
  }
}

}  // namespace detail
}  // namespace perch
