/// \file
/// The bodies of `segments.hpp`.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/os/this_program.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/transfer/segments.hpp>
#include <perch/backend/transfer/thread_pool.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <latch>
#include <memory>
#include <thread>
#include <utility>

namespace perch::detail {

/// The helpers of all transfers together. A file may be read before a `fork`, so a child, which has
/// none of these threads, gets a pool of its own.
inline thread_pool& segment_helpers() {
  struct helpers {
    std::uint32_t process = process_number();
    thread_pool threads{64};
  };
  static std::atomic<helpers*> current{nullptr};
  helpers* known = current;
  if (known == nullptr || known->process != process_number()) {
    auto created = std::make_unique<helpers>();
    if (current.compare_exchange_strong(known, created.get())) {
      known = created.release();
    }
  }
  return known->threads;
}

/// A helper may arrive after the end, and then finds nothing to take.
class segmented_transfer {
 public:
  segmented_transfer(const byte_runs& whole, const segment_mover& move)
      : whole_(whole),
        move_(move),
        runs_each_(std::max<std::size_t>(segment_bytes / whole.run, 1)),
        cuts_each_(divide_up(whole.run, segment_bytes)),
        count_(divide_up(whole.count, runs_each_) * cuts_each_),
        unfinished_(static_cast<std::ptrdiff_t>(count_)) {}

  [[nodiscard]] std::size_t wanted_helpers() const {
    static const std::size_t most_threads =
        std::clamp<std::size_t>(std::thread::hardware_concurrency() / 2, 2, 8);
    return std::clamp<std::size_t>(count_ / 2, 1, most_threads) - 1;
  }

  /// Takes segments until none is left. After a failure they are only counted.
  void work() noexcept {
    for (std::size_t index = next_++; index < count_; index = next_++) {
      if (std::exception_ptr failure = failed_ ? nullptr : failure_of([&] { move(index); });
          failure && !failed_.exchange(true)) {
        failure_ = std::move(failure);
      }
      unfinished_.count_down();
    }
  }

  void finish() {
    unfinished_.wait();
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  void move(std::size_t index) const {
    const std::size_t first_run = index / cuts_each_ * runs_each_;
    const std::size_t skipped = index % cuts_each_ * segment_bytes;
    move_({.offset = whole_.offset + first_run * whole_.pitch + skipped,
           .run = std::min(segment_bytes, whole_.run - skipped),
           .count = std::min(runs_each_, whole_.count - first_run),
           .pitch = whole_.pitch},
          first_run * whole_.run + skipped);
  }

  byte_runs whole_;
  const segment_mover& move_;
  std::size_t runs_each_;
  std::size_t cuts_each_;
  std::size_t count_;
  std::latch unfinished_;
  std::atomic<std::size_t> next_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

void for_each_segment(const byte_runs& whole, const segment_mover& move) {
  const auto transfer = std::make_shared<segmented_transfer>(whole, move);
  for (std::size_t posted = 0; posted < transfer->wanted_helpers(); ++posted) {
    // If no helper can be had, this thread does it all.
    failure_of([&] { segment_helpers().post([transfer] { transfer->work(); }); });
  }
  transfer->work();
  transfer->finish();
}

}  // namespace perch::detail
