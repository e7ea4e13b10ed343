/// \file
/// Keeps the most recently used of some values that are dear to make.
#pragma once

#include <perch/backend/fingerprint.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

namespace perch::detail {

/// Numbers that determine a value, and are much cheaper to gather than it is to make.
struct cache_key {
  explicit cache_key(std::vector<std::uint64_t> all)
      : numbers(std::move(all)), hash(fingerprint(numbers)) {}

  std::vector<std::uint64_t> numbers;
  std::uint64_t hash;
};

/// The values may have any type, which their keys must imply.
class keyed_cache {
 public:
  explicit keyed_cache(std::size_t capacity) : capacity_(capacity) {}

  [[nodiscard]] std::shared_ptr<void> find(const cache_key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key.hash);
    if (found == entries_.end() || found->second.numbers != key.numbers) {
      return nullptr;
    }
    found->second.used_at = ++clock_;
    return found->second.value;
  }

  /// \return The value that is kept: this one, unless another thread was quicker.
  std::shared_ptr<void> insert(const cache_key& key, std::shared_ptr<void> value) {
    std::shared_ptr<void> evicted;  // Released after the lock.
    const std::lock_guard lock(mutex_);
    if (entries_.size() == capacity_ && !entries_.contains(key.hash)) {
      const auto oldest = std::min_element(entries_.begin(), entries_.end(), is_older);
      evicted = std::move(oldest->second.value);
      entries_.erase(oldest);
    }
    entry& kept = entries_[key.hash];
    if (kept.numbers != key.numbers) {
      kept.numbers = key.numbers;
      std::swap(kept.value, value);
    }
    kept.used_at = ++clock_;
    return kept.value;
  }

  /// Whether this was asked of the same key a short while ago. What comes only once, like the steps
  /// of a factorization, is not worth keeping.
  bool recurs(const cache_key& key) {
    return seen_[key.hash % seen_.size()].exchange(key.hash, std::memory_order_relaxed) == key.hash;
  }

  void clear() {
    table forgotten;  // Released after the lock.
    const std::lock_guard lock(mutex_);
    std::swap(forgotten, entries_);
  }

 private:
  struct entry {
    std::vector<std::uint64_t> numbers;
    std::shared_ptr<void> value;
    std::uint64_t used_at = 0;
  };
  using table = std::unordered_map<std::uint64_t, entry>;

  static bool is_older(const table::value_type& a, const table::value_type& b) {
    return a.second.used_at < b.second.used_at;
  }

  std::size_t capacity_;
  std::array<std::atomic<std::uint64_t>, 4096> seen_{};
  std::mutex mutex_;
  table entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace perch::detail
