/// \file
/// The whole runtime of one device.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/process.hpp>
#include <perch/backend/device/timeline.hpp>
#include <perch/backend/device/transfer_queues.hpp>
#include <perch/backend/memory/memory_pool.hpp>
#include <perch/backend/memory/pinned_pool.hpp>
#include <perch/backend/program/program_cache.hpp>

#include <atomic>
#include <utility>

namespace perch::detail {

struct tuning;

/// Each part has its own lock, and none is shared with another device. Never destroyed.
class device_context {
 public:
  device_context(const device_handles& handles, capabilities can, unsigned ordinal)
      : link(handles, std::move(can), ordinal), queue(link, handles.queue() != nullptr) {}

  std::atomic<const tuning*> tuned{nullptr};  ///< Loaded by the first statement, and kept for ever.

  /// Kernels whose trial build has failed, and which are not tried again.
  std::atomic<bool> large_tiles_failed{false};
  std::atomic<bool> mma_failed{false};
  std::atomic<bool> wgmma_failed{false};
  std::atomic<bool> tensor_maps_failed{false};
  std::atomic<bool> residues_failed{false};
  std::atomic<bool> streaming_loads_failed{false};

  connection link;
  timeline queue;
  memory_pool memory{link, queue};
  pinned_pool pinned{link};
  program_cache programs{link};
  keyed_cache plans{512};  ///< Of statements, by their structure.

  [[nodiscard]] transfer_queue borrow_transfer_queue() { return {link, transfer_queues_, pinned}; }

  void finish() {
    refuse_if_forked();
    before_direct_use();
    this_process().transfers.wait_for(*this);
    if (queue.is_shared()) {
      cl::Event marker;
      link.check(clEnqueueMarkerWithWaitList(link.queue()(), 0, nullptr, &marker()), "a marker");
      clFlush(link.queue()());
      link.check(await(link, marker), "a command");
    }
    queue.finish();
  }

 private:
  idle_transfer_queues transfer_queues_;
};

}  // namespace perch::detail
