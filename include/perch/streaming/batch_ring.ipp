/// \file
/// The bodies of `batch_ring.hpp`.
#pragma once

#include <perch/streaming/batch_ring.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

namespace perch::detail {

batch_ring::batch_ring(std::size_t batches, std::size_t batch_size, clock::duration deadline)
    : batch_size_(batch_size), deadline_(deadline), batches_(batches) {}

record_run batch_ring::reserve(std::size_t count) {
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
    open.first_number = next_number_;
    open.due = clock::now() + deadline_;
    open.holds = 1;
    work_.notify_one();
  }
  const record_run run{start_of(filling_) + open.reserved, count, next_number_};
  next_number_ += count;
  open.reserved += count;
  ++open.holds;
  if (open.reserved == batch_size_) {
    seal();
  }
  return run;
}

void batch_ring::commit(const record_run& run) noexcept {
  std::atomic<std::size_t>& holds = batches_[run.position / batch_size_].holds;
  for (std::size_t seen = holds; seen > 1;) {
    if (holds.compare_exchange_weak(seen, seen - 1)) {
      return;
    }
  }
  const std::lock_guard lock(mutex_);
  --holds;
  work_.notify_one();
}

std::optional<record_run> batch_ring::claim() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    const batch& next = at(claimed_);
    if (claimed_ < filling_ && next.holds == 0) {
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

void batch_ring::release() {
  const std::lock_guard lock(mutex_);
  at(released_++).reserved = 0;
  room_.notify_all();
}

void batch_ring::flush() {
  std::unique_lock lock(mutex_);
  if (has_open_records()) {
    seal();
  }
  room_.wait(lock, [&, sealed = filling_] { return failure_ || released_ >= sealed; });
  rethrow_failure();
}

void batch_ring::close(const std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  failure_ = failure_ ? failure_ : failure;
  work_.notify_one();
  room_.notify_all();
}

std::size_t batch_ring::start_of(std::uint64_t number) const {
  return number % batches_.size() * batch_size_;
}

void batch_ring::seal() {
  --at(filling_++).holds;
  work_.notify_one();
}

void batch_ring::rethrow_failure() const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

}  // namespace perch::detail
