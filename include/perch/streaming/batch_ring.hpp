/// \file
/// The bookkeeping of a ring of batches, which many threads fill and a pipeline empties.
#pragma once

#include <perch/backend/sequence.hpp>
#include <perch/backend/text.hpp>
#include <perch/error.hpp>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

namespace perch::detail {

/// Adjacent records of the ring.
struct record_run {
  std::size_t position = 0;
  std::size_t count = 0;
  std::uint64_t first_number = 0;
};

/// Batches are counted from the start. Those from `released_` to `claimed_` are on a device, those
/// up to `filling_` are sealed, and that one is open if the ring has room for it.
class batch_ring {
 public:
  using clock = std::chrono::steady_clock;

  batch_ring(std::size_t batches, std::size_t batch_size, clock::duration deadline)
      : batch_size_(batch_size), deadline_(deadline), batches_(batches) {}

  /// Waits for room. A run never spans two batches.
  record_run reserve(std::size_t count) {
    std::unique_lock lock(mutex_);
    while (true) {
      room_.wait(lock, [&] { return failure_ || closed_ || has_room(); });
      rethrow_failure();
      if (closed_) {
        fail<error>({"this ingest is closed"});
      }
      if (at(filling_).reserved + count <= batch_size_) {
        break;
      }
      seal();
    }
    batch& open = at(filling_);
    if (open.reserved == 0) {
      open = {0, 0, next_number_, clock::now() + deadline_};
      work_.notify_one();
    }
    const record_run run{start_of(filling_) + open.reserved, count, next_number_};
    next_number_ += count;
    open.reserved += count;
    if (open.reserved == batch_size_) {
      seal();
    }
    return run;
  }

  void commit(const record_run& run) noexcept {
    const std::lock_guard lock(mutex_);
    batch& own = batches_[run.position / batch_size_];
    own.committed += run.count;
    if (own.committed == own.reserved && claimed_ < filling_) {
      work_.notify_one();
    }
  }

  /// Waits for the next batch to be due and written, or gives nothing at the end. The open batch is
  /// sealed only here, so it goes on filling for as long as the device is busy.
  std::optional<record_run> claim() {
    std::unique_lock lock(mutex_);
    while (!failure_) {
      const batch& next = at(claimed_);
      if (claimed_ < filling_ && next.committed == next.reserved) {
        return record_run{start_of(claimed_++), next.reserved, next.first_number};
      }
      if (claimed_ < filling_ || (!has_open_records() && !closed_)) {
        work_.wait(lock);
      } else if (!has_open_records()) {
        break;
      } else if (const clock::time_point due = next.due; closed_ || clock::now() >= due) {
        seal();
      } else {
        work_.wait_until(lock, due);
      }
    }
    return std::nullopt;
  }

  /// Frees the oldest batch.
  void release() {
    const std::lock_guard lock(mutex_);
    at(released_++) = {};
    room_.notify_all();
  }

  /// Waits until the records reserved so far have been released.
  void flush() {
    std::unique_lock lock(mutex_);
    if (has_open_records()) {
      seal();
    }
    room_.wait(lock, [&, sealed = filling_] { return failure_ || released_ >= sealed; });
    rethrow_failure();
  }

  /// Takes no more records. After a failure, none leaves either.
  void close(const std::exception_ptr& failure = nullptr) {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    failure_ = failure_ ? failure_ : failure;
    work_.notify_one();
    room_.notify_all();
  }

 private:
  struct batch {
    std::size_t reserved = 0;
    std::size_t committed = 0;
    std::uint64_t first_number = 0;
    clock::time_point due = {};
  };

  batch& at(std::uint64_t number) { return batches_[number % batches_.size()]; }
  [[nodiscard]] std::size_t start_of(std::uint64_t number) const {
    return number % batches_.size() * batch_size_;
  }
  [[nodiscard]] bool has_room() const { return filling_ - released_ < batches_.size(); }
  bool has_open_records() { return has_room() && at(filling_).reserved != 0; }

  void seal() {
    ++filling_;
    work_.notify_one();
  }

  void rethrow_failure() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

  const std::size_t batch_size_;
  const clock::duration deadline_;

  std::mutex mutex_;
  std::condition_variable work_;  ///< For the one thread that claims.
  std::condition_variable room_;
  sequence<batch> batches_;
  std::uint64_t released_ = 0;
  std::uint64_t claimed_ = 0;
  std::uint64_t filling_ = 0;
  std::uint64_t next_number_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace perch::detail
