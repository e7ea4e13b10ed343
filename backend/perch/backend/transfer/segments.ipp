/// \file
/// The bodies of `segments.hpp`.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/transfer/segments.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>

namespace perch::detail {

class segmented_transfer {
 public:
  segmented_transfer(const byte_runs& whole, const segment_mover& move)
      : whole_(whole),
        move_(move),
        runs_each_(std::max<std::size_t>(segment_bytes / whole.run, 1)),
        cuts_each_(divide_up(whole.run, segment_bytes)),
        count_(divide_up(whole.count, runs_each_) * cuts_each_) {}

  /// If no thread can be had, this one does it all.
  void run() {
    static const std::size_t most_threads =
        std::clamp<std::size_t>(std::thread::hardware_concurrency() / 2, 2, most_threads_each);
    const std::size_t wanted = std::clamp<std::size_t>(count_ / 2, 1, most_threads) - 1;
    std::array<std::thread, most_threads_each> helpers;
    std::size_t started = 0;
    while (started < wanted && start(helpers[started])) {
      ++started;
    }
    work();
    while (started > 0) {
      helpers[--started].join();
      --all_helpers;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  static constexpr std::size_t most_threads_each = 8;

  /// Of all transfers together.
  static constexpr std::size_t most_helpers = 64;
  static inline std::atomic<std::size_t> all_helpers{0};

  bool start(std::thread& helper) {
    if (++all_helpers <= most_helpers &&
        !failure_of([&] { helper = std::thread([this] { work(); }); })) {
      return true;
    }
    --all_helpers;
    return false;
  }

  void move(std::size_t index) const {
    const std::size_t first_run = index / cuts_each_ * runs_each_;
    const std::size_t skipped = index % cuts_each_ * segment_bytes;
    move_({.offset = whole_.offset + first_run * whole_.pitch + skipped,
           .run = std::min(segment_bytes, whole_.run - skipped),
           .count = std::min(runs_each_, whole_.count - first_run),
           .pitch = whole_.pitch},
          first_run * whole_.run + skipped);
  }

  void work() noexcept {
    const std::exception_ptr failure = failure_of([&] {
      for (std::size_t index = next_++; index < count_; index = next_++) {
        move(index);
      }
    });
    if (failure && !failed_.exchange(true)) {
      next_ = count_;
      failure_ = failure;
    }
  }

  byte_runs whole_;
  const segment_mover& move_;
  std::size_t runs_each_;
  std::size_t cuts_each_;
  std::size_t count_;
  std::atomic<std::size_t> next_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

void for_each_segment(const byte_runs& whole, const segment_mover& move) {
  segmented_transfer(whole, move).run();
}

}  // namespace perch::detail
