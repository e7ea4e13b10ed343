/// \file
/// The order among transfers and their callbacks, and the threads on which callbacks run.
#pragma once

#include <perch/backend/device/exit_gate.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>
#include <perch/backend/transfer/thread_pool.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

struct task;
using shared_task = std::shared_ptr<task>;

/// A transfer or a callback. Its graph's mutex guards it until it has ended.
struct task {
  std::atomic<bool> ended{false};
  std::exception_ptr failure;  ///< Its own or, if it is not to run, that of the task before it.
  std::condition_variable has_ended;

  std::function<void()> callback;  ///< Empty in a transfer, and once a thread has taken it.
  std::weak_ptr<task> before;
  std::vector<shared_task> followers;

  const task* awaited = nullptr;  ///< What it waits for, or is running inside itself.
  std::size_t depth = 0;          ///< The callbacks around it on its thread's stack.
  std::size_t late_starts = 0;    ///< What it, and those that added it, started during the exit.
};

/// The callbacks that follow one task run one after another, on a bounded pool. One that waits for
/// a callback that has not started runs that itself, so waits cannot exhaust the pool.
class task_graph {
 public:
  static constexpr std::size_t most_threads = 64;

  /// Callbacks on one stack, from `then` on a ready completion and from waits.
  static constexpr std::size_t most_immediate_depth = 64;
  static constexpr std::size_t most_waiting_depth = 1000;

  /// Tells a chain that ends from one that would keep the process from exiting.
  static constexpr std::size_t most_late_starts = 8;

  explicit task_graph(const exit_gate& gate) : gate_(gate) {}

  /// The task of a transfer, which `end_transfer` must end unless it has been refused.
  shared_task add_transfer() {
    const std::lock_guard lock(mutex_);
    shared_task added = admit();
    unfinished_ += added->ended ? 0U : 1U;
    return added;
  }

  void end_transfer(task& transfer, const std::exception_ptr& failure) {
    std::unique_lock lock(mutex_);
    transfer.failure = failure;
    post(end(transfer), lock);
    count_as_finished();
  }

  /// Adds a callback after `before`, or after nothing if that is null.
  shared_task add_callback(const shared_task& before, std::function<void()> callback) {
    std::unique_lock lock(mutex_);
    shared_task added = admit();
    if (added->ended) {
      return added;
    }
    added->callback = std::move(callback);
    if (before && !before->ended) {
      added->before = before;
      before->followers.push_back(added);
      return added;
    }
    added->failure = before ? before->failure : nullptr;
    if (const task* const caller = running_();
        caller != nullptr && caller->depth >= most_immediate_depth) {
      post({added}, lock);
    } else {
      run(*added, lock);
    }
    return added;
  }

  /// \throws error if a callback calls this, and the wait could never end.
  void wait(const shared_task& wanted) {
    std::unique_lock lock(mutex_);
    task* const caller = running_();
    if (caller == nullptr) {
      wanted->has_ended.wait(lock, [&] { return wanted->ended.load(); });
      return;
    }
    std::vector<shared_task> chain;
    for (shared_task link = wanted; link && !link->ended; link = link->before.lock()) {
      chain.push_back(link);
    }
    for (; !chain.empty(); chain.pop_back()) {
      run_or_await(*chain.back(), *caller, lock);
    }
  }

  /// Lets transfers and callbacks end before the process does. Only an `orderly` exit waits for
  /// longer than the grace: in any other, they may depend on the thread that exits.
  void wait_at_exit(bool orderly) {
    std::unique_lock lock(mutex_);
    grace_ends_ = grace_ends_.value_or(exit_gate::clock::now() + exit_gate::grace);
    const std::size_t own = running_() != nullptr ? 1 : 0;
    const auto others_have_ended = [&] { return unfinished_ <= own; };
    if (orderly && own == 0) {
      finished_.wait(lock, others_have_ended);
    } else {
      finished_.wait_until(lock, *grace_ends_, others_have_ended);
    }
  }

