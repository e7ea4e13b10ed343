/// \file
/// A bounded set of threads that run jobs in the order of posting.
#pragma once

#include <perch/backend/error.hpp>

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

namespace perch::detail {

/// A thread starts when a job finds none idle, and stays. So a pool must never be destroyed.
class thread_pool {
 public:
  explicit thread_pool(std::size_t most_threads) : most_threads_(most_threads) {}

  /// `job` must not throw. If the system grants the pool no thread at all, it runs here and now.
  void post(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    if (jobs_.size() >= idle_ && threads_ < most_threads_) {
      failure_of([&] { add_thread(); });
    }
    if (threads_ == 0) {
      lock.unlock();
      job();
      return;
    }
    jobs_.push_back(std::move(job));
    lock.unlock();
    posted_.notify_one();
  }

 private:
  void add_thread() {
    std::thread([this] { serve(); }).detach();
    ++threads_;
    ++idle_;
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      posted_.wait(lock, [&] { return !jobs_.empty(); });
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      --idle_;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      ++idle_;
    }
  }

  const std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::list<std::function<void()>> jobs_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
};

}  // namespace perch::detail
