/// \file
/// Starts an asynchronous transfer.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/transfer/completion.hpp>

#include <concepts>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

namespace perch::detail {

/// Runs `transfer` on another thread. Whatever it captured, such as its hold on a container,
/// is released before its completion becomes ready.
template <std::invocable Transfer>
completion in_background(const device_context& device, Transfer transfer) {
  process& shared = this_process();
  const auto work = std::make_shared<std::optional<Transfer>>(std::move(transfer));
  const shared_task state = shared.tasks.add_transfer();
  if (!state->ended) {
    shared.transfers.start(device, [&shared, work, state] {
      const std::exception_ptr failure = failure_of(**work);
      (*work).reset();
      shared.tasks.end_transfer(*state, failure);
    });
  }
  return completion(state);
}

}  // namespace perch::detail
