/// \file
/// Runs a validated statement on the device of its left side: plan, migrate, launch.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/map/launch.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/migrate.hpp>
#include <perch/evaluation/planner.hpp>
#include <perch/evaluation/statement.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace perch::detail {

/// A buffer and its window take 32 bytes. Sizes, factors and outputs take up to 256.
inline std::size_t most_operands(const capabilities& can) {
  return std::min<std::size_t>((can.parameter_bytes - 256) / 32, 128);
}

inline plan plan_for(statement& work, const device_context& device) {
  plan planned = planner::make(work, most_operands(device.link.can));
  for (const job& each : planned.jobs) {
    for (const formula* part : {&each.body, &each.result}) {
      for (const term& value : part->terms) {
        require_support(device, value.source.type);
      }
    }
  }
  return planned;
}

inline void prepare_launches(plan& planned, command_list& out) {
  for (job& work : planned.jobs) {
    if (work.fused != nullptr) {
      work.fused->launch(out, work);
    } else if (work.launch_with_sums != nullptr) {
      work.launch_with_sums(out, work);
    } else {
      launch_map(out, work);
    }
  }
}

/// A storage to be written, and the memory for which the launches were prepared.
struct destination {
  storage* target;
  const allocation* expected;
};

/// Enqueues the launches while holding the distinct storages that they write, which all threads
/// take in one order. Returns false, and enqueues nothing, if another thread has migrated one.
inline bool submit_holding(command_list& prepared, std::vector<destination>& remaining) {
  if (remaining.empty()) {
    prepared.enqueue();
    return true;
  }
  std::size_t lowest = 0;
  for (std::size_t index = 1; index < remaining.size(); ++index) {
    lowest = std::less{}(remaining[index].target, remaining[lowest].target) ? index : lowest;
  }
  std::swap(remaining[lowest], remaining.back());
  const destination next = remaining.back();
  remaining.pop_back();
  const storage::hold writing(*next.target, storage::intent::launch);
  if (writing.home().held.get() != next.expected) {
    return false;
  }
  writing.invalidate_copies();
  return submit_holding(prepared, remaining);
}

inline bool submit(command_list& prepared, std::vector<destination> written) {
  prepared.make_room();
  return submit_holding(prepared, written);
}

/// Returns false if a target is not on `device`, or has left it meanwhile.
inline bool try_launch(statement& work, device_context& device) {
  plan planned = plan_for(work, device);
  command_list out(device);
  out.slots.resize(planned.slots.size());
  std::vector<destination> written;
  for (std::size_t index = 0; index < planned.targets; ++index) {
    storage* const target = planned.slots[index].source;
    device_block home = target->home();
    if (home.device != &device) {
      return false;
    }
    written.push_back({target, home.held.get()});
    out.slots[index] = std::move(home.held);
  }
  migrate_operands(planned, out);
  prepare_launches(planned, out);
  return submit(out, std::move(written));
}

}  // namespace perch::detail
