/// \file
/// The scope of `fuse`, which runs what it has gathered at its end, or sooner if it must.
#pragma once

#include <perch/evaluation/fusion/open_scope.hpp>
#include <perch/evaluation/fusion/run.hpp>

#include <cstddef>
#include <exception>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

class fusing_scope final : public open_scope {
 public:
  /// Runs what is left, and throws the first failure that could not be thrown at the time.
  void close() {
    make_way_quietly();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

  void make_way() override {
    if (list_.steps.empty()) {
      return;
    }
    const paused_scope plain;
    step_list gathered = std::exchange(list_, {});
    counted_memories_ = new_bytes_ = 0;
    try {
      const std::shared_ptr<const schedule> planned = schedule_for(gathered);
      schedule_runner(*planned, gathered, false).run();
    } catch (...) {
      spoil_unwritten(gathered);
      throw;
    }
  }

  void make_way_quietly() noexcept override {
    const std::exception_ptr failure = failure_of([&] { make_way(); });
    failure_ = failure_ ? failure_ : failure;
  }

  [[nodiscard]] bool is_recording() const override { return false; }

 private:
  static constexpr std::size_t most_steps = 512;

  /// A long loop inside one scope neither starves the device nor piles up its temporaries.
  void before_gathering() override {
    bool is_full = list_.steps.size() >= most_steps;
    for (const std::shared_ptr<storage>& memory :
         std::span(list_.memories).subspan(counted_memories_)) {
      new_bytes_ += memory->awaits_first_write() ? memory->bytes() : 0;
      is_full = is_full || new_bytes_ > memory->owner().memory.budget() / 4;
    }
    counted_memories_ = list_.memories.size();
    if (is_full) {
      make_way();
    }
  }

  static std::shared_ptr<const schedule> schedule_for(step_list& list) {
    std::vector<bool> disposable = list.local_memories();
    for (const bool is_local : disposable) {
      list.shape.add({is_local ? 1U : 0U});
    }
    const cache_key key = list.shape.take_key();
    keyed_cache& plans = list.memories.front()->owner().plans;
    if (std::shared_ptr<void> known = list.shape.has_key() ? plans.find(key) : nullptr) {
      return std::static_pointer_cast<const schedule>(std::move(known));
    }
    auto made = std::make_shared<schedule>(list, std::move(disposable));
    made->prepare(list, true);
    if (list.shape.has_key()) {
      plans.insert(key, made);
    }
    return made;
  }

  /// A container whose first statement never ran has no value that a read could give.
  static void spoil_unwritten(const step_list& list) {
    for (const std::shared_ptr<storage>& memory : list.memories) {
      if (memory && memory->awaits_first_write()) {
        memory->spoil();
      }
    }
  }

  std::size_t counted_memories_ = 0;
  std::size_t new_bytes_ = 0;
  std::exception_ptr failure_;
};

}  // namespace perch::detail
