/// \file
/// A plan made ready for one device. It names containers by number, so it can run on any that are
/// like those for which it was made.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/map/launch.hpp>
#include <perch/evaluation/migrate.hpp>
#include <perch/evaluation/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

inline void launch_job(command_list& out, job& work) {
  if (work.fused != nullptr) {
    work.fused->launch(out, work);
  } else if (work.launch_with_totals != nullptr) {
    work.launch_with_totals(out, work);
  } else {
    launch_map(out, work);
  }
}

inline void add_launches(plan& planned, command_list& out) {
  for (job& work : planned.jobs) {
    out.add_job(work, launch_job);
  }
}

/// The memory of one run.
struct binding {
  std::vector<lease> slots;
  std::vector<byte_runs> parts;  ///< What its slot holds of each input's storage.
};

struct routine {
  struct target {
    std::size_t slot;
    std::size_t memory;
  };

  struct input {
    std::size_t slot;
    std::size_t memory;
    byte_runs wanted;
  };

  device_context* device = nullptr;
  std::vector<target> targets = {};
  std::vector<input> inputs = {};
  bool moves_exactly = false;

  std::vector<byte_runs> parts = {};  ///< As in `binding`, when the launches were prepared.
  std::optional<commands> launches = {};

  /// \param planned The slots of containers have their numbers, and the others their bytes.
  static routine outline(plan& planned, device_context& device, bool moves_exactly) {
    routine made{.device = &device, .moves_exactly = moves_exactly};
    for (std::size_t index = 0; index < planned.targets; ++index) {
      made.targets.push_back({index, planned.slots[index].memory});
    }
    for_each_operand(planned, [&](const array_ref& operand) {
      made.inputs.push_back({operand.slot, planned.slots[operand.slot].memory,
                             cover(operand.at, facts(operand.type).bytes)});
    });
    return made;
  }

  /// Finds the targets, and brings the inputs to the device.
  /// \return False if a target is on another.
  bool fetch(std::span<storage* const> memories, binding& to) const {
    const auto slot = [&](std::size_t index) -> lease& {
      to.slots.resize(std::max(to.slots.size(), index + 1));
      return to.slots[index];
    };
    to.slots.reserve(launches ? launches->slots.size() : targets.size() + inputs.size());
    for (const target& each : targets) {
      device_block home = memories[each.memory]->home();
      if (home.device != device) {
        return false;
      }
      slot(each.slot) = std::move(home.held);
    }
    to.parts.resize(inputs.size());
    for (std::size_t index = 0; const input& each : inputs) {
      local_copy found = memories[each.memory]->read_on(*device, each.wanted, moves_exactly);
      to.parts[index++] = found.part;
      slot(each.slot) = std::move(found.held);
    }
    return true;
  }

  [[nodiscard]] bool is_ready_for(const binding& memory) const {
    return launches && launches->is_repeatable && parts == memory.parts;
  }

  /// Chooses and builds the kernels, for inputs that lie as `parts` says.
  /// \param bytes The size of each storage.
  void prepare(plan planned, std::span<const std::size_t> bytes) {
    command_list out(*device);
    for (std::size_t index = 0; const slot& each : planned.slots) {
      const bool is_target = index++ < planned.targets;
      out.add_slot(
          {is_target ? bytes[each.memory] : each.temporary_bytes, each.temporary_bytes != 0});
    }
    std::size_t index = 0;
    for_each_operand(planned, [&](array_ref& operand) {
      operand.at = relocated(operand.at, parts[index++], facts(operand.type).bytes);
    });
    add_launches(planned, out);
    launches = std::move(out).take();
  }

  /// The same for kernels that take whole containers, which fill the slots in turn.
  void prepare(const std::function<void(command_list&)>& add) {
    command_list out(*device);
    for (std::size_t index = 0; index < targets.size() + inputs.size(); ++index) {
      out.add_slot(command_slot{});
    }
    add(out);
    launches = std::move(out).take();
  }

  /// Allocates the scratch memory.
  void provide(binding& memory) const { prepared().provide(*device, memory.slots); }

  /// Enqueues the launches while holding what they write.
  /// \return False, with nothing enqueued, if another thread has migrated a target.
  [[nodiscard]] bool submit(std::span<storage* const> memories, const binding& memory,
                            std::span<const constant> constants, bool is_followed = false) const {
    device->queue.make_room();
    return hold_above(nullptr, {memories, memory, constants, is_followed});
  }

 private:
  struct submission {
    std::span<storage* const> memories;
    const binding& memory;
    std::span<const constant> constants;
    bool is_followed;
  };

  [[nodiscard]] const commands& prepared() const {
    if (!launches) {
      fail<error>({"a routine was run before it was prepared"});
    }
    return *launches;
  }

  template <class Visitor>
  static void for_each_operand(plan& planned, const Visitor& visit) {
    for (job& work : planned.jobs) {
      for_each_input(work, [&](array_ref& operand, bool /*in_step*/) {
        if (planned.slots[operand.slot].temporary_bytes == 0) {
          visit(operand);
        }
      });
    }
  }

  /// All threads take their holds in the order of the storages' addresses.
  bool hold_above(const storage* held, const submission& run) const {
    const target* next = nullptr;
    for (const target& each : targets) {
      const storage* const memory = run.memories[each.memory];
      if (std::less<>()(held, memory) &&
          (next == nullptr || std::less<>()(memory, run.memories[next->memory]))) {
        next = &each;
      }
    }
    if (next == nullptr) {
      prepared().enqueue(*device, run.memory.slots, run.constants, run.is_followed);
      return true;
    }
    const storage::hold writing(*run.memories[next->memory], storage::intent::launch);
    if (writing.home().held != run.memory.slots[next->slot]) {
      return false;
    }
    writing.invalidate_copies();
    return hold_above(run.memories[next->memory], run);
  }
};

/// The outline of direct launches, whose containers have the given numbers.
inline routine outline_of(const direct_launches& work, std::span<const std::size_t> numbers,
                          std::span<storage* const> memories) {
  routine made;
  for (std::size_t slot = 0; slot < numbers.size(); ++slot) {
    const storage& memory = *memories[numbers[slot]];
    if (work.containers[slot].is_written) {
      made.device = made.device != nullptr ? made.device : &memory.owner();
      made.targets.push_back({slot, numbers[slot]});
    } else {
      made.inputs.push_back({slot, numbers[slot], memory.whole()});
    }
  }
  return made;
}

}  // namespace perch::detail
