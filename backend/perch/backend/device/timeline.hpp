/// \file
/// A device's in-order compute queue, and the record of what is still in it.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/exit_watch.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/device/slices.hpp>
#include <perch/backend/device/waiting.hpp>
#include <perch/backend/memory/block.hpp>
#include <perch/backend/opencl.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace perch::detail {

/// Numbers the launches of a device. A block remembers the tickets of its last use and its last
/// write, so a thread can wait for one result and for nothing enqueued after it.
///
/// The lock covers an enqueue or some bookkeeping, and never a wait. It is also what makes setting
/// a kernel's arguments safe.
///
/// On NVIDIA an event, its flush and its query cost as much as a tiny launch, so in a run of short
/// launches only some get one, and stand for those before them. That loses no precision, since
/// there a failed kernel fails all that follow.
class timeline {
 public:
  /// Below the depth at which drivers block, and spin, inside the enqueue.
  static constexpr ticket most_pending = 512;

  static constexpr ticket most_without_event = 31;

  timeline(connection& link, bool shared) : link_(link), shared_(shared) {}

  /// Whether the application may enqueue commands of its own.
  [[nodiscard]] bool is_shared() const { return shared_; }

  void share() {
    const std::lock_guard lock(mutex_);
    mark_tail();
    shared_ = true;
  }

  /// A block that has no buffer yet.
  [[nodiscard]] std::shared_ptr<block> new_block(std::size_t capacity) {
    auto made = std::make_shared<block>();
    made->queue = this;
    made->capacity = capacity;
    made->serial = ++blocks_;
    return made;
  }

  /// Waits while the backlog is full.
  void make_room() {
    const ticket retired = retired_;
    if (issued_ - retired >= most_pending) {
      wait_until(retired + most_pending / 16);
    }
  }

  /// Waits until so much more work leaves the backlog short enough for a watchdog.
  void make_room_for(std::chrono::nanoseconds duration) {
    for (ticket retired = retired_;
         retired < issued_ && std::chrono::nanoseconds(backlog_ns_) + duration > longest_backlog;
         retired = retired_) {
      wait_until(retired + 1);
    }
  }

  /// Enqueues `work` and takes its `uses`, or throws and leaves them.
  /// \param is_followed Whether another launch comes at once, with which this one is waited for.
  void submit(const launch& work, std::vector<use>& uses, std::span<const constant> constants,
              bool is_followed, const launch_slice& part = {}) {
    const exit_gate::passage inside = enter_driver();
    const cl::CommandQueue& queue = link_.queue();
    const std::uint64_t enqueued_ns = link_.trace != nullptr ? now_ns() : 0;
    bool with_event = true;
    cl::Event compiling;
    {
      const std::lock_guard lock(mutex_);
      if (!work.is_short && !awaits_follower_) {
        mark_tail();
      }
      const bool is_long = !work.is_short || has_long_tail_;
      if (link_.can.nvidia_sm != 0 && link_.trace == nullptr && !shared_) {
        with_event = without_event_ == most_without_event ||
                     (!is_followed && (is_long || issued_ == retired_));
      }
      set_arguments(work, uses, constants);
      cl::Event event = enqueue(queue, work, part, with_event);
      awaits_follower_ = is_followed;
      has_long_tail_ = is_long && !with_event;
      const bool is_first = !std::exchange(work.code->was_launched, true);
      if (is_first && link_.can.is_cpu && issued_ == retired_ && !shared_) {
        compiling = event;
      }
      without_event_ = with_event ? 0 : without_event_ + 1;
      const ticket place = ++issued_;
      for (const use& used : uses) {
        used.memory->last_use.store(place, std::memory_order_release);
        if (is_write(used.mode)) {
          used.memory->last_write.store(place, std::memory_order_release);
        }
      }
      pending_.push_back({std::move(event), work.built, work.code, std::move(uses), work.note,
                          std::this_thread::get_id(), enqueued_ns, part.duration});
      add_to_backlog(part.duration);
    }
    ++link_.counted.kernel_launches;
    if (with_event) {
      clFlush(queue());  // If this fails, so does the launch, and its readers hear of that.
    }
    if (compiling() != nullptr) {
      wait_for_compiler(compiling);
    }
  }

  /// Waits until the host or another device may read `memory`, and throws if it is spoiled.
  void wait_for_writes(const block& memory) {
    wait_until(memory.last_write);
    refuse_if_spoiled(memory);
  }

  /// Waits until the host may write `memory`.
  void wait_for_uses(const block& memory) { wait_until(memory.last_use); }

