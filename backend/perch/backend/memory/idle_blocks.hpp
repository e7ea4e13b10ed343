/// \file
/// The blocks that a pool keeps for reuse.
#pragma once

#include <perch/backend/memory/block.hpp>

#include <concepts>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <utility>

namespace perch::detail {

/// Ordered by age, for freeing, and by capacity, so that a request passes over no block of another
/// size. The pool's mutex guards this.
class idle_blocks {
 public:
  [[nodiscard]] std::size_t count() const { return by_age_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] block& oldest() const { return *by_age_.front(); }

  void add(std::shared_ptr<block> idle) {
    const std::size_t capacity = idle->capacity;
    by_capacity_.emplace(capacity, by_age_.insert(by_age_.end(), std::move(idle)));
    bytes_ += capacity;
  }

  /// The oldest block of this capacity that is wanted, or null.
  std::shared_ptr<block> take(std::size_t capacity, std::predicate<block&> auto is_wanted) {
    for (auto [entry, end] = by_capacity_.equal_range(capacity); entry != end; ++entry) {
      if (is_wanted(**entry->second)) {
        return remove(entry);
      }
    }
    return nullptr;
  }

  /// The oldest block of this capacity, which must exist.
  std::shared_ptr<block> take(std::size_t capacity) {
    return remove(by_capacity_.lower_bound(capacity));
  }

  std::shared_ptr<block> take_oldest() { return take(oldest().capacity); }

 private:
  using blocks = std::list<std::shared_ptr<block>>;
  using index = std::multimap<std::size_t, blocks::iterator>;

  std::shared_ptr<block> remove(index::iterator entry) {
    std::shared_ptr<block> taken = std::move(*entry->second);
    by_age_.erase(entry->second);
    by_capacity_.erase(entry);
    bytes_ -= taken->capacity;
    return taken;
  }

  blocks by_age_;      ///< Oldest first.
  index by_capacity_;  ///< Oldest first among equals.
  std::size_t bytes_ = 0;
};

}  // namespace perch::detail
