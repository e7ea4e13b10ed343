/// \file
/// Host memory that a device reaches at the full rate of the bus.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/memory/pool_limit.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace perch::detail {

/// Pinning costs far more than the transfers it speeds up, so freed arrays are kept for reuse.
class pinned_pool {
 public:
  static constexpr std::size_t most_idle_bytes = std::size_t{1} << 30;
  static constexpr std::size_t most_idle_arrays = 256;

  explicit pinned_pool(connection& link) : link_(link) {}

  std::byte* allocate(std::size_t bytes) {
    if (bytes > link_.can.buffer_bytes) {
      fail<out_of_memory>({"cannot pin ", bytes, " bytes for ", link_.can.name,
                           ", whose largest buffer is ", link_.can.buffer_bytes, " bytes"});
    }
    const std::size_t capacity = std::min(size_class(bytes), link_.can.buffer_bytes);
    std::unique_lock lock(mutex_);
    const auto fits = [&](const array& idle) { return idle.capacity == capacity; };
    if (const auto found = std::find_if(idle_.begin(), idle_.end(), fits); found != idle_.end()) {
      idle_bytes_ -= capacity;
      array reused = std::move(*found);
      idle_.erase(found);
      return hand_out(std::move(reused));
    }
    const std::size_t allowed = idle_bytes_beside(capacity);
    lock.unlock();
    unpin_beyond(allowed);
    array created = pin(capacity);
    lock.lock();
    return hand_out(std::move(created));
  }

  void deallocate(const std::byte* data) noexcept {
    if (this_process().forked || this_process().exiting) {
      return;
    }
    std::unique_lock lock(mutex_);
    idle_.push_back(std::move(used_.extract(data).mapped()));
    used_bytes_ -= idle_.back().capacity;
    idle_bytes_ += idle_.back().capacity;
    const std::size_t allowed = most_idle_bytes + idle_.back().capacity;
    lock.unlock();
    unpin_beyond(allowed);
  }

  /// Whether `data` points into an array of this pool.
  [[nodiscard]] bool holds(const std::byte* data) {
    const std::lock_guard lock(mutex_);
    const auto below = used_.lower_bound(data);
    return below != used_.end() && std::less{}(data, below->first + below->second.capacity);
  }

  /// Unpins every idle array.
  void trim() {
    unpin_beyond(0);
    const std::lock_guard lock(mutex_);
    limit_ = {};
  }

 private:
  struct array {
    cl::Buffer buffer;
    std::byte* data;
    std::size_t capacity;
  };

  std::byte* hand_out(array given) {
    std::byte* const data = given.data;
    used_bytes_ += given.capacity;
    used_.emplace(data, std::move(given));
    return data;
  }

  /// The idle bytes that the limit leaves room for, beside a new array.
  std::size_t idle_bytes_beside(std::size_t capacity) {
    limit_.note_miss(capacity, used_bytes_ + capacity);
    std::size_t kept = idle_bytes_;
    for (auto oldest = idle_.begin(); used_bytes_ + capacity + kept > limit_.bytes(); ++oldest) {
      limit_.note_freed(oldest->capacity);
      kept -= oldest->capacity;
    }
    return kept;
  }

  /// Unpins the oldest idle arrays until at most `bytes` of them remain.
  void unpin_beyond(std::size_t bytes) noexcept {
    std::vector<array> surplus;
    std::unique_lock lock(mutex_);
    while (idle_bytes_ > bytes || idle_.size() > most_idle_arrays) {
      idle_bytes_ -= idle_.front().capacity;
      surplus.push_back(std::move(idle_.front()));
      idle_.erase(idle_.begin());
    }
    lock.unlock();
    for (const array& freed : surplus) {
      clEnqueueUnmapMemObject(queue_(), freed.buffer(), freed.data, 0, nullptr, nullptr);
      clFinish(queue_());
    }
  }

  array pin(std::size_t capacity) {
    const trace_scope traced(link_, "memory", "pin", capacity);
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(
        clCreateBuffer(link_.context()(), CL_MEM_ALLOC_HOST_PTR, capacity, nullptr, &status));
    link_.check(status, "allocating pinned memory");
    void* const data =
        clEnqueueMapBuffer(queue(), buffer(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, capacity,
                           0, nullptr, nullptr, &status);
    link_.check(status, "mapping pinned memory");
    ++link_.counted.allocations;
    return {std::move(buffer), static_cast<std::byte*>(data), capacity};
  }

  cl_command_queue queue() {
    const std::lock_guard lock(creating_queue_);
    if (queue_() == nullptr) {
      queue_ = link_.create_transfer_queue();
    }
    return queue_();
  }

  connection& link_;
  std::mutex creating_queue_;
  cl::CommandQueue queue_;

  std::mutex mutex_;
  pool_limit limit_;
  std::map<const std::byte*, array, std::greater<>> used_;  ///< By address, the highest first.
  std::size_t used_bytes_ = 0;
  std::vector<array> idle_;  ///< Oldest first.
  std::size_t idle_bytes_ = 0;
};

}  // namespace perch::detail
