/// \file
/// Decides which jobs share a kernel. Each joins the latest kernel that can take it, moving up past
/// work with which it has no memory in common, or else starts a new one.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/evaluation/fusion/kernel_draft.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// A kernel, or a step that fusion cannot look into.
struct stage_draft {
  device_context* device = nullptr;  ///< Null for work of the host.
  std::optional<kernel_draft> draft = {};
  std::vector<array_ref> reads = {};
  std::vector<array_ref> writes = {};
  std::vector<std::size_t> steps = {};  ///< Those that it has a part of.
  bool moves_exactly = false;
  obstacle apart_because = nullptr;

  void list_uses() {
    if (draft) {
      reads = draft->reads();
      writes = draft->writes();
    }
  }
};

class grouping {
 public:
  struct temporary {
    device_context* device;
    std::size_t bytes;
  };

  /// \param memories How many there are already. Temporaries take the numbers after theirs.
  explicit grouping(std::size_t memories) : first_temporary_(memories) {}

  std::vector<stage_draft> groups;
  std::vector<temporary> temporaries;

  std::size_t add_temporary(device_context& device, std::size_t bytes) {
    temporaries.push_back({&device, bytes});
    return first_temporary_ + temporaries.size() - 1;
  }

  void add(stage_draft next) {
    next.list_uses();
    if (!next.draft || !((next.draft->is_scalar() && try_ending(next, *next.draft)) ||
                         try_earlier(next, *next.draft))) {
      groups.push_back(std::move(next));
    }
  }

  /// Leaves out the stores that nothing reads, to temporaries and to what is `disposable`.
  void drop_dead_stores(std::vector<bool> disposable) {
    disposable.resize(first_temporary_ + temporaries.size(), true);
    for (std::size_t index = groups.size(); index-- > 0;) {
      stage_draft& group = groups[index];
      if (group.draft && !group.draft->drop_stores(disposable)) {
        group.steps.clear();
      }
      group.list_uses();
      for (const array_ref& read : group.reads) {
        disposable[read.slot] = false;
      }
    }
    std::erase_if(groups, [](const stage_draft& group) { return group.steps.empty(); });
  }

 private:
  /// How far back a job looks, which keeps the time of planning linear.
  static constexpr std::size_t most_passed = 32;

  static bool meet(const std::vector<array_ref>& some, const std::vector<array_ref>& others) {
    return std::ranges::any_of(some, [&](const array_ref& one) {
      return std::ranges::any_of(others,
                                 [&](const array_ref& other) { return overlap(one, other); });
    });
  }

  static bool waits_for_writes(const stage_draft& later, const stage_draft& earlier) {
    return meet(earlier.writes, later.reads) || meet(earlier.writes, later.writes);
  }

  [[nodiscard]] std::size_t earliest() const {
    return groups.size() - std::min(groups.size(), most_passed);
  }

  static void note_joined(stage_draft& group, const stage_draft& joined) {
    group.list_uses();
    if (group.steps.back() != joined.steps.front()) {
      group.steps.push_back(joined.steps.front());
    }
  }

  bool try_earlier(stage_draft& next, const kernel_draft& work) {
    for (std::size_t index = groups.size(); index-- > earliest();) {
      stage_draft& group = groups[index];
      if (group.device == next.device) {
        const obstacle found = group.draft ? group.draft->try_join(work, next.device->link.can)
                                           : "the kernel before takes no other work";
        if (found == nullptr) {
          group.moves_exactly = group.moves_exactly || next.moves_exactly;
          note_joined(group, next);
          return true;
        }
        next.apart_because = next.apart_because != nullptr ? next.apart_because : found;
      }
      if (waits_for_writes(next, group) || meet(group.reads, next.writes)) {
        if (next.apart_because == nullptr) {
          next.apart_because = "it must wait for the host or for another device";
        }
        break;
      }
    }
    return false;
  }

  /// Arithmetic on numbers costs nothing at the end of a kernel that has totals. Kernels in between
  /// that read the number which it replaces get a copy of the old one.
  bool try_ending(const stage_draft& next, const kernel_draft& work) {
    const array_ref& number = next.writes.front();
    std::vector<stage_draft*> readers;
    for (std::size_t index = groups.size(); index-- > earliest();) {
      stage_draft& group = groups[index];
      const bool is_here = group.device == next.device;
      if (is_here && group.draft && group.draft->has_ending()) {
        return join_ending(group, *group.draft, next, work, readers);
      }
      if (waits_for_writes(next, group)) {
        return false;
      }
      if (meet(group.reads, next.writes)) {
        if (!is_here || next.writes.size() != 1 || !group.draft ||
            !group.draft->can_redirect(number)) {
          return false;
        }
        readers.push_back(&group);
      }
    }
    return false;
  }

  bool join_ending(stage_draft& group, kernel_draft& kernel, const stage_draft& next,
                   const kernel_draft& work, const std::vector<stage_draft*>& readers) {
    const capabilities& can = next.device->link.can;
    const array_ref& number = next.writes.front();
    const std::size_t saved = first_temporary_ + temporaries.size();
    kernel_draft both = kernel;
    if ((!readers.empty() && both.try_join(copy_of(number, saved), can) != nullptr) ||
        both.try_join(work, can) != nullptr) {
      return false;
    }
    kernel = std::move(both);
    note_joined(group, next);
    if (!readers.empty()) {
      add_temporary(*next.device, facts(number.type).bytes);
    }
    for (stage_draft* const reader : readers) {
      if (reader->draft) {
        reader->draft->redirect(number, saved);
      }
      reader->list_uses();
    }
    return true;
  }

  static kernel_draft copy_of(const array_ref& number, std::size_t slot) {
    job copy;
    copy.result.rows = copy.result.cols = 1;
    copy.result.values.push_back(copy.result.add({term_kind::load, number}));
    copy.result.outputs.push_back({slot, {0, 1, 1}, number.type});
    return kernel_draft(std::move(copy));
  }

  std::size_t first_temporary_;
};

}  // namespace perch::detail
