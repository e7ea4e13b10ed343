/// \file
/// The launches of one statement. They are all prepared, with their programs built and their
/// memory allocated, before the first is enqueued.
#pragma once

#include <perch/backend/device_context.hpp>
#include <perch/backend/launch.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/recipe.hpp>
#include <perch/backend/operations/tuning_file.hpp>
#include <perch/backend/sequence.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace perch::detail {

/// What `explain` reports of a launch.
struct launch_note {
  std::string kernel;
  std::string source;
};

class batch {
 public:
  explicit batch(device_context& device) : device_(device), tuned_(tuning_of(device)) {}

  /// A batch whose launches are only described, in `notes`. It allocates and enqueues nothing.
  batch(device_context& device, sequence<launch_note>& notes, bool builds_programs)
      : device_(device),
        tuned_(tuning_of(device)),
        notes_(&notes),
        builds_programs_(builds_programs) {}

  sequence<lease> slots;  ///< The memory to which operands refer.

  [[nodiscard]] device_context& device() const { return device_; }
  [[nodiscard]] const capabilities& can() const { return device_.link.can; }
  [[nodiscard]] const tuning& tuned() const { return tuned_; }

  /// Adds a slot of fresh memory.
  [[gnu::cold, gnu::noinline]] std::size_t add_scratch(std::size_t bytes) {
    slots.push_back(notes_ == nullptr ? device_.memory.allocate(bytes) : nullptr);
    return slots.size() - 1;
  }

  /// How one kernel of a recipe is called. Its parameters are the sizes, the scratch buffer, the
  /// job's arrays, and last those of the job's formulas.
  struct call {
    std::size_t kernel = 0;
    std::size_t groups = 1;
    std::size_t group_size = 1;
    std::initializer_list<std::size_t> sizes;
    std::span<const std::size_t> more_sizes = {};
    bool takes_scratch = true;
    std::optional<std::size_t> scratch = {};  ///< Without one, the kernel gets a null pointer.
    access scratch_use = access::overwrite;
    bool brief = false;
    bool stores = true;  ///< False for a first pass, which leaves the outputs alone.
  };

  [[gnu::cold, gnu::noinline]] void add(const recipe& how, const call& made) {
    launch added;
    if (builds_programs_) {
      added.built = device_.programs.get(how.key(), [&] { return how.source(); });
    }
    if (notes_ != nullptr) {
      notes_->push_back({std::string(how.family.kernels[made.kernel]), how.source().text});
      return;
    }
    added.code = &added.built->kernels[made.kernel];
    added.brief = made.brief;
    added.work_items[0] = made.groups * made.group_size;
    added.group_size[0] = made.group_size;

    for (const cl_ulong size : made.sizes) {
      added.pass(size);
    }
    for (const cl_ulong size : made.more_sizes) {
      added.pass(size);
    }
    if (made.scratch) {
      added.pass_buffer(slots[*made.scratch]->memory, made.scratch_use);
    } else if (made.takes_scratch) {
      added.pass(cl_mem{});
    }
    for (const operand& array : how.work.arrays) {
      added.pass_buffer(slots[array.slot]->memory, access::read);
      pass_window(added, array.at);
    }
    pass_formula(added, how.work.body, slots);
    pass_formula(added, how.work.result, slots);
    if (!made.stores) {
      added.uses.resize(added.uses.size() - how.work.result.outputs.size());
    }
    add(std::move(added));
  }

  void add(launch prepared) { launches_.push_back(std::move(prepared)); }

  /// Runs `attempt`, and takes back the launches that it added if a program does not build.
  template <class Attempt>
  bool trial(const Attempt& attempt) {
    const std::size_t before = launches_.size();
    try {
      attempt();
      return true;
    } catch (const build_error&) {
      launches_.erase(before, launches_.size() - before);
      return false;
    }
  }

  void submit() {
    for (launch& prepared : launches_) {
      device_.memory.with_retry([&] { device_.queue.submit(prepared); });
    }
  }

 private:
  device_context& device_;
  const tuning& tuned_;
  sequence<launch_note>* notes_ = nullptr;
  bool builds_programs_ = true;
  sequence<launch> launches_;
};

}  // namespace perch::detail
