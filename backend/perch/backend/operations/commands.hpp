/// \file
/// Launches that are ready to be enqueued, once or many times.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/device/slices.hpp>
#include <perch/backend/operations/parameter.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace perch::detail {

struct commands {
  std::vector<command_slot> slots;
  std::vector<launch> launches;
  bool is_repeatable = true;  ///< Otherwise an argument must differ from one time to the next.

  /// Whether they can be kept for another time, without keeping any of a device's memory.
  [[nodiscard]] bool can_be_cached() const {
    const auto holds_memory = [](const command_slot& slot) { return slot.held != nullptr; };
    return is_repeatable && std::none_of(slots.begin(), slots.end(), holds_memory);
  }

  /// Fills in the slots that are not the caller's. Scratch memory that is there already stays.
  void provide(device_context& device, std::vector<lease>& memory) const {
    memory.resize(slots.size());
    for (std::size_t index = 0; const command_slot& slot : slots) {
      lease& given = memory[index++];
      if (slot.held) {
        given = slot.held;
      } else if (slot.is_scratch && (!given || given->bytes != slot.bytes)) {
        given = device.memory.allocate(slot.bytes);
      }
    }
  }

  /// \param constants Those of the statements, or none to keep the ones that were planned with.
  /// \param is_followed Whether more launches come at once.
  void enqueue(device_context& device, std::span<const lease> memory,
               std::span<const constant> constants = {}, bool is_followed = false) const {
    for (const launch& each : launches) {
      if (device.link.can.has_watchdog) {
        enqueue_in_slices(device, each, memory, constants);
        continue;
      }
      std::vector<use> uses = uses_of(each, memory);
      const bool is_last = &each == &launches.back() && !is_followed;
      device.memory.with_retry([&] { device.queue.submit(each, uses, constants, !is_last); });
    }
  }

 private:
  /// \param goes_on Whether earlier slices have written a part, whose failure must not be cleared.
  static std::vector<use> uses_of(const launch& work, std::span<const lease> memory,
                                  bool goes_on = false) {
    std::vector<use> uses;
    uses.reserve(work.uses.size());
    for (const use_of& used : work.uses) {
      const bool adds = goes_on && used.mode == access::overwrite;
      uses.push_back({memory[used.slot]->memory, adds ? access::update : used.mode});
    }
    return uses;
  }

  /// Each slice is flushed by itself, since Windows times all that is flushed together. If the
  /// driver refuses any but the first, the outputs are half written.
  static void enqueue_in_slices(device_context& device, const launch& work,
                                std::span<const lease> memory,
                                std::span<const constant> constants) {
    std::size_t done = 0;
    try {
      do {
        const launch_slice part = slice_from(done, work, device.link.can);
        std::vector<use> uses = uses_of(work, memory, done != 0);
        device.queue.make_room_for(part.duration);
        device.memory.with_retry([&] { device.queue.submit(work, uses, constants, false, part); });
        done += part.groups;
      } while (done != 0 && done < work.groups());
    } catch (const error&) {
      for (const use_of& used : work.uses) {
        if (done != 0 && is_write(used.mode)) {
          device.queue.spoil(*memory[used.slot]->memory);
        }
      }
      throw;
    }
  }
};

}  // namespace perch::detail
