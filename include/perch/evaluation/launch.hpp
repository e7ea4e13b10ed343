/// \file
/// Runs a validated statement on the device of its left side: plan, migrate, launch.
#pragma once

#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/planner.hpp>
#include <perch/evaluation/routine.hpp>
#include <perch/evaluation/scope.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/structure.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail {

/// Sizes, factors and outputs take up to 256 bytes of a kernel's arguments.
inline std::size_t bytes_for_operands(const capabilities& can) { return can.parameter_bytes - 256; }

/// A buffer and its window take 32 bytes.
inline std::size_t most_operands(const capabilities& can) {
  return std::min<std::size_t>(bytes_for_operands(can) / 32, 128);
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

/// A statement that has its operands, programs and memory, so that only the driver can refuse it.
/// A statement whose structure recurs is planned only twice.
class ready_statement {
 public:
  ready_statement(statement& work, device_context& device) {
    shape_.add(work);
    const cache_key key = shape_.take_key();
    if (shape_.has_key()) {
      routine_ = std::static_pointer_cast<const routine>(device.plans.find(key));
    }
    if (routine_ && !routine_->fetch(shape_.memories.all(), memory_)) {
      routine_ = nullptr;
      return;
    }
    if (!routine_ || !routine_->is_ready_for(memory_)) {
      plan_anew(work, device, key);
    }
    if (routine_) {
      routine_->provide(memory_);
    }
  }

  /// Returns false if a target is not on the device, or has left it meanwhile.
  [[nodiscard]] bool submit() const {
    return routine_ && routine_->submit(shape_.memories.all(), memory_, shape_.constants);
  }

 private:
  void plan_anew(statement& work, device_context& device, const cache_key& key) {
    plan planned = plan_for(work, device);
    for (slot& each : planned.slots) {
      each.memory = each.source != nullptr ? shape_.memories.of(each.source) : 0;
    }
    const auto made =
        std::make_shared<routine>(routine::outline(planned, device, work.moves_exactly));
    routine_ = nullptr;
    if (!made->fetch(shape_.memories.all(), memory_)) {
      return;
    }
    made->parts = memory_.parts;
    std::vector<std::size_t> bytes;
    bytes.reserve(shape_.memories.all().size());
    for (const storage* const memory : shape_.memories.all()) {
      bytes.push_back(memory->bytes());
    }
    made->prepare(std::move(planned), bytes);
    if (shape_.has_key() && made->launches && made->launches->can_be_cached() &&
        device.plans.recurs(key)) {
      device.plans.insert(key, made);
    }
    routine_ = made;
  }

  structure shape_{structure::of::one_statement};
  std::shared_ptr<const routine> routine_;
  binding memory_;
};

/// Returns false if a target is not on `device`, or has left it meanwhile.
inline bool try_launch(statement& work, device_context& device) {
  if (scope* const open = this_scope()) {
    open->add(work);
    return true;
  }
  return ready_statement(work, device).submit();
}

/// Returns false if a written container has left the device meanwhile.
inline bool try_launch(const direct_launches& work) {
  if (scope* const open = this_scope()) {
    open->add(work);
    return true;
  }
  memory_numbers memories;
  std::vector<std::size_t> numbers;
  numbers.reserve(work.containers.size());
  for (const direct_launches::container& each : work.containers) {
    numbers.push_back(memories.of(each.memory));
  }
  routine made = outline_of(work, numbers, memories.all());
  binding memory;
  if (!made.fetch(memories.all(), memory)) {
    return false;
  }
  made.prepare(work.add);
  made.provide(memory);
  return made.submit(memories.all(), memory, {});
}

}  // namespace perch::detail
