/// \file
/// The bodies of `completion.hpp`.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/exit_watch.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/transfer/completion.hpp>
#include <perch/backend/transfer/task_graph.hpp>

#include <exception>
#include <functional>
#include <utility>

namespace perch {

bool completion::ready() const {
  detail::refuse_if_forked();
  return !state_ || state_->ended;
}

void completion::wait() const {
  detail::refuse_if_forked();
  if (state_) {
    detail::this_process().tasks.wait(state_);
    if (state_->failure) {
      std::rethrow_exception(state_->failure);
    }
  }
}

completion completion::followed_by(std::function<void()> next) const {
  detail::refuse_if_forked();
  const auto callback = [action = std::move(next)] {
    detail::watch_for_exit();
    action();
  };
  return completion(detail::this_process().tasks.add_callback(state_, callback));
}

}  // namespace perch