  /// Makes every read of `memory` throw, until all of it has been overwritten.
  void spoil(block& memory) {
    wait_for_uses(memory);
    memory.failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }

  /// Whether the launches that use `memory` have ended. Never waits.
  bool is_idle(const block& memory) {
    const ticket place = memory.last_use;
    std::unique_lock lock(mutex_);
    if (place <= retired_ || place > issued_ - without_event_) {
      return place <= retired_;
    }
    const ticket marked = next_with_event(place);
    const cl::Event event = entry(marked).event;
    lock.unlock();
    const cl_int status = status_of(event);
    if (status > CL_COMPLETE) {
      return false;
    }
    clWaitForEvents(1, &event());
    retire_through(marked, status);
    return true;
  }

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
    std::vector<use> uses;
    std::shared_ptr<const std::string> note;
    std::thread::id thread;
    std::uint64_t enqueued_ns;
    std::chrono::nanoseconds duration;
  };

  /// Called under the lock, so it needs no atomic addition.
  void add_to_backlog(std::chrono::nanoseconds duration) {
    backlog_ns_.store(backlog_ns_ + duration.count(), std::memory_order_relaxed);
  }

  /// PoCL finishes compiling a kernel just before it first runs it. If no other work is in the way,
  /// the statement waits for that too, so that any thread may call `exit` once it has returned.
  static void wait_for_compiler(const cl::Event& first_launch) {
    poll(first_launch, CL_RUNNING);
    renew_exit_handler(this_process());
  }

  void refuse_if_spoiled(const block& memory) const {
    if (memory.failure != CL_SUCCESS && memory.last_write <= retired_) {
      fail(memory.failure, {"this data was lost to an earlier failure on ", link_.can.name,
                            "; overwrite all of it to use its container again"});
    }
  }

  /// Only those that differ from the kernel's last launch go to the driver.
  void set_arguments(const launch& work, const std::vector<use>& uses,
                     std::span<const constant> constants) const {
    for (const use& used : uses) {
      if (used.mode == access::read) {
        refuse_if_spoiled(*used.memory);
      }
    }
    std::vector<set_argument>& current = work.code->arguments;
    current.resize(work.arguments.size());
    for (cl_uint index = 0; const argument& given : work.arguments) {
      const set_argument value = resolved(given, uses, constants);
      if (value != current[index]) {
        current[index] = {};
        link_.check(clSetKernelArg(work.code->handle(), index, given.size,
                                   given.is_local ? nullptr : &value),
                    "passing an argument to a kernel");
        current[index] = value;
      }
      ++index;
    }
  }

  /// A buffer goes with its serial number, since a new one may get the address of an old one.
  static set_argument resolved(const argument& given, const std::vector<use>& uses,
                               std::span<const constant> constants) {
    set_argument value{.size = given.size};
    if (given.of_use != argument::none) {
      const block& memory = *uses[given.of_use].memory;
      std::memcpy(&value.first, static_cast<const void*>(&memory.buffer()), sizeof(cl_mem));
      value.second = memory.serial;
    } else if (given.of_constant < constants.size()) {
      std::memcpy(static_cast<void*>(&value), &constants[given.of_constant], sizeof(constant));
    } else {
      std::memcpy(static_cast<void*>(&value), given.bytes.data(), sizeof given.bytes);
    }
    return value;
  }

  [[nodiscard]] cl::Event enqueue(const cl::CommandQueue& queue, const launch& work,
                                  const launch_slice& part, bool with_event) const {
    cl::Event event;
    const auto start = [&](cl_uint dimensions, const std::size_t* offsets, const std::size_t* items,
                           const std::size_t* group) {
      link_.check(clEnqueueNDRangeKernel(queue(), work.code->handle(), dimensions, offsets, items,
                                         group, 0, nullptr, with_event ? &event() : nullptr),
                  "launching a kernel");
    };
    if (part.groups == 0) {
      start(work.dimensions, nullptr, work.work_items.data(),
            work.group_size[0] != 0 ? work.group_size.data() : nullptr);
    } else {
      using sizes = std::array<std::size_t, 3>;
      const sizes offsets{0, part.first, work.groups()};
      const sizes items{part.groups * work.group_size[0], 1, 1};
      const sizes group{work.group_size[0], 1, 1};
      start(3, offsets.data(), items.data(), group.data());
    }
    return event;
  }

  pending_launch& entry(ticket place) { return pending_[place - forgotten_ - 1]; }

  ticket next_with_event(ticket place) {
    while (entry(place).event() == nullptr) {
      ++place;
    }
    return place;
  }

  /// Gives the last launch an event, if it has none.
  void mark_tail() {
    if (without_event_ > 0) {
      link_.check(
          clEnqueueMarkerWithWaitList(link_.queue()(), 0, nullptr, &pending_.back().event()),
          "a marker");
      clFlush(link_.queue()());
      without_event_ = 0;
      has_long_tail_ = false;
    }
  }

  void wait_until(ticket place) {
    if (place <= retired_) {
      return;
    }
    std::unique_lock lock(mutex_);
    if (place <= retired_) {
      return;
    }
    if (place > issued_ - without_event_) {
      mark_tail();
    }
    const ticket marked = next_with_event(place);
    const cl::Event event = entry(marked).event;
    lock.unlock();
    const cl_int status = await(link_, event);
    if (status != CL_SUCCESS && status_of(event) > CL_COMPLETE) {
      link_.check(status, "waiting for a kernel");
    }
    retire_through(marked, status);
  }

  /// Takes the lock for one event at a time, so that other threads can enqueue in between.
  /// \param outcome How the last one ended. After a reset, Intel's driver marks only the event that
  ///   was waited for, so those before it that never ended share its failure.
  void retire_through(ticket last, cl_int outcome) {
    while (true) {
      std::vector<pending_launch> ended;  // Released after the lock.
      std::unique_lock lock(mutex_);
      if (last <= retired_) {
        return;
      }
      const ticket marked = next_with_event(retired_ + 1);
      const cl_int reported = status_of(entry(marked).event);
      const cl_int status = reported > CL_COMPLETE ? outcome : reported;
      for (ticket place = retired_ + 1; place <= marked; ++place) {
        add_to_backlog(-entry(place).duration);
        pass_on_failure(ended.emplace_back(std::move(entry(place))).uses, status);
      }
      retired_ = marked;
      if (marked - forgotten_ >= most_pending) {
        pending_.erase(pending_.begin(),
                       pending_.begin() + static_cast<std::ptrdiff_t>(marked - forgotten_));
        forgotten_ = marked;
      }
      lock.unlock();
      if (link_.trace != nullptr) {
        trace(ended.back());
      }
    }
  }

  /// Launches retire in the queue's order, so a failure spreads just as its bad data did.
  void pass_on_failure(const std::vector<use>& uses, cl_int status) {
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
  void trace(const pending_launch& ended) const {
    const auto time = [&](cl_profiling_info moment) {
      cl_ulong device_ns = 0;
      clGetEventProfilingInfo(ended.event(), moment, sizeof device_ns, &device_ns, nullptr);
      return device_ns;
    };
    const std::uint64_t to_host = ended.enqueued_ns - time(CL_PROFILING_COMMAND_QUEUED);
    link_.trace->record({"kernel", ended.code->name, link_.ordinal, ended.thread,
                         time(CL_PROFILING_COMMAND_START) + to_host,
                         time(CL_PROFILING_COMMAND_END) + to_host, 0,
                         ended.note ? std::string_view(*ended.note) : ""});
  }

  connection& link_;
  std::mutex mutex_;
  std::vector<pending_launch> pending_;  ///< From ticket `forgotten_ + 1`. Retired ones are empty.
  ticket forgotten_ = 0;
  ticket without_event_ = 0;    ///< The launches since the last that has one.
  bool has_long_tail_ = false;  ///< One of those is not short.
  bool awaits_follower_ = false;
  std::atomic<std::uint64_t> blocks_{0};
  std::atomic<bool> shared_;
  std::atomic<ticket> issued_{0};
  std::atomic<ticket> retired_{0};
  std::atomic<std::int64_t> backlog_ns_{0};  ///< The durations of the pending launches.
  std::atomic<cl_int> first_failure_{CL_SUCCESS};
};

inline bool aliases_are_idle(const block& memory) {
  return !std::ranges::any_of(memory.aliases,
                              [](const auto& alias) { return !alias->queue->is_idle(*alias); });
}

/// Waits until no other device reads `memory` through an alias.
inline void wait_for_aliases(const block& memory) {
  for (const std::shared_ptr<block>& alias : memory.aliases) {
    alias->queue->wait_for_uses(*alias);
  }
}

/// Makes `memory` fit to be written again, after other devices have read it through aliases.
inline void reclaim_from_aliases(block& memory) {
  wait_for_aliases(memory);
  memory.map_for_aliases = nullptr;
}

}  // namespace perch::detail
