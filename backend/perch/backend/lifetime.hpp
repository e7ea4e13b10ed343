/// \file
/// Opening devices, and what happens to them at a fork and at exit.
#pragma once

#include <perch/backend/capabilities.hpp>
#include <perch/backend/device_context.hpp>
#include <perch/backend/process.hpp>
#include <perch/backend/sequence.hpp>

#include <pthread.h>

#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>

namespace perch::detail {

/// Lets all enqueued and background work end, so that no driver is torn down under it.
[[gnu::cold]] inline void drain_process() noexcept {
  process* const state = perch_process_1;
  if (state == nullptr || state->forked) {
    return;
  }
  state->background.wait_for_all();
  std::unique_lock lock(state->mutex);
  const sequence<device_context*> opened = state->opened;
  lock.unlock();
  for (device_context* device : opened) {
    try {
      device->queue.drain();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
    }
  }
}

[[gnu::cold]] inline void at_exit() {
  process& state = this_process();
  drain_process();
  state.exiting = true;
  if (state.trace != nullptr && !state.forked) {
    state.trace->close();
  }
}

/// PoCL compiles on its own threads, with statics that are created after any handler of ours is
/// registered and so destroyed before it runs. The main thread's thread-locals go earlier still.
struct drain_at_thread_exit {
  drain_at_thread_exit() = default;
  drain_at_thread_exit(const drain_at_thread_exit&) = delete;
  drain_at_thread_exit& operator=(const drain_at_thread_exit&) = delete;
  ~drain_at_thread_exit() { drain_process(); }
};

inline const bool main_thread_drains = []() noexcept {
  static thread_local const drain_at_thread_exit guard;
  return true;
}();

/// Adds a device to the process. The caller holds `state.mutex`.
[[gnu::cold]] inline device_context& open_device(process& state, const device_handles& handles,
                                                 capabilities can) {
  if (state.opened.empty()) {
    if (const char* path = std::getenv("PERCH_TRACE"); path != nullptr && *path != '\0') {
      state.trace = new tracer(path);
    }
    pthread_atfork(nullptr, nullptr, [] { this_process().forked = true; });
    std::atexit(at_exit);
  }
  const auto ordinal = static_cast<unsigned>(state.opened.size());
  if (state.trace != nullptr) {
    state.trace->name_device(ordinal, can.name);
  }
  return *state.opened.push_back(new device_context(handles, std::move(can), ordinal));
}

/// Adds a device that will be treated as having the given capabilities.
[[gnu::cold]] inline device_context& open_device(const device_handles& handles, capabilities can) {
  refuse_if_forked();
  process& state = this_process();
  const std::lock_guard lock(state.mutex);
  return open_device(state, handles, std::move(can));
}

}  // namespace perch::detail
