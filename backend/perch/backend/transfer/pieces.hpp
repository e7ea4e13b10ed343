/// \file
/// Cutting a transfer into pieces, which several threads move at once.
#pragma once

#include <perch/backend/device/transfer_queues.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/memory/byte_runs.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/backend/sizes.hpp>

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>

namespace perch::detail {

/// A region cut into pieces of at most `limit` bytes: several short runs, or part of a long one.
class pieces {
 public:
  struct piece {
    byte_runs part;
    std::size_t packed_offset;
  };

  pieces(const byte_runs& whole, std::size_t limit)
      : whole_(whole),
        limit_(limit),
        runs_each_(std::max<std::size_t>(limit / whole.run, 1)),
        cuts_each_(divide_up(whole.run, limit)) {}

  [[nodiscard]] std::size_t size() const {
    return divide_up(whole_.count, runs_each_) * cuts_each_;
  }

  piece operator[](std::size_t index) const {
    const std::size_t first_run = index / cuts_each_ * runs_each_;
    const std::size_t skipped = index % cuts_each_ * limit_;
    return {
        {whole_.offset + first_run * whole_.pitch + skipped, std::min(limit_, whole_.run - skipped),
         std::min(runs_each_, whole_.count - first_run), whole_.pitch},
        first_run * whole_.run + skipped};
  }

 private:
  byte_runs whole_;
  std::size_t limit_;
  std::size_t runs_each_;
  std::size_t cuts_each_;
};

/// One thread's `memcpy` is several times slower than the bus, so a few threads take the pieces in
/// turn, and one stages while another's piece crosses.
class piecework {
 public:
  explicit piecework(const byte_runs& whole) : all_(whole, transfer_queue::staging_bytes) {}
  piecework(const piecework&) = delete;
  piecework& operator=(const piecework&) = delete;

  /// Moves every piece, or throws the first failure. If no thread can be had, this one does it all.
  void run() {
    static const std::size_t most_threads =
        std::clamp<std::size_t>(std::thread::hardware_concurrency() / 2, 2, 8);
    sequence<pthread_t> helpers(std::clamp<std::size_t>(all_.size() / 2, 1, most_threads) - 1);
    std::size_t started = 0;
    while (started < helpers.size() && start_helper(helpers[started])) {
      ++started;
    }
    work(this);
    while (started > 0) {
      pthread_join(helpers[--started], nullptr);
      --all_helpers;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 protected:
  ~piecework() = default;

 private:
  /// Of all transfers together.
  static constexpr std::size_t most_helpers = 64;
  static inline std::atomic<std::size_t> all_helpers{0};

  virtual void move(const byte_runs& piece, std::size_t packed_offset) const = 0;

  bool start_helper(pthread_t& helper) {
    if (++all_helpers <= most_helpers && pthread_create(&helper, nullptr, work, this) == 0) {
      return true;
    }
    --all_helpers;
    return false;
  }

  static void* work(void* shared) noexcept {
    piecework& self = *static_cast<piecework*>(shared);
    const std::exception_ptr failure = failure_of([&] {
      for (std::size_t index = self.next_++; index < self.all_.size(); index = self.next_++) {
        const pieces::piece taken = self.all_[index];
        self.move(taken.part, taken.packed_offset);
      }
    });
    if (failure && !self.failed_.exchange(true)) {
      self.next_ = self.all_.size();
      self.failure_ = failure;
    }
    return nullptr;
  }

  pieces all_;
  std::atomic<std::size_t> next_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

/// Calls `mover(piece, packed_offset)` for every piece of `whole`.
template <class Mover>
void for_each_piece(const byte_runs& whole, const Mover& mover) {
  struct bound final : piecework {
    bound(const byte_runs& all, const Mover& each) : piecework(all), call(each) {}
    void move(const byte_runs& piece, std::size_t packed_offset) const override {
      call(piece, packed_offset);
    }
    const Mover& call;
  };
  bound(whole, mover).run();
}

}  // namespace perch::detail
