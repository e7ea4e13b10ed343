/// \file
/// The one way in which kernels are launched. The launches of a list are all prepared, with their
/// programs built and their memory allocated, before the first is enqueued.
#pragma once

#include <perch/backend/device/argument.hpp>
#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/operations/commands.hpp>
#include <perch/backend/operations/effort.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/parameter.hpp>
#include <perch/backend/operations/recipe.hpp>
#include <perch/backend/operations/tuning_file.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

/// What `explain` reports of a launch.
struct launch_note {
  std::string kernel;
  std::string source;
};

/// How one kernel of a recipe is called.
struct kernel_call {
  std::string_view kernel = {};  ///< Without a name, it is the first of its family.
  std::size_t groups = 1;
  std::size_t group_size = 1;
  const nd_range* range = nullptr;  ///< Takes the place of the two numbers above.
  parameter_list parameters;        ///< The arrays of a job follow them, and then its formulas'.
  bool is_short = false;            ///< As in `launch`.
  bool stores = true;               ///< False for a first pass, which leaves a job's outputs alone.
  bool completes = false;           ///< It stores only what an earlier launch has left out.
  double effort = 0;  ///< What it does beyond one pass over its operands, as `effort.hpp` counts.
};

/// A launch whose groups are larger than its kernel allows.
class group_too_large : public device_error {
 public:
  group_too_large(const kernel& code, std::size_t wanted, const capabilities& can)
      : device_error(join({"kernel ", code.name, " needs groups of ", wanted, " work-items, but ",
                           can.name, " allows it only ", code.widest_group}),
                     CL_INVALID_WORK_GROUP_SIZE),
        widest(code.widest_group) {}

  std::size_t widest;
};

class command_list {
 public:
  explicit command_list(device_context& device) : device_(device), tuned_(&tuning_of(device)) {}

  /// A list whose launches are only described, in `notes`. It allocates and enqueues nothing.
  command_list(device_context& device, std::vector<launch_note>& notes, bool builds_programs)
      : device_(device),
        tuned_(&tuning_of(device)),
        notes_(&notes),
        builds_programs_(builds_programs) {}

  [[nodiscard]] device_context& device() const { return device_; }
  [[nodiscard]] const capabilities& can() const { return *can_; }
  [[nodiscard]] const tuning& tuned() const { return *tuned_; }

  /// Adds a slot that is filled when the launches are enqueued.
  std::size_t add_slot(command_slot slot) {
    made_.slots.reserve(usual_arguments / 2);
    made_.slots.push_back(std::move(slot));
    return made_.slots.size() - 1;
  }

  std::size_t add_slot(lease memory) {
    const std::size_t bytes = memory->bytes;
    return add_slot({bytes, false, std::move(memory)});
  }

  /// Adds a slot of fresh memory.
  std::size_t add_scratch(std::size_t bytes) { return add_slot({bytes, true}); }

  /// What the device's budget leaves for more scratch memory. That changes, so launches that depend
  /// on it are good for only one time.
  std::size_t free_bytes() {
    made_.is_repeatable = false;
    std::size_t taken = device_.link.counted.bytes_in_use;
    for (const command_slot& slot : made_.slots) {
      taken += slot.is_scratch ? slot.bytes : 0;
    }
    const std::size_t budget = device_.memory.budget();
    return taken < budget ? budget - taken : 0;
  }

  /// Whether the budget leaves ample room for so much more scratch memory. A trifle is taken to
  /// fit, so that its launches can be kept.
  bool has_room_for(std::size_t bytes) {
    return bytes <= device_.memory.budget() / 128 || bytes <= free_bytes() / 2;
  }

  /// Builds the program, unless the device has it.
  [[nodiscard]] std::shared_ptr<program> program_for(const recipe& how) const {
    return device_.programs.get(how.key(), [&] { return how.source(can()); });
  }

  void add(const recipe& how, const kernel_call& call) {
    const std::size_t index = how.family.index_of(call.kernel);
    launch added;
    if (builds_programs_) {
      added.built = program_for(how);
    }
    if (notes_ != nullptr) {
      notes_->push_back({std::string(how.family.kernels[index]), how.source(can()).text});
      return;
    }
    added.arguments.reserve(usual_arguments);
    added.uses.reserve(usual_arguments / 2);
    added.code = &added.built->kernels[index];
    added.is_short = call.is_short;
    set_range(added, call);
    for (const parameter& each : call.parameters) {
      each.pass_to(added, made_.slots);
    }
    if (how.subject.work != nullptr) {
      pass_job(added, *how.subject.work, call);
    }
    if (can().limits_kernels && call.range == nullptr &&
        call.group_size > added.code->widest_group) {
      throw group_too_large(*added.code, call.group_size, can());
    }
    if (can().has_watchdog) {
      added.can_be_cut = how.family.has_prelude;
      added.duration = duration_of(added, how.subject.work, call.effort);
    }
    made_.launches.push_back(std::move(added));
  }

