/// \file
/// Plans a list of steps together: each statement alone at first, and then their jobs are grouped.
#pragma once

#include <perch/evaluation/fusion/grouping.hpp>
#include <perch/evaluation/fusion/step_list.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/routine.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace perch::detail {

/// One fused job, or one step that is no statement.
struct stage {
  routine ready;  ///< It has no device for work of the host.
  plan planned;   ///< It has no job for a step that is no statement.
  std::vector<std::size_t> steps;
  std::vector<array_ref> writes;  ///< Their slots are numbers of storages.
  std::vector<std::size_t> memories;
  obstacle apart_because = nullptr;

  /// Which steps it has, and why the kernel before does not.
  [[nodiscard]] std::string description() const {
    std::string text = steps.size() == 1 ? "statement" : "statements";
    for (const std::size_t number : steps) {
      append(text, {number == steps.front() ? " " : ", ", number + 1});
    }
    return apart_because != nullptr ? join({text, "; apart because ", apart_because}) : text;
  }

  /// Chooses and builds the kernels of `made`, which is `ready` or a copy of it.
  void prepare(routine& made, const step_list& list, std::span<const std::size_t> bytes) const {
    if (planned.jobs.empty()) {
      made.prepare(list.steps[steps.front()].launches.add);
    } else {
      made.prepare(planned, bytes);
    }
    if (made.device->link.trace != nullptr && made.launches) {
      for (launch& each : made.launches->launches) {
        each.note = std::make_shared<const std::string>(description());
      }
    }
  }
};

class schedule {
 public:
  /// \param disposable For each of the list's storages, whether nothing but the list can read it.
  schedule(const step_list& list, std::vector<bool> disposable) : descriptors_(list.descriptors) {
    memory_numbers numbers;
    for (const std::shared_ptr<storage>& memory : list.memories) {
      numbers.append(memory.get());
      homes.push_back(&memory->owner());
      bytes.push_back(memory->bytes());
    }
    grouping all(list.memories.size());
    for (std::size_t index = 0; index < list.steps.size(); ++index) {
      if (list.steps[index].assignments.empty()) {
        all.add(opaque_draft(list, index, numbers));
      } else {
        add_jobs(list, index, numbers, all);
      }
    }
    all.drop_dead_stores(std::move(disposable));
    for (const grouping::temporary& each : all.temporaries) {
      homes.push_back(each.device);
      bytes.push_back(each.bytes);
    }
    last_stage.resize(bytes.size());
    for (stage_draft& group : all.groups) {
      add_stage(group, list, numbers);
    }
  }

  std::vector<stage> stages;

  // For each storage of the list, and then for each temporary.
  std::vector<device_context*> homes;
  std::vector<std::size_t> bytes;
  std::vector<std::optional<std::size_t>> last_stage;  ///< That uses it, if any does.

  /// Builds the programs, for operands that lie as they will unless something else has moved them.
  /// \param for_any_list Whether lists of the same structure will run on it too. Then the launches
  ///   that would be wrong for those, or would hold memory, are left to each run.
  void prepare(const step_list& list, bool for_any_list) {
    for (stage& each : stages) {
      if (each.ready.device != nullptr) {
        each.prepare(each.ready, list, bytes);
        std::optional<commands>& launches = each.ready.launches;
        if (for_any_list &&
            (each.planned.jobs.empty() || !launches || !launches->can_be_cached())) {
          launches.reset();
        }
      }
    }
  }

 private:
  static stage_draft opaque_draft(const step_list& list, std::size_t index,
                                  memory_numbers& numbers) {
    const step& work = list.steps[index];
    const auto listed = [&](const std::vector<numbered_tensor>& tensors) {
      std::vector<array_ref> all;
      all.reserve(tensors.size());
      for (const numbered_tensor& each : tensors) {
        all.push_back({numbers.of(list.memories[each.memory].get()), each.at, each.type.element});
      }
      return all;
    };
    return {.device = work.on_host ? nullptr : &list.memories[work.written.front().memory]->owner(),
            .reads = listed(work.read),
            .writes = listed(work.written),
            .steps = {index}};
  }

