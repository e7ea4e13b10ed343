/// \file
/// The asynchronous transfers that are under way.
#pragma once

#include <perch/backend/transfer/thread_pool.hpp>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace perch::detail {

class device_context;

/// Each transfer has a thread to itself, so none waits behind one whose device is busy. No callback
/// runs on these threads.
class background_transfers {
 public:
  static constexpr std::size_t most_transfers = 64;

  /// Starts `work`, which serves `device` and must not throw, once there is room for it.
  void start(const device_context& device, std::function<void()> work) {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return under_way_.size() < most_transfers; });
    const std::uint64_t number = ++begun_;
    under_way_.push_back({number, &device});
    lock.unlock();
    threads_.post([this, number, work = std::move(work)] {
      work();
      end(number);
    });
  }

  /// Waits for the transfers begun so far, and not for those that begin meanwhile.
  void wait_for(const device_context& device) {
    std::unique_lock lock(mutex_);
    const auto awaited = [&device, last = begun_](const transfer& entry) {
      return entry.device == &device && entry.number <= last;
    };
    ended_.wait(lock, [&] { return !std::ranges::any_of(under_way_, awaited); });
  }

 private:
  struct transfer {
    std::uint64_t number;
    const device_context* device;
  };

  void end(std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    std::erase_if(under_way_, [&](const transfer& each) { return each.number == number; });
    ended_.notify_all();
  }

  thread_pool threads_{most_transfers};
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<transfer> under_way_;
  std::uint64_t begun_ = 0;
};

}  // namespace perch::detail