  /// Has `launcher` add a job's launches. If a kernel turns out to allow only smaller groups than
  /// it chose, it starts again as on a device with that limit.
  void add_job(job& work, job_launcher launcher) {
    if (!can().limits_kernels) {
      launcher(*this, work);
      return;
    }
    const std::size_t launches = made_.launches.size();
    const std::size_t slots = made_.slots.size();
    try {
      job attempt = work;  // A launcher may change it.
      launcher(*this, attempt);
    } catch (const group_too_large& refusal) {
      if (refusal.widest >= can().group_size) {
        throw;
      }
      take_back(launches, slots);
      const narrowing narrower(*this, refusal.widest);
      add_job(work, launcher);
    }
  }

  /// Adds the launches of `attempt`, whose programs rely on more than drivers promise. If one does
  /// not build, it adds those of `instead`. If those do, the fault was not in the user's formula,
  /// so the device's flag `has_failed` is set, and `attempt` is skipped from then on.
  template <std::invocable Attempt, std::invocable Instead>
  void trial(std::atomic<bool>& has_failed, const Attempt& attempt, const Instead& instead) {
    const std::size_t launches = made_.launches.size();
    const std::size_t slots = made_.slots.size();
    try {
      if (!has_failed) {
        attempt();
        return;
      }
    } catch (const build_error&) {
      take_back(launches, slots);
    }
    instead();
    has_failed = true;
  }

  /// The same, if the device is one on which `attempt` `may_work`.
  template <std::invocable Attempt, std::invocable Instead>
  void trial(bool may_work, std::atomic<bool>& has_failed, const Attempt& attempt,
             const Instead& instead) {
    may_work ? trial(has_failed, attempt, instead) : instead();
  }

  /// Waits while the device's backlog is full, and enqueues the launches. They take no hold on what
  /// they write, so that must be memory which no other thread can see, and which has no replica.
  void submit() {
    before_direct_use();
    std::vector<lease> memory;
    made_.provide(device_, memory);
    device_.queue.make_room();
    made_.enqueue(device_, memory);
  }

  /// The launches, for a caller that fills slots, takes holds, or enqueues them more than once.
  [[nodiscard]] commands take() && { return std::move(made_); }

 private:
  static constexpr std::size_t usual_arguments = 24;

  /// While it lives, the list's launchers see a device with smaller groups.
  class narrowing {
   public:
    narrowing(command_list& list, std::size_t group_size)
        : list_(list), can_(list.can()), usual_can_(list.can_), usual_tuning_(list.tuned_) {
      can_.group_size = std::bit_floor(group_size);
      tuned_ = tuning_for(can_);
      list.can_ = &can_;
      list.tuned_ = &tuned_;
    }
    narrowing(const narrowing&) = delete;
    narrowing& operator=(const narrowing&) = delete;
    ~narrowing() {
      list_.can_ = usual_can_;
      list_.tuned_ = usual_tuning_;
    }

   private:
    command_list& list_;
    capabilities can_;
    tuning tuned_;
    const capabilities* usual_can_;
    const tuning* usual_tuning_;
  };

  void take_back(std::size_t launches, std::size_t slots) {
    made_.launches.resize(launches);
    made_.slots.resize(slots);
  }

  /// A kernel without a job is taken to pass once over all its buffers.
  [[nodiscard]] std::chrono::nanoseconds duration_of(const launch& added, const job* work,
                                                     double total) const {
    if (work != nullptr) {
      total += effort::of_job(*work);
    } else if (!added.is_short) {
      for (const use_of& used : added.uses) {
        total += effort::of_byte * static_cast<double>(made_.slots[used.slot].bytes);
      }
    }
    constexpr double a_year = 3e7;
    return std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double>(std::min(total / can().operations_per_second, a_year)));
  }

  static void set_range(launch& added, const kernel_call& call) {
    if (call.range != nullptr) {
      added.dimensions = call.range->dimensions;
      added.work_items = call.range->work_items;
      added.group_size = call.range->group_size;
    } else {
      added.work_items[0] = call.groups * call.group_size;
      added.group_size[0] = call.group_size;
    }
  }

  void pass_job(launch& added, const job& work, const kernel_call& call) const {
    for (const array_ref& array : work.arrays) {
      added.pass_buffer(array.slot, access::read);
      pass_window(added, array.at);
    }
    pass_formula(added, work.body, made_.slots);
    pass_formula(added, work.result, made_.slots);
    if (!call.stores || call.completes) {
      const std::size_t outputs = work.result.outputs.size() + work.result.row_outputs.size();
      for (use_of& output : std::span(added.uses).last(outputs)) {
        output.mode = call.stores ? access::update : access::none;
      }
    }
  }

  device_context& device_;
  const capabilities* can_ = &device_.link.can;
  const tuning* tuned_;
  std::vector<launch_note>* notes_ = nullptr;
  bool builds_programs_ = true;
  commands made_;
};

/// What a device can do with the kernels of one family, which may allow only smaller groups than
/// it.
/// \param build Gives their program for a device with some capabilities.
template <std::invocable<const capabilities&> Build>
capabilities fitted_to_kernels(const device_context& device, const Build& build) {
  capabilities can = device.link.can;
  while (can.limits_kernels) {
    const std::size_t widest = build(can)->widest_group();
    if (widest >= can.group_size) {
      break;
    }
    can.group_size = std::bit_floor(widest);
  }
  return can;
}

}  // namespace perch::detail
