/// \file
/// The queues on which transfers run, beside the compute queue and beside each other.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/waiting.hpp>
#include <perch/backend/memory/pinned_pool.hpp>
#include <perch/backend/transfer/segments.hpp>

#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace perch::detail {

/// The transfer queues that are not in use. There are as many as were ever needed at once.
struct idle_transfer_queues {
  std::mutex mutex;
  std::vector<cl::CommandQueue> queues;
};

/// A transfer queue, and pinned memory to stage through, that one thread has to itself.
class transfer_queue {
 public:
  transfer_queue(connection& link, idle_transfer_queues& idle, pinned_pool& pinned)
      : link_(link), idle_(idle), pinned_(pinned) {
    std::unique_lock lock(idle.mutex);
    if (idle.queues.empty()) {
      lock.unlock();
      queue_ = link.create_transfer_queue();
    } else {
      queue_ = std::move(idle.queues.back());
      idle.queues.pop_back();
    }
  }

  transfer_queue(const transfer_queue&) = delete;
  transfer_queue& operator=(const transfer_queue&) = delete;

  ~transfer_queue() {
    if (staging_ != nullptr) {
      pinned_.deallocate(staging_);
    }
    const std::lock_guard lock(idle_.mutex);
    idle_.queues.push_back(std::move(queue_));
  }

  [[nodiscard]] cl_command_queue queue() const { return queue_(); }

  std::byte* staging() {
    if (staging_ == nullptr) {
      staging_ = pinned_.allocate(segment_bytes);
    }
    return staging_;
  }

  /// Waits for the command that was just enqueued.
  void complete(const cl::Event& event) const {
    clFlush(queue_());
    link_.check(await(link_, event), "a transfer");
  }

 private:
  connection& link_;
  idle_transfer_queues& idle_;
  pinned_pool& pinned_;
  cl::CommandQueue queue_;
  std::byte* staging_ = nullptr;
};

}  // namespace perch::detail
