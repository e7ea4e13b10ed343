/// \file
/// The bookkeeping of a ring of batches, which many threads fill and a pipeline empties.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/text.hpp>
#include <perch/error.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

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

  PERCH_DECL batch_ring(std::size_t batches, std::size_t batch_size, clock::duration deadline);

  /// Waits for room. A run never spans two batches.
  PERCH_DECL record_run reserve(std::size_t count);

  PERCH_DECL void commit(const record_run& run) noexcept;

  /// Waits for the next batch to be due and written, or gives nothing at the end. The open batch is
  /// sealed only here, so it goes on filling for as long as the device is busy.
  PERCH_DECL std::optional<record_run> claim();

  /// Frees the oldest batch.
  PERCH_DECL void release();

  /// Waits until the records reserved so far have been released.
  PERCH_DECL void flush();

  /// Takes no more records. After a failure, none leaves either.
  PERCH_DECL void close(const std::exception_ptr& failure = nullptr);

 private:
  struct batch {
    std::size_t reserved = 0;
    std::uint64_t first_number = 0;
    clock::time_point due = {};

    /// One for each run that is being written, and one until the batch is sealed. Only the step to
    /// zero needs the lock, so producers mostly take it once for a run, and not twice.
    std::atomic<std::size_t> holds = 0;
  };

  batch& at(std::uint64_t number) { return batches_[number % batches_.size()]; }
  [[nodiscard]] PERCH_DECL std::size_t start_of(std::uint64_t number) const;
  [[nodiscard]] bool has_room() const { return filling_ - released_ < batches_.size(); }
  bool has_open_records() { return has_room() && at(filling_).reserved != 0; }

  PERCH_DECL void seal();

  PERCH_DECL void rethrow_failure() const;

  const std::size_t batch_size_;
  const clock::duration deadline_;

  std::mutex mutex_;
  std::condition_variable work_;  ///< For the one thread that claims.
  std::condition_variable room_;
  std::vector<batch> batches_;
  std::uint64_t released_ = 0;
  std::uint64_t claimed_ = 0;
  std::uint64_t filling_ = 0;
  std::uint64_t next_number_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace perch::detail
