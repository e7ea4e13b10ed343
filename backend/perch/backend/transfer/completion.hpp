/// \file
/// The handle to an asynchronous transfer.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/exit_watch.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/transfer/task_graph.hpp>

#include <concepts>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

namespace perch {

/// Tells when an asynchronous transfer has ended. Copies share one state, and the destructor
/// neither waits nor cancels. A default-constructed completion is ready.
class completion {
 public:
  completion() = default;

  /// \cond
  explicit completion(detail::shared_task state) : state_(std::move(state)) {}
  /// \endcond

  /// Whether the work has ended, well or badly.
  [[nodiscard]] bool ready() const {
    detail::refuse_if_forked();
    return !state_ || state_->ended;
  }

  /// Sleeps until the work has ended, and throws what it threw.
  /// \throws error if a callback waits for work that cannot end before that callback does.
  void wait() const {
    detail::refuse_if_forked();
    if (state_) {
      detail::this_process().tasks.wait(state_);
      if (state_->failure) {
        std::rethrow_exception(state_->failure);
      }
    }
  }

  /// Calls `next()` once the work has succeeded: on one of Perch's threads, or here and now if it
  /// already has. `next` may use Perch freely.
  /// \return The completion of `next`, which carries its exception or that of the work.
  template <std::invocable Next>
  completion then(Next next) const {  // NOLINT(modernize-use-nodiscard): it may be dropped.
    detail::refuse_if_forked();
    const auto callback = [action = std::make_shared<Next>(std::move(next))] {
      detail::watch_for_exit();
      (void)(*action)();
    };
    return completion(detail::this_process().tasks.add_callback(state_, callback));
  }

 private:
  detail::shared_task state_;
};

namespace detail {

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

}  // namespace detail
}  // namespace perch
