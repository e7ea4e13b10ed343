/// \file
/// Moving bytes between the host and devices, by the fastest route. Each function waits for the
/// launches that it depends on, and returns when the bytes have arrived.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/transfer_queues.hpp>
#include <perch/backend/memory/block.hpp>
#include <perch/backend/memory/byte_runs.hpp>
#include <perch/backend/transfer/host_view.hpp>
#include <perch/backend/transfer/segments.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>

namespace perch::detail {

/// A region as OpenCL's rectangular copies describe it.
struct rectangle {
  explicit rectangle(const byte_runs& part)
      : origin{part.offset % part.pitch, part.offset / part.pitch, 0},
        extent{part.run, part.count, 1} {}

  std::array<std::size_t, 3> origin;
  std::array<std::size_t, 3> extent;
  std::array<std::size_t, 3> packed_origin{};
};

/// NVIDIA refuses a rectangle whose last run has less than a whole pitch of the buffer left. If
/// that is so, this takes the run off `part`, and returns it.
inline byte_runs take_overhang(byte_runs& part, const block& memory) {
  if (part.count == 1 || (part.offset / part.pitch + part.count) * part.pitch <= memory.capacity) {
    return {};
  }
  return {part.offset + --part.count * part.pitch, part.run};
}

inline void read_buffer(const transfer_queue& through, const device_block& from, byte_runs part,
                        std::byte* to) {
  if (const byte_runs last = take_overhang(part, from.memory()); last.run != 0) {
    read_buffer(through, from, last, to + part.bytes());
  }
  cl_mem buffer = from.memory().buffer();
  cl::Event event;
  from.device->memory.with_retry([&] {
    cl_int status = CL_SUCCESS;
    if (part.count == 1) {
      status = clEnqueueReadBuffer(through.queue(), buffer, CL_FALSE, part.offset, part.run, to, 0,
                                   nullptr, &event());
    } else {
      const rectangle area(part);
      status = clEnqueueReadBufferRect(through.queue(), buffer, CL_FALSE, area.origin.data(),
                                       area.packed_origin.data(), area.extent.data(), part.pitch, 0,
                                       part.run, 0, to, 0, nullptr, &event());
    }
    from.device->link.check(status, "starting a download");
  });
  through.complete(event);
}

/// Sets `begun` once the buffer's old contents can no longer be relied on.
inline void write_buffer(const transfer_queue& through, const std::byte* from,
                         const device_block& to, const byte_runs& part, std::atomic<bool>& begun) {
  cl::Event event;
  to.device->memory.with_retry([&] {
    to.device->link.check(clEnqueueWriteBuffer(through.queue(), to.memory().buffer(), CL_FALSE,
                                               part.offset, part.run, from, 0, nullptr, &event()),
                          "starting an upload");
  });
  begun = true;
  through.complete(event);
}

/// Calls `copy(host_offset, packed_offset)` for each run of a segment.
template <class Copy>
void for_each_run(const byte_runs& segment, const Copy& copy) {
  for (std::size_t run = 0; run < segment.count; ++run) {
    copy(segment.offset + run * segment.pitch, run * segment.run);
  }
}

/// Packs one segment of a block into host memory that need not be pinned.
inline void read_segment(const device_block& from, const host_view& in_place,
                         const byte_runs& segment, std::byte* to) {
  if (in_place) {
    for_each_run(segment, [&](std::size_t offset, std::size_t packed) {
      std::memcpy(to + packed, in_place.at(offset), segment.run);
    });
  } else {
    transfer_queue through = from.device->borrow_transfer_queue();
    read_buffer(through, from, segment, through.staging());
    std::memcpy(to, through.staging(), segment.bytes());
  }
}

/// Packs `part` of a block into host memory.
inline void download(const device_block& from, const byte_runs& part, std::byte* to) {
  device_context& device = *from.device;
  device.queue.wait_for_writes(from.memory());
  const trace_scope traced(device.link, "transfer", "download", part.bytes());
  const host_view in_place(from, part, CL_MAP_READ);
  if (!in_place && device.pinned.holds(to)) {
    read_buffer(device.borrow_transfer_queue(), from, part, to);
  } else {
    for_each_segment(part, [&](const byte_runs& segment, std::size_t packed) {
      read_segment(from, in_place, segment, to + packed);
    });
  }
}

/// Runs `write`, which fills one run of `to` from outside its queue, and keeps the block's record
/// of failure true: a write that stops half-way spoils it, and a whole one repairs it.
template <class Writer>
void write_from_outside(const device_block& to, const byte_runs& part, const Writer& write) {
  to.device->queue.wait_for_uses(to.memory());
  std::atomic<bool> begun{false};
  try {
    host_view in_place(to, part, CL_MAP_WRITE_INVALIDATE_REGION);
    begun = in_place && to.device->link.can.is_integrated;
    write(in_place, begun);
    in_place.close();
  } catch (...) {
    if (begun) {
      to.memory().failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    throw;
  }
  if (part.run == to.held->bytes) {
    to.memory().failure = CL_SUCCESS;
  }
}

/// Copies host memory into one run of a block.
inline void upload(const std::byte* from, const device_block& to, const byte_runs& part) {
  device_context& device = *to.device;
  write_from_outside(to, part, [&](const host_view& in_place, std::atomic<bool>& begun) {
    const trace_scope traced(device.link, "transfer", "upload", part.run);
    if (in_place) {
      for_each_segment(part, [&](const byte_runs& segment, std::size_t packed) {
        std::memcpy(in_place.at(segment.offset), from + packed, segment.run);
      });
    } else if (device.pinned.holds(from)) {
      write_buffer(device.borrow_transfer_queue(), from, to, part, begun);
    } else {
      for_each_segment(part, [&](const byte_runs& segment, std::size_t packed) {
        transfer_queue through = device.borrow_transfer_queue();
        std::memcpy(through.staging(), from + packed, segment.run);
        write_buffer(through, through.staging(), to, segment, begun);
      });
    }
  });
}

inline void copy_within_context(const device_block& from, byte_runs part, const device_block& to,
                                std::size_t packed = 0) {
  if (const byte_runs last = take_overhang(part, from.memory()); last.run != 0) {
    copy_within_context(from, last, to, part.bytes());
  }
  const transfer_queue through = to.device->borrow_transfer_queue();
  cl_mem source = from.memory().buffer();
  cl_mem target = to.memory().buffer();
  cl::Event event;
  to.device->memory.with_retry([&] {
    cl_int status = CL_SUCCESS;
    if (part.count == 1) {
      status = clEnqueueCopyBuffer(through.queue(), source, target, part.offset, packed, part.run,
                                   0, nullptr, &event());
    } else {
      const rectangle area(part);
      status = clEnqueueCopyBufferRect(through.queue(), source, target, area.origin.data(),
                                       area.packed_origin.data(), area.extent.data(), part.pitch, 0,
                                       part.run, 0, 0, nullptr, &event());
    }
    to.device->link.check(status, "starting a copy between devices");
  });
  through.complete(event);
}

/// Packs `part` of a block into the whole of a block of another device.
inline void copy_between_devices(const device_block& from, const byte_runs& part,
                                 const device_block& to) {
  from.device->queue.wait_for_writes(from.memory());
  write_from_outside(
      to, {0, part.bytes()}, [&](const host_view& in_place, std::atomic<bool>& begun) {
        const trace_scope traced(to.device->link, "migration", "migrate", part.bytes());
        if (in_place) {
          download(from, part, in_place.at(0));
        } else if (from.device->link.context()() == to.device->link.context()()) {
          copy_within_context(from, part, to);
        } else {
          const host_view source(from, part, CL_MAP_READ);
          for_each_segment(part, [&](const byte_runs& segment, std::size_t packed) {
            transfer_queue through = to.device->borrow_transfer_queue();
            read_segment(from, source, segment, through.staging());
            write_buffer(through, through.staging(), to, {packed, segment.bytes()}, begun);
          });
        }
      });
}

}  // namespace perch::detail
