/// \file
/// The OpenCL context and compute queue of one device.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/device/stats.hpp>
#include <perch/backend/device/tracer.hpp>
#include <perch/backend/opencl.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

namespace perch::detail {

/// What a device is opened from. A null context or queue is created on first use, so that listing
/// eight GPUs does not start them all.
struct device_handles {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

/// What every part of a device's runtime shares.
class connection {
 public:
  connection(device_handles handles, capabilities abilities, unsigned number)
      : can(std::move(abilities)), ordinal(number), handles_(std::move(handles)) {}

  const capabilities can;
  const unsigned ordinal;  ///< Differs for each device of the process.
  tracer* const trace = this_process().trace;
  counters counted{};

  [[nodiscard]] const cl::Device& device() const { return handles_.device; }
  [[nodiscard]] const cl::Context& context() { return opened().context; }
  [[nodiscard]] const cl::CommandQueue& queue() { return opened().queue; }

  /// Whether both have one piece of hardware in one context, where their kernels can run together.
  [[nodiscard]] bool runs_beside(const device_handles& other) {
    const std::lock_guard lock(opening_);
    return other.context() != nullptr && other.context() == handles_.context() &&
           other.device() == handles_.device();
  }

  [[nodiscard]] cl::CommandQueue create_transfer_queue() { return create_queue(context(), 0); }

  void check(cl_int status, const char* action) const {
    if (status != CL_SUCCESS) {
      fail(status, {action, " failed on ", can.name});
    }
  }

 private:
  const device_handles& opened() {
    if (!open_) {
      open();
    }
    return handles_;
  }

  void open() {
    const std::lock_guard lock(opening_);
    if (handles_.context() == nullptr) {
      cl_int status = CL_SUCCESS;
      handles_.context() =
          clCreateContext(nullptr, 1, &handles_.device(), nullptr, nullptr, &status);
      check(status, "creating a context");
    }
    if (handles_.queue() == nullptr) {
      handles_.queue =
          create_queue(handles_.context, trace != nullptr ? CL_QUEUE_PROFILING_ENABLE : 0);
    }
    open_ = true;
  }

  [[nodiscard]] cl::CommandQueue create_queue(const cl::Context& context,
                                              cl_command_queue_properties properties) const {
    cl_int status = CL_SUCCESS;
    // OpenCL 2.0 deprecates this call, but 1.2 drivers have no other.
    PERCH_BEGIN_DEPRECATED_USE
    cl::CommandQueue queue(clCreateCommandQueue(context(), device()(), properties, &status));
    PERCH_END_DEPRECATED_USE
    check(status, "creating a queue");
    return queue;
  }

  device_handles handles_;
  std::mutex opening_;
  std::atomic<bool> open_{false};
};

/// Puts the time that a scope takes into the trace, if there is one.
class trace_scope {
 public:
  trace_scope(const connection& link, std::string_view category, std::string_view name,
              std::uint64_t bytes = 0)
      : trace_(link.trace),
        event_{category, name, link.ordinal, std::this_thread::get_id(), now_ns(), 0, bytes} {}

  trace_scope(const trace_scope&) = delete;
  trace_scope& operator=(const trace_scope&) = delete;

  ~trace_scope() {
    if (trace_ != nullptr) {
      event_.end_ns = now_ns();
      trace_->record(event_);
    }
  }

 private:
  tracer* trace_;
  trace_event event_;
};

}  // namespace perch::detail
