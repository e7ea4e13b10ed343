/// \file
/// Waiting for an event without burning a core.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/slices.hpp>
#include <perch/backend/opencl.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

namespace perch::detail {

/// Positive while the command is under way, 0 once it is complete, and negative if it failed.
inline cl_int status_of(const cl::Event& event) {
  cl_int status = CL_COMPLETE;
  const cl_int query =
      clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return query == CL_SUCCESS ? status : query;
}

/// Spins at first, since even the shortest sleep takes about 0.1 ms. Then it sleeps between polls,
/// for longer as the wait goes on, which adds about 1% to it.
inline void poll(const cl::Event& event, cl_int until = CL_COMPLETE,
                 std::chrono::nanoseconds patience = std::chrono::nanoseconds::max()) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (status_of(event) > until) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited > patience) {
      return;
    }
    if (waited > 4ms) {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 100, 1ms));
    }
  }
}

/// Waits for a command that has been flushed, and returns how it ended. GPU drivers spin in
/// `clWaitForEvents`, so there it is called once polling has seen the end, as the synchronisation
/// point that polling is not. But Intel's notices a reset only inside that call, so unless the
/// driver is NVIDIA's, polling stops when the backlog should long have ended.
inline cl_int await(const connection& link, const cl::Event& event) {
  if (link.can.nvidia_sm != 0) {
    poll(event);
  } else if (!link.can.is_cpu) {
    poll(event, CL_COMPLETE, 2 * longest_backlog);
  }
  const cl_int waited = clWaitForEvents(1, &event());
  return waited == CL_SUCCESS ? CL_SUCCESS : std::min(waited, status_of(event));
}

}  // namespace perch::detail