 private:
  /// A new task. It has failed already if it belongs to a chain that the exit cuts short.
  shared_task admit() {
    auto added = std::make_shared<task>();
    if (task* const caller = running_(); caller != nullptr && grace_ends_) {
      added->late_starts = ++caller->late_starts;
      if (added->late_starts > most_late_starts && exit_gate::clock::now() > *grace_ends_) {
        added->failure = std::make_exception_ptr(error("not started: the process is exiting"));
        added->ended = true;
      }
    }
    return added;
  }

  /// \return The followers, which the caller must run or post.
  static std::vector<shared_task> end(task& done) {
    for (const shared_task& follower : done.followers) {
      follower->failure = done.failure;
    }
    done.ended = true;
    done.has_ended.notify_all();
    return std::exchange(done.followers, {});
  }

  /// Runs a callback without the lock, and returns its followers.
  std::vector<shared_task> run(task& next, std::unique_lock<std::mutex>& lock) {
    std::function<void()> callback = std::exchange(next.callback, nullptr);
    task* const caller = std::exchange(running_(), &next);
    if (caller != nullptr) {
      caller->awaited = &next;
      next.depth = caller->depth + 1;
    }
    lock.unlock();
    const std::exception_ptr failure = next.failure ? next.failure : failure_of(callback);
    lock.lock();
    running_() = caller;
    if (caller != nullptr) {
      caller->awaited = nullptr;
    }
    next.failure = failure;
    std::vector<shared_task> followers = end(next);
    lock.unlock();
    callback = nullptr;  // The destructors of what it captured may use Perch.
    lock.lock();
    return followers;
  }

  /// Has the pool run some callbacks in order.
  void post(std::vector<shared_task> callbacks, std::unique_lock<std::mutex>& lock) {
    if (!callbacks.empty()) {
      ++unfinished_;
      lock.unlock();
      threads_.post([this, callbacks = std::move(callbacks)] { run_in_order(callbacks); });
      lock.lock();
    }
  }

  /// Runs each callback and then its followers. A chain may be too long for recursion.
  void run_in_order(const std::vector<shared_task>& callbacks) {
    gate_.wait_until_open();
    std::vector<shared_task> stack(callbacks.rbegin(), callbacks.rend());
    std::unique_lock lock(mutex_);
    while (!stack.empty()) {
      const shared_task next = std::move(stack.back());
      stack.pop_back();
      if (next->callback) {
        const std::vector<shared_task> followers = run(*next, lock);
        stack.insert(stack.end(), followers.rbegin(), followers.rend());
      }
    }
    count_as_finished();
  }

  /// The task before `needed` has ended.
  void run_or_await(task& needed, task& caller, std::unique_lock<std::mutex>& lock) {
    if (needed.callback) {
      if (caller.depth >= most_waiting_depth) {
        fail<error>({"more than ", most_waiting_depth,
                     " callbacks wait for one another in a row; chain them with then instead"});
      }
      post(run(needed, lock), lock);
      return;
    }
    for (const task* link = &needed; link != nullptr; link = link->awaited) {
      if (link == &caller) {
        fail<error>({"a callback cannot wait for a completion that needs it to return first"});
      }
    }
    caller.awaited = &needed;
    needed.has_ended.wait(lock, [&] { return needed.ended.load(); });
    caller.awaited = nullptr;
  }

  void count_as_finished() {
    --unfinished_;
    finished_.notify_all();
  }

  /// This thread's innermost callback. By this pointer, all shared libraries reach one variable.
  task*& (*running_)() = []() -> task*& {
    static thread_local task* innermost = nullptr;
    return innermost;
  };

  const exit_gate& gate_;
  thread_pool threads_{most_threads};
  std::mutex mutex_;
  std::condition_variable finished_;
  std::size_t unfinished_ = 0;  ///< Transfers, and lists of callbacks that have been posted.
  std::optional<exit_gate::clock::time_point> grace_ends_;  ///< Set when the exit begins.
};

}  // namespace perch::detail
