/// \file
/// Launches that are ready to be enqueued, once or many times.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/launch.hpp>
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
      std::vector<use> uses;
      uses.reserve(each.uses.size());
      for (const use_of& used : each.uses) {
        uses.push_back({memory[used.slot]->memory, used.mode});
      }
      const bool is_last = &each == &launches.back() && !is_followed;
      device.memory.with_retry([&] { device.queue.submit(each, uses, constants, !is_last); });
    }
  }
};

}  // namespace perch::detail
