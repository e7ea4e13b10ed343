/// \file
/// How the host reaches a block that lies in its own memory.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/transfer_queues.hpp>
#include <perch/backend/memory/block.hpp>
#include <perch/backend/memory/byte_runs.hpp>

#include <cstddef>
#include <utility>

namespace perch::detail {

/// A block together with its device.
struct device_block {
  device_context* device = nullptr;
  lease held;

  [[nodiscard]] block& memory() const { return *held->memory; }
};

/// Part of a block, in place. A CPU's memory is simply there. An integrated GPU's is mapped, which
/// copies nothing, but is what makes each side see the other's writes. The view of any other block
/// is false. The caller has waited for the kernels, and keeps the block alive.
class host_view {
 public:
  /// \param purpose `CL_MAP_READ`, `CL_MAP_WRITE` or `CL_MAP_WRITE_INVALIDATE_REGION`.
  host_view(const device_block& of, const byte_runs& part, cl_map_flags purpose)
      : device_(*of.device), start_(of.memory().host.get()) {
    if (of.memory().is_in_host_memory && device_.link.can.is_integrated && part.bytes() != 0) {
      device_.memory.with_retry([&] { map(of.memory().buffer(), part, purpose); });
    }
  }

  host_view(const host_view&) = delete;
  host_view& operator=(const host_view&) = delete;

  ~host_view() {
    if (mapped_ != nullptr && !this_process().forked && !this_process().exiting) {
      failure_of([&] { close(); });
    }
  }

  explicit operator bool() const { return start_ != nullptr; }

  /// \param offset From the start of the block.
  [[nodiscard]] std::byte* at(std::size_t offset) const { return start_ + (offset - offset_); }

  /// Hands what was written to the device, and unlike the destructor reports a failure.
  void close() {
    if (cl_mem buffer = std::exchange(mapped_, nullptr)) {
      const transfer_queue through = device_.borrow_transfer_queue();
      cl::Event event;
      device_.link.check(
          clEnqueueUnmapMemObject(through.queue(), buffer, start_, 0, nullptr, &event()),
          "unmapping a buffer");
      through.complete(event);
    }
  }

 private:
  void map(cl_mem buffer, const byte_runs& part, cl_map_flags purpose) {
    const transfer_queue through = device_.borrow_transfer_queue();
    cl::Event event;
    cl_int status = CL_SUCCESS;
    void* const shown = clEnqueueMapBuffer(through.queue(), buffer, CL_FALSE, purpose, part.offset,
                                           part.end() - part.offset, 0, nullptr, &event(), &status);
    device_.link.check(status, "mapping a buffer");
    through.complete(event);
    mapped_ = buffer;
    start_ = static_cast<std::byte*>(shown);
    offset_ = part.offset;
  }

  device_context& device_;
  cl_mem mapped_ = nullptr;
  std::byte* start_;
  std::size_t offset_ = 0;  ///< Of `start_` in the block.
};

}  // namespace perch::detail
