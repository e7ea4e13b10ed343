/// \file
/// Moving a rectangle of a larger array on the host to and from a whole block, where it is packed.
#pragma once

#include <perch/backend/memory/byte_runs.hpp>
#include <perch/backend/transfer/segments.hpp>
#include <perch/backend/transfer/transfer.hpp>

#include <atomic>
#include <cstddef>
#include <cstring>

namespace perch::detail {

inline void upload_rectangle(const void* array, const byte_runs& part, const device_block& to) {
  const auto* const host = static_cast<const std::byte*>(array);
  write_from_outside(
      to, {0, part.bytes()}, [&](const host_view& in_place, std::atomic<bool>& begun) {
        const trace_scope traced(to.device->link, "transfer", "upload", part.bytes());
        for_each_segment(part, [&](const byte_runs& segment, std::size_t packed) {
          const auto pack = [&](std::byte* into) {
            for_each_run(segment, [&](std::size_t from, std::size_t at) {
              std::memcpy(into + at, host + from, segment.run);
            });
          };
          if (in_place) {
            pack(in_place.at(packed));
          } else {
            transfer_queue through = to.device->borrow_transfer_queue();
            pack(through.staging());
            write_buffer(through, through.staging(), to, {packed, segment.bytes()}, begun);
          }
        });
      });
  to.device->link.counted.bytes_uploaded += part.bytes();
}

inline void download_rectangle(const device_block& from, void* array, const byte_runs& part) {
  auto* const host = static_cast<std::byte*>(array);
  from.device->queue.wait_for_writes(from.memory());
  const trace_scope traced(from.device->link, "transfer", "download", part.bytes());
  const host_view in_place(from, {0, part.bytes()}, CL_MAP_READ);
  for_each_segment(part, [&](const byte_runs& segment, std::size_t packed) {
    const auto unpack = [&](const std::byte* source) {
      for_each_run(segment, [&](std::size_t to, std::size_t at) {
        std::memcpy(host + to, source + at, segment.run);
      });
    };
    if (in_place) {
      unpack(in_place.at(packed));
    } else {
      transfer_queue through = from.device->borrow_transfer_queue();
      read_buffer(through, from, {packed, segment.bytes()}, through.staging());
      unpack(through.staging());
    }
  });
  from.device->link.counted.bytes_downloaded += part.bytes();
}

}  // namespace perch::detail