  void add_jobs(const step_list& list, std::size_t index, memory_numbers& numbers,
                grouping& all) const {
    const step& kept = list.steps[index];
    const std::vector<tensor> targets = list.tensors(kept.written);
    statement work = list.statement_of(kept, targets);
    device_context& device = *homes[kept.written.front().memory];
    plan planned = plan_for(work, device);
    for (slot& each : planned.slots) {
      each.memory = each.source != nullptr ? numbers.of(each.source)
                                           : all.add_temporary(device, each.temporary_bytes);
    }
    for (job& each : planned.jobs) {
      for_each_input(each, [&](array_ref& input, bool /*in_step*/) {
        input.slot = planned.slots[input.slot].memory;
      });
      for_each_output(each,
                      [&](array_ref& output) { output.slot = planned.slots[output.slot].memory; });
      for (formula* part : {&each.body, &each.result}) {
        for (term& value : part->terms) {
          value.origin +=
              value.origin != argument::none ? static_cast<std::uint32_t>(kept.first_node) : 0;
        }
      }
      all.add({.device = &device,
               .draft = kernel_draft(std::move(each)),
               .steps = {index},
               .moves_exactly = kept.moves_exactly});
    }
  }

  template <class Visitor>
  static void for_each_output(job& work, const Visitor& visit) {
    for (array_ref& output : work.result.outputs) {
      visit(output);
    }
    for (row_output& output : work.result.row_outputs) {
      visit(output.to);
    }
  }

  /// Gives each storage that the job writes a slot, and each of its reads another.
  static plan plan_of(job work) {
    plan made;
    for_each_output(work, [&](array_ref& output) {
      const auto known = std::ranges::find(made.slots, output.slot, &slot::memory);
      const auto index = static_cast<std::size_t>(known - made.slots.begin());
      if (known == made.slots.end()) {
        made.slots.push_back({.memory = output.slot});
      }
      output.slot = index;
    });
    made.targets = made.slots.size();
    for_each_input(work, [&](array_ref& input, bool /*in_step*/) {
      made.slots.push_back({.memory = std::exchange(input.slot, made.slots.size())});
    });
    made.jobs.push_back(std::move(work));
    return made;
  }

  void add_stage(stage_draft& group, const step_list& list, const memory_numbers& numbers) {
    stage made{{}, {}, std::move(group.steps), group.writes, {}, group.apart_because};
    for (const std::vector<array_ref>* uses : {&group.reads, &group.writes}) {
      for (const array_ref& used : *uses) {
        if (std::exchange(last_stage[used.slot], stages.size()) != stages.size()) {
          made.memories.push_back(used.slot);
        }
      }
    }
    if (group.draft) {
      made.planned = plan_of(std::move(*group.draft).finished());
      made.ready = routine::outline(made.planned, *group.device, group.moves_exactly);
    } else if (group.device != nullptr) {
      std::vector<std::size_t> containers;
      containers.reserve(group.reads.size());
      for (const array_ref& each : group.reads) {
        containers.push_back(each.slot);
      }
      made.ready = outline_of(list.steps[made.steps.front()].launches, containers, numbers.all());
    }
    for (const routine::input& each : made.ready.inputs) {
      made.ready.parts.push_back(expected_part(made.ready, each));
    }
    stages.push_back(std::move(made));
  }

  [[nodiscard]] byte_runs expected_part(const routine& work, const routine::input& read) const {
    const device_context& home = *homes[read.memory];
    if (&home == work.device || can_alias(home, *work.device)) {
      return {0, bytes[read.memory]};
    }
    return work.moves_exactly ? read.wanted : usual_replica(read.wanted, bytes[read.memory]);
  }

  std::vector<std::shared_ptr<const operation>> descriptors_;  ///< To which the jobs refer.
};

}  // namespace perch::detail
