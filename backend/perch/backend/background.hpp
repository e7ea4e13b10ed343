/// \file
/// The threads that carry asynchronous transfers.
#pragma once

#include <perch/backend/sequence.hpp>

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace perch::detail {

class device_context;

/// Knows which background tasks are under way, so that `finish()` and the exit can wait for them.
/// A task first transfers, and then runs the callbacks of its completion.
class background_tasks {
 public:
  static constexpr std::size_t most_transfers = 64;

  /// Registers a task that serves `device`, once there is room for it.
  std::uint64_t begin(const device_context& device) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return transfers_.size() < most_transfers; });
    transfers_.push_back({++begun_, &device});
    return begun_;
  }

  void end_transfer(std::uint64_t task) {
    const std::lock_guard lock(mutex_);
    transfers_.erase(transfers_.find([&](const transfer& entry) { return entry.task == task; }));
    changed_.notify_all();
  }

  void end() {
    const std::lock_guard lock(mutex_);
    ++ended_;
    changed_.notify_all();
  }

  /// Waits for the transfers begun so far, and not for those that begin meanwhile.
  void wait_for_transfers(const device_context& device) {
    std::unique_lock lock(mutex_);
    const auto awaited = [&device, last = begun_](const transfer& entry) {
      return entry.device == &device && entry.task <= last;
    };
    changed_.wait(lock, [&] { return !transfers_.any(awaited); });
  }

  void wait_for_all() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ended_ == begun_; });
  }

 private:
  struct transfer {
    std::uint64_t task;
    const device_context* device;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  sequence<transfer> transfers_;
  std::uint64_t begun_ = 0;
  std::uint64_t ended_ = 0;
};

}  // namespace perch::detail
