/// \file
/// Runs a schedule on the storages of a list.
#pragma once

#include <perch/evaluation/fusion/schedule.hpp>
#include <perch/evaluation/host_copy.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

namespace perch::detail {

/// No scope may be gathering while one of these runs.
class schedule_runner {
 public:
  /// \param keeps_memory Whether it is to run again, and so keeps temporaries and scratch memory.
  ///   Otherwise it lets go of each storage after its last use.
  schedule_runner(const schedule& planned, step_list& list, bool keeps_memory)
      : planned_(planned),
        list_(list),
        keeps_memory_(keeps_memory),
        bindings_(keeps_memory ? planned.stages.size() : 1) {
    list.memories.resize(planned.bytes.size());
    memories_.resize(planned.bytes.size());
  }

  /// Allocates now all that the runs need.
  void reserve() {
    for (std::size_t index = 0; const stage& each : planned_.stages) {
      find_memories(each);
      if (each.ready.launches) {
        each.ready.provide(bindings_[index]);
      }
      ++index;
    }
  }

  void run() {
    const std::vector<stage>& stages = planned_.stages;
    for (std::size_t index = 0; index < stages.size(); ++index) {
      const stage& next = stages[index];
      find_memories(next);
      if (next.ready.device == nullptr) {
        const step& work = list_.steps[next.steps.front()];
        work.on_host(list_.tensors(work.read), list_.tensors(work.written));
      } else {
        const bool is_followed =
            index + 1 < stages.size() && stages[index + 1].ready.device == next.ready.device;
        if (!try_launch(next, next.ready, bindings_[keeps_memory_ ? index : 0], is_followed)) {
          launch_displaced(next);
        }
      }
      for (const std::size_t memory : next.memories) {
        if (!keeps_memory_ && planned_.last_stage[memory] == index) {
          list_.memories[memory] = nullptr;
        }
      }
    }
  }

 private:
  void find_memories(const stage& work) {
    for (const std::size_t memory : work.memories) {
      std::shared_ptr<storage>& held = list_.memories[memory];
      if (!held) {
        held = allocate_storage(*planned_.homes[memory], planned_.bytes[memory]);
      }
      memories_[memory] = held.get();
    }
  }

  bool try_launch(const stage& work, const routine& ready, binding& memory, bool is_followed) {
    bool launched = false;
    const std::exception_ptr failure = failure_of([&] {
      if (!ready.fetch(memories_, memory)) {
        return;
      }
      std::optional<routine> own;
      if (!ready.is_ready_for(memory)) {
        own = ready;
        own->parts = memory.parts;
        work.prepare(*own, list_, planned_.bytes);
      }
      const routine& chosen = own ? *own : ready;
      chosen.provide(memory);
      launched = chosen.submit(memories_, memory, list_.shape.constants, is_followed);
    });
    release(ready, memory);
    if (failure) {
      std::rethrow_exception(failure);
    }
    return launched;
  }

  /// Replicas must stay free to be evicted, and homes to be given up.
  void release(const routine& ready, binding& memory) const {
    if (!keeps_memory_) {
      memory.slots.clear();
    }
    const std::size_t containers =
        std::min(ready.targets.size() + ready.inputs.size(), memory.slots.size());
    std::fill_n(memory.slots.begin(), containers, nullptr);
  }

  /// Another thread has migrated a target since the stage was planned. The kernel writes to copies
  /// on its own device, and what it wrote is copied on.
  void launch_displaced(const stage& work) {
    routine displaced = work.ready;
    const std::size_t first_copy = memories_.size();
    std::vector<tensor> copies;
    std::vector<std::size_t> copied;
    for (routine::target& each : displaced.targets) {
      const auto index =
          static_cast<std::size_t>(std::ranges::find(copied, each.memory) - copied.begin());
      if (index == copied.size()) {
        const std::size_t bytes = planned_.bytes[each.memory];
        copies.push_back(allocate_tensor(*displaced.device, {element_type::u8, 1}, bytes, 1));
        copy_elements({list_.memories[each.memory], copies.back().at, copies.back().type},
                      copies.back());
        copied.push_back(each.memory);
        memories_.push_back(copies.back().data.get());
      }
      each.memory = first_copy + index;
    }
    binding memory;
    try_launch(work, displaced, memory, false);
    memories_.resize(first_copy);
    for (const array_ref& output : work.writes) {
      const auto index =
          static_cast<std::size_t>(std::ranges::find(copied, output.slot) - copied.begin());
      copy_elements({copies[index].data, output.at, {output.type, 2}},
                    {list_.memories[output.slot], output.at, {output.type, 2}});
    }
  }

  const schedule& planned_;
  step_list& list_;
  bool keeps_memory_;
  std::vector<storage*> memories_;
  std::vector<binding> bindings_;
};

}  // namespace perch::detail
