/// \file
/// A device's compiled programs.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/fingerprint.hpp>
#include <perch/backend/program/builder.hpp>
#include <perch/backend/program/source.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace perch::detail {

/// Numbers that determine a program's source, and are much cheaper to gather.
using program_key = std::vector<std::uint64_t>;

struct program {
  std::uint64_t hash = 0;
  program_key key;
  std::mutex building;
  std::atomic<bool> built{false};
  std::vector<kernel> kernels;  ///< In the order of `program_source::kernel_names`.
  std::uint64_t used_at = 0;
};

class program_cache {
 public:
  static constexpr std::size_t most_programs = 1024;

  explicit program_cache(connection& link) : builder_(link) {}

  /// The program for `key`, which `write_source()` is asked for only if it must be built. Only the
  /// threads that want this program wait for the compiler.
  template <class Writer>
  std::shared_ptr<program> get(const program_key& key, const Writer& write_source) {
    std::shared_ptr<program> found = entry(key);
    if (!found->built) {
      const std::lock_guard lock(found->building);
      if (!found->built) {
        found->kernels = builder_.build(write_source());
        found->built = true;
      }
    }
    return found;
  }

 private:
  std::shared_ptr<program> entry(const program_key& key) {
    const std::uint64_t hash = fingerprint(key);
    std::shared_ptr<program> evicted;  // Released after the lock.
    const std::lock_guard lock(mutex_);
    for (const std::shared_ptr<program>& known : programs_) {
      if (known->hash == hash && known->key == key) {
        known->used_at = ++clock_;
        return known;
      }
    }
    auto added = std::make_shared<program>();
    added->key = key;
    added->hash = hash;
    added->used_at = ++clock_;
    if (programs_.size() < most_programs) {
      return programs_.emplace_back(std::move(added));
    }
    const auto is_older = [](const auto& a, const auto& b) { return a->used_at < b->used_at; };
    evicted = std::exchange(*std::min_element(programs_.begin(), programs_.end(), is_older), added);
    return added;
  }

  program_builder builder_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<program>> programs_;
  std::uint64_t clock_ = 0;
};

}  // namespace perch::detail
