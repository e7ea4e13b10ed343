/// \file
/// The launches of one statement. They are all prepared, with their programs built and their
/// memory allocated, before the first is enqueued.
#pragma once

#include <perch/backend/device_context.hpp>
#include <perch/backend/launch.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/recipe.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sequence.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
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
  /// With `notes`, launches are only described there: nothing is built, allocated or enqueued.
  batch(device_context& device, const tuning& tuned, sequence<launch_note>* notes = nullptr)
      : device_(device), tuned_(tuned), notes_(notes) {}

  sequence<lease> slots;  ///< The memory to which operands refer.

  [[nodiscard]] device_context& device() const { return device_; }
  [[nodiscard]] const capabilities& can() const { return device_.link.can; }
  [[nodiscard]] const tuning& tuned() const { return tuned_; }

  /// Adds a slot of fresh memory.
  [[gnu::noinline]] std::size_t add_scratch(std::size_t bytes) {
    slots.push_back(notes_ == nullptr ? device_.memory.allocate(bytes) : nullptr);
    return slots.size() - 1;
  }

  /// How one kernel of a recipe is called. Its parameters are `sizes`, then the factors of a
  /// product, then the scratch buffer, and last those of the job's formulas.
  struct call {
    std::size_t kernel = 0;
    std::size_t groups = 1;
    std::size_t group_size = 1;
    std::initializer_list<std::size_t> sizes;
    std::optional<std::size_t> scratch = {};  ///< Without one, the kernel gets a null pointer.
    access scratch_use = access::overwrite;
    bool brief = false;
    bool stores = true;  ///< False for a first pass, which leaves the outputs alone.
  };

  [[gnu::noinline]] void add(const recipe& how, const call& made) {
    if (notes_ != nullptr) {
      notes_->push_back({std::string(how.family.kernels[made.kernel]), how.source().text});
      return;
    }
    launch added;
    added.built = device_.programs.get(how.key(), [&] { return how.source(); });
    added.code = &added.built->kernels[made.kernel];
    added.brief = made.brief;
    added.work_items[0] = made.groups * made.group_size;
    added.group_size[0] = made.group_size;

    for (const cl_ulong size : made.sizes) {
      added.pass(size);
    }
    if (how.work.kind == job_kind::product) {
      for (const operand* factor : {&how.work.left, &how.work.right}) {
        added.pass_buffer(slots[factor->slot]->memory, access::read);
        pass_window(added, factor->at);
      }
    }
    if (made.scratch) {
      added.pass_buffer(slots[*made.scratch]->memory, made.scratch_use);
    } else if (how.work.kind != job_kind::map) {
      added.pass(cl_mem{});
    }
    pass_formula(added, how.work.body, slots);
    pass_formula(added, how.work.result, slots);
    if (!made.stores) {
      added.uses.resize(added.uses.size() - how.work.result.outputs.size());
    }
    add(std::move(added));
  }

  void add(launch prepared) { launches_.push_back(std::move(prepared)); }

  void submit() {
    for (launch& prepared : launches_) {
      device_.memory.with_retry([&] { device_.queue.submit(prepared); });
    }
  }

 private:
  device_context& device_;
  const tuning& tuned_;
  sequence<launch_note>* notes_;
  sequence<launch> launches_;
};

}  // namespace perch::detail
