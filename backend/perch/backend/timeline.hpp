/// \file
/// A device's in-order compute queue, and the record of what is still in it.
#pragma once

#include <perch/backend/block.hpp>
#include <perch/backend/connection.hpp>
#include <perch/backend/launch.hpp>
#include <perch/backend/opencl.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/backend/waiting.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace perch::detail {

/// Numbers the launches of a device. A block remembers the tickets of its last use and its last
/// write, so a thread can wait for one result and for nothing enqueued after it.
///
/// The lock covers an enqueue or some bookkeeping, and never a wait. It is also what makes setting
/// a kernel's arguments safe.
class timeline {
 public:
  /// Below the depth at which drivers block, and spin, inside the enqueue.
  static constexpr ticket most_pending = 512;

  explicit timeline(connection& link) : link_(link) {}

  /// Waits while the backlog is full.
  void make_room() {
    const ticket retired = retired_;
    if (issued_ - retired >= most_pending) {
      wait_until(retired + most_pending / 16);
    }
  }

  /// Enqueues `work`, or throws and leaves it as it was.
  void submit(launch& work) {
    const cl::CommandQueue& queue = link_.queue();
    const std::uint64_t enqueued_ns = link_.trace != nullptr ? now_ns() : 0;
    {
      const std::lock_guard lock(mutex_);
      cl::Event event = enqueue(queue, work);
      const ticket place = ++issued_;
      for (const use& used : work.uses) {
        used.memory->last_use.store(place, std::memory_order_release);
        if (used.mode != access::read) {
          used.memory->last_write.store(place, std::memory_order_release);
        }
      }
      pending_.push_back({std::move(event), std::move(work.built), work.code, std::move(work.uses),
                          std::this_thread::get_id(), enqueued_ns});
    }
    ++link_.counted.kernel_launches;
    clFlush(queue());  // If this fails, so does the launch, and its readers hear of that.
  }

  /// Waits until the host or another device may read `memory`, and throws if it is spoiled.
  void wait_for_writes(const block& memory) {
    wait_until(memory.last_write);
    refuse_if_spoiled(memory);
  }

  /// Waits until the host may write `memory`.
  void wait_for_uses(const block& memory) { wait_until(memory.last_use); }

  /// Waits for every launch so far.
  void drain() { wait_until(issued_); }

  /// As `drain`, and throws the first failure since the last call.
  void finish() {
    drain();
    link_.check(first_failure_.exchange(CL_SUCCESS), "a kernel");
  }

 private:
  struct pending_launch {
    cl::Event event;
    std::shared_ptr<program> built;
    const kernel* code;
    sequence<use> uses;
    std::thread::id thread;
    std::uint64_t enqueued_ns;
  };

  void refuse_if_spoiled(const block& memory) const {
    if (memory.failure != CL_SUCCESS && memory.last_write <= retired_) {
      fail(memory.failure, {"this data was lost to an earlier failure on ", link_.can.name,
                            "; overwrite all of it to use its container again"});
    }
  }

  [[nodiscard]] cl::Event enqueue(const cl::CommandQueue& queue, const launch& work) const {
    for (const use& used : work.uses) {
      if (used.mode == access::read) {
        refuse_if_spoiled(*used.memory);
      }
    }
    cl_kernel code = work.code->handle();
    for (cl_uint index = 0; const argument& value : work.arguments) {
      link_.check(
          clSetKernelArg(code, index++, value.size, value.is_local ? nullptr : value.bytes.data()),
          "passing an argument to a kernel");
    }
    cl::Event event;
    link_.check(
        clEnqueueNDRangeKernel(queue(), code, work.dimensions, nullptr, work.work_items.data(),
                               work.group_size[0] != 0 ? work.group_size.data() : nullptr, 0,
                               nullptr, &event()),
        "launching a kernel");
    return event;
  }

  [[gnu::noinline]] void wait_until(ticket place) {
    if (place <= retired_) {
      return;
    }
    std::unique_lock lock(mutex_);
    if (place <= retired_) {
      return;
    }
    const cl::Event event = pending_[place - forgotten_ - 1].event;
    lock.unlock();
    const cl_int status = await(link_, event);
    if (status != CL_SUCCESS && status_of(event) > CL_COMPLETE) {
      link_.check(status, "waiting for a kernel");
    }
    while (retire_one(place)) {
    }
  }

  /// Takes the lock for one launch at a time, so that other threads can enqueue in between.
  bool retire_one(ticket last) {
    std::unique_lock lock(mutex_);
    if (last <= retired_) {
      return false;
    }
    const pending_launch ended = std::move(pending_[retired_ - forgotten_]);
    pass_on_failure(ended.uses, std::min(status_of(ended.event), CL_COMPLETE));
    if (++retired_ - forgotten_ == most_pending) {
      pending_.erase(0, most_pending);
      forgotten_ = retired_;
    }
    lock.unlock();
    if (link_.trace != nullptr) {
      trace(ended);
    }
    return true;
  }

  /// Launches retire in the queue's order, so a failure spreads just as its bad data did.
  void pass_on_failure(const sequence<use>& uses, cl_int status) {
    if (first_failure_ == CL_SUCCESS) {
      first_failure_ = status;
    }
    for (const use& used : uses) {
      if (used.mode == access::read && status == CL_SUCCESS) {
        status = used.memory->failure;
      }
    }
    for (const use& used : uses) {
      if (used.mode == access::overwrite || (used.mode == access::update && status != CL_SUCCESS)) {
        used.memory->failure = status;
      }
    }
  }

  /// The device's clock is tied to the host's at the moment of the enqueue.
  [[gnu::cold]] void trace(const pending_launch& ended) const {
    const auto time = [&](cl_profiling_info moment) {
      cl_ulong device_ns = 0;
      clGetEventProfilingInfo(ended.event(), moment, sizeof device_ns, &device_ns, nullptr);
      return device_ns;
    };
    const std::uint64_t to_host = ended.enqueued_ns - time(CL_PROFILING_COMMAND_QUEUED);
    link_.trace->record({"kernel", ended.code->name, link_.ordinal, ended.thread,
                         time(CL_PROFILING_COMMAND_START) + to_host,
                         time(CL_PROFILING_COMMAND_END) + to_host});
  }

  connection& link_;
  std::mutex mutex_;
  sequence<pending_launch> pending_;  ///< From ticket `forgotten_ + 1`. Retired ones are empty.
  ticket forgotten_ = 0;
  std::atomic<ticket> issued_{0};
  std::atomic<ticket> retired_{0};
  std::atomic<cl_int> first_failure_{CL_SUCCESS};
};

/// Waits until no other device reads `memory` through an alias.
inline void wait_for_aliases(const block& memory) {
  for (const std::shared_ptr<block>& alias : memory.aliases) {
    alias->queue->wait_for_uses(*alias);
  }
}

}  // namespace perch::detail
