/// \file
/// Opening devices, and what happens to them at a fork and at exit.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/exit_watch.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/os/environment.hpp>
#include <perch/backend/os/this_program.hpp>

#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace perch::detail {

/// Lets all enqueued and background work end, so that no driver is torn down under it. An exit runs
/// this several times, and so also covers what the destructors of statics enqueue.
inline void drain_process() noexcept {
  process& state = this_process();
  if (other_threads_are_gone()) {  // Then no work can end, and no lock is safe to take.
    state.exiting = true;
    return;
  }
  // A driver or a signal handler may call `exit` in the middle of a build, which then never ends.
  if (state.forked || exit_gate::this_thread_is_passing) {
    return;
  }
  // While the main thread waits for callbacks, one of them may call `exit`, and its status counts.
  // Where a callback could block instead, the wait must have a limit.
  const bool orderly = state.main_thread == std::this_thread::get_id() && !exit_holds_a_lock();
  if (orderly) {
    state.tasks.wait_at_exit(true);
    state.gate.claim();
  } else {
    state.gate.claim();
    state.tasks.wait_at_exit(false);
  }
  std::unique_lock lock(state.mutex);
  const std::vector<device_context*> opened = state.opened;
  lock.unlock();
  for (device_context* device : opened) {
    state.transfers.wait_for(*device);
  }
  state.gate.close();
  for (device_context* device : opened) {
    failure_of([&] { device->queue.drain(); });  // Nobody is left to tell.
  }
  state.gate.open_after_grace();
}

inline void at_exit() {
  process& state = this_process();
  drain_process();
  state.exiting = true;
  if (state.trace != nullptr && !state.forked) {
    state.trace->close();
  }
}

/// Adds a device to the process. The caller holds `state.mutex`.
inline device_context& open_device(process& state, const device_handles& handles,
                                   capabilities can) {
  if (state.opened.empty()) {
    if (const std::string path = environment_variable("PERCH_TRACE").value_or(""); !path.empty()) {
      state.trace = new tracer(path);
    }
    call_in_forked_child([] { this_process().forked = true; });
    std::atexit(at_exit);
    state.exit_handler = drain_process;
  }
  // Two kernels whose groups wait for each other could each hold the room that the other needs.
  for (device_context* const known : state.opened) {
    can.groups_may_wait = can.groups_may_wait && !known->link.runs_beside(handles);
  }
  const auto ordinal = static_cast<unsigned>(state.opened.size());
  if (state.trace != nullptr) {
    state.trace->name_device(ordinal, can.name);
  }
  return *state.opened.emplace_back(new device_context(handles, std::move(can), ordinal));
}

/// Adds a device that will be treated as having the given capabilities.
inline device_context& open_device(const device_handles& handles, capabilities can) {
  refuse_if_forked();
  process& state = this_process();
  const std::lock_guard lock(state.mutex);
  return open_device(state, handles, std::move(can));
}

}  // namespace perch::detail
