/// \file
/// What a recording has: its steps, their schedule, and links to its containers.
#pragma once

#include <perch/evaluation/fusion/run.hpp>
#include <perch/evaluation/ownership.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace perch::detail {

class recorded {
 public:
  /// No scope may be gathering meanwhile.
  explicit recorded(step_list list) : list_(std::move(list)), is_local_(list_.local_memories()) {
    for (std::size_t index = 0; const std::shared_ptr<storage>& memory : list_.memories) {
      if (!is_local_[index]) {
        links_.push_back({index, std::make_shared<container_link>(container_link{memory})});
        memory->add_link(links_.back().link);
      }
      ++index;
    }
    plan();
  }

  /// Gives zeros to the containers that got their first shape inside the recording. A few bytes are
  /// not worth compiling a kernel for.
  void clear_new_containers() const {
    constexpr std::size_t most_uploaded = 64 << 10;
    for (const linked& each : links_) {
      const std::shared_ptr<storage>& memory = list_.memories[each.memory];
      if (!memory->awaits_first_write()) {
        continue;
      }
      const tensor all{memory, dense_window(memory->bytes(), 1, false), {element_type::u8, 1}};
      if (memory->bytes() <= most_uploaded) {
        copy_from_host(std::vector<std::byte>(memory->bytes()).data(), all);
      } else {
        fill_with_zeros(all);
      }
    }
  }

  void replay() {
    const std::lock_guard lock(mutex_);
    if (scope* const open = this_scope()) {
      is_stale_ = follow_containers() || is_stale_;
      with_new_locals().add_to(*open);
      return;
    }
    refresh().run();
  }

  /// Calls `visit` with the schedule that the next replay would run.
  template <std::invocable<const schedule&, const step_list&> Visitor>
  void inspect(const Visitor& visit) {
    const std::lock_guard lock(mutex_);
    refresh();
    visit(*schedule_, list_);
  }

 private:
  struct linked {
    std::size_t memory;
    std::shared_ptr<container_link> link;
  };

  schedule_runner& refresh() {
    is_stale_ = follow_containers() || is_stale_;
    if (is_stale_) {
      plan();
    }
    return *runner_;
  }

  /// \return Whether they have moved so that the schedule no longer fits.
  bool follow_containers() {
    bool has_moved = false;
    bool has_other_storage = false;
    for (const linked& each : links_) {
      const std::shared_ptr<storage>& current = each.link->current;
      if (!current) {
        fail<shape_error>(
            {"a container has been reshaped or replaced since it was recorded: "
             "record the statements again"});
      }
      if (current != list_.memories[each.memory]) {
        has_other_storage = true;
        list_.memories[each.memory] = current;
      }
      has_moved = has_moved || &current->owner() != schedule_->homes[each.memory];
    }
    return has_moved ||
           (has_other_storage && (std::exchange(has_twins_, has_twins()) || has_twins_));
  }

  /// Whether two of its containers have come to have one storage, as after `a = std::move(b)`.
  [[nodiscard]] bool has_twins() const {
    memory_numbers numbers;
    for (const linked& each : links_) {
      numbers.of(each.link->current.get());
    }
    return numbers.all().size() != links_.size();
  }

  void allocate_locals(step_list& list, bool anew) const {
    list.memories.resize(is_local_.size());
    for (std::size_t index = 0; index < is_local_.size(); ++index) {
      if (is_local_[index] && (anew || !list.memories[index])) {
        list.memories[index] = allocate_tensor(*schedule_->homes[index], {element_type::u8, 1},
                                               schedule_->bytes[index], 1)
                                   .data;
      }
    }
  }

  [[nodiscard]] step_list with_new_locals() const {
    step_list copy = list_;
    allocate_locals(copy, true);
    return copy;
  }

  void plan() {
    is_stale_ = true;
    runner_ = nullptr;
    allocate_locals(list_, false);
    auto made = std::make_unique<schedule>(list_, is_local_);
    made->prepare(list_, false);
    schedule_ = std::move(made);
    for (std::size_t index = 0; index < is_local_.size(); ++index) {
      if (is_local_[index] && !schedule_->last_stage[index]) {
        list_.memories[index] = nullptr;
      }
    }
    runner_ = std::make_unique<schedule_runner>(*schedule_, list_, true);
    runner_->reserve();
    is_stale_ = false;
  }

  std::mutex mutex_;
  step_list list_;
  std::vector<bool> is_local_;
  std::vector<linked> links_;
  bool has_twins_ = false;
  bool is_stale_ = true;
  std::unique_ptr<schedule> schedule_;
  std::unique_ptr<schedule_runner> runner_;
};

}  // namespace perch::detail
