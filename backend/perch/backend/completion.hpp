/// \file
/// The handle to an asynchronous transfer.
#pragma once

#include <perch/backend/device_context.hpp>
#include <perch/backend/process.hpp>
#include <perch/backend/sequence.hpp>

#include <concepts>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace perch {
namespace detail {

class outcome {
 public:
  using callback = std::function<void(const std::exception_ptr&)>;

  void settle(const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    settled_ = true;
    failure_ = failure;
    changed_.notify_all();
  }

  /// Called once, after `settle`, from when on `subscribe` adds none.
  void run_callbacks() {
    for (const callback& waiting : std::exchange(callbacks_, {})) {
      waiting(failure_);
    }
  }

  void subscribe(callback on_end) {
    std::unique_lock lock(mutex_);
    if (settled_) {
      lock.unlock();
      on_end(failure_);
    } else {
      callbacks_.push_back(std::move(on_end));
    }
  }

  [[nodiscard]] bool settled() {
    const std::lock_guard lock(mutex_);
    return settled_;
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return settled_; });
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool settled_ = false;
  std::exception_ptr failure_;
  sequence<callback> callbacks_;
};

}  // namespace detail

/// Tells when an asynchronous transfer has ended. Copies share one state, and the destructor
/// neither waits nor cancels. A default-constructed completion is ready.
class completion {
 public:
  completion() = default;

  /// \cond
  explicit completion(std::shared_ptr<detail::outcome> state) : state_(std::move(state)) {}
  /// \endcond

  /// Whether the work has ended, well or badly.
  [[nodiscard]] bool ready() const {
    detail::refuse_if_forked();
    return !state_ || state_->settled();
  }

  /// Sleeps until the work has ended, and throws what it threw.
  void wait() const {
    detail::refuse_if_forked();
    if (state_) {
      state_->wait();
    }
  }

  /// Calls `next()` once the work has succeeded: on the transfer's thread, or here and now if it
  /// already has. `next` may use Perch freely.
  /// \return The completion of `next`, which carries its exception or that of the work.
  template <std::invocable Next>
  completion then(Next next) const {  // NOLINT(modernize-use-nodiscard): it may be dropped.
    detail::refuse_if_forked();
    auto followed = std::make_shared<detail::outcome>();
    const auto run = [followed, action = std::make_shared<Next>(std::move(next))](
                         const std::exception_ptr& failure) {
      followed->settle(failure ? failure : detail::failure_of(*action));
      followed->run_callbacks();
    };
    if (state_) {
      state_->subscribe(run);
    } else {
      run(nullptr);
    }
    return completion(followed);
  }

 private:
  std::shared_ptr<detail::outcome> state_;
};

namespace detail {

/// Runs `transfer` on a thread of its own. Whatever it captured, such as its hold on a container,
/// is released before its completion becomes ready.
template <std::invocable Transfer>
completion in_background(const device_context& device, Transfer transfer) {
  background_tasks& tasks = this_process().background;
  auto state = std::make_shared<outcome>();
  const std::uint64_t task = tasks.begin(device);
  try {
    std::thread([&tasks, task, state, transfer = std::move(transfer)]() mutable {
      const std::exception_ptr failure = failure_of([&] { Transfer(std::move(transfer))(); });
      state->settle(failure);
      tasks.end_transfer(task);
      state->run_callbacks();
      tasks.end();
    }).detach();
  } catch (...) {
    tasks.end_transfer(task);
    tasks.end();
    throw;
  }
  return completion(state);
}

}  // namespace detail
}  // namespace perch
