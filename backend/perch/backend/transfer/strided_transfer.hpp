/// \file
/// Moving a rectangle of a larger array on the host to and from a whole block, where it is packed.
#pragma once

#include <perch/backend/memory/byte_runs.hpp>
#include <perch/backend/transfer/pieces.hpp>
#include <perch/backend/transfer/transfer.hpp>

#include <atomic>
#include <cstddef>
#include <cstring>

namespace perch::detail {

template <class T>
void upload_rectangle(const T* array, const byte_runs& part, const device_block& to) {
  const auto* const host = reinterpret_cast<const std::byte*>(array);
  write_from_outside(to, part.bytes(), [&](std::atomic<bool>& begun) {
    const trace_scope traced(to.device->link, "transfer", "upload", part.bytes());
    for_each_piece(part, [&](const byte_runs& piece, std::size_t packed) {
      const auto pack = [&](std::byte* into) {
        for_each_run(piece, [&](std::size_t from, std::size_t at) {
          std::memcpy(into + at, host + from, piece.run);
        });
      };
      if (std::byte* const direct = to.memory().host.get()) {
        pack(direct + packed);
      } else {
        transfer_queue through = to.device->borrow_transfer_queue();
        pack(through.staging());
        write_buffer(through, through.staging(), to, {packed, piece.bytes()}, begun);
      }
    });
  });
  to.device->link.counted.bytes_uploaded += part.bytes();
}

template <class T>
void download_rectangle(const device_block& from, T* array, const byte_runs& part) {
  auto* const host = reinterpret_cast<std::byte*>(array);
  from.device->queue.wait_for_writes(from.memory());
  const trace_scope traced(from.device->link, "transfer", "download", part.bytes());
  for_each_piece(part, [&](const byte_runs& piece, std::size_t packed) {
    const auto unpack = [&](const std::byte* source) {
      for_each_run(piece, [&](std::size_t to, std::size_t at) {
        std::memcpy(host + to, source + at, piece.run);
      });
    };
    if (const std::byte* const direct = from.memory().host.get()) {
      unpack(direct + packed);
    } else {
      transfer_queue through = from.device->borrow_transfer_queue();
      read_buffer(through, from, {packed, piece.bytes()}, through.staging());
      unpack(through.staging());
    }
  });
  from.device->link.counted.bytes_downloaded += part.bytes();
}

}  // namespace perch::detail
