/// \file
/// One buffer of a device, and where it stands in the device's queue.
#pragma once

#include <perch/backend/opencl.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace perch::detail {

class timeline;

/// The place of a launch in its device's queue, counted from 1.
using ticket = std::uint64_t;

struct block {
  timeline* queue = nullptr;
  std::size_t capacity = 0;
  std::shared_ptr<std::byte> host;  ///< The buffer's memory, on a device that uses the host's.
  cl::Buffer buffer;
  bool is_in_host_memory = false;  ///< It has `host`, or else the driver's own array there.
  std::uint64_t serial = 0;        ///< Tells it from an earlier buffer that had the same handle.

  std::atomic<ticket> last_use{0};
  std::atomic<ticket> last_write{0};
  /// What spoiled the contents, as of the last launch that is known to have ended.
  std::atomic<cl_int> failure{CL_SUCCESS};

  /// Buffers of other devices over the same `host` memory. They are only ever read.
  std::vector<std::shared_ptr<block>> aliases;

  /// On a GPU, what keeps `host` up to date for them.
  std::shared_ptr<void> map_for_aliases;
};

}  // namespace perch::detail
