/// \file
/// How much memory a pool may hold, in view of how much its users need.
#pragma once

#include <algorithm>
#include <cstddef>
#include <list>

namespace perch::detail {

/// A block serves only requests of its own size, so sizes that keep changing would fill a pool with
/// blocks that nothing asks for again. A loop does ask again, and so raises the limit until its
/// blocks fit. The pool's mutex guards this.
class pool_limit {
 public:
  /// Multiples of the most that has been in use at once.
  static constexpr std::size_t first_multiple = 3;
  static constexpr std::size_t greatest_multiple = 8;

  /// A lower peak counts as this.
  static constexpr std::size_t least_peak = std::size_t{24} << 20;

  /// For the blocks in use and the idle ones together.
  [[nodiscard]] std::size_t bytes() const {
    return std::min(first_multiple * peak_ + missed_bytes_, greatest_multiple * peak_);
  }

  /// Notes that a new block is needed, with which `in_use` bytes are in use.
  void note_miss(std::size_t capacity, std::size_t in_use) {
    peak_ = std::max(peak_, in_use);
    if (const auto freed = std::find(freed_.begin(), freed_.end(), capacity);
        freed != freed_.end()) {
      freed_.erase(freed);
      missed_bytes_ += capacity;
    }
  }

  /// Notes that a block was freed to meet this limit.
  void note_freed(std::size_t capacity) {
    constexpr std::size_t most_remembered = 1024;
    freed_.push_back(capacity);
    if (freed_.size() > most_remembered) {
      freed_.pop_front();
    }
  }

 private:
  std::size_t peak_ = least_peak;
  std::size_t missed_bytes_ = 0;  ///< Of blocks that were freed, and then needed again.
  std::list<std::size_t> freed_;
};

}  // namespace perch::detail
