/// \file
/// A device's compiled programs.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/program/builder.hpp>
#include <perch/backend/program/source.hpp>
#include <perch/backend/sequence.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

namespace perch::detail {

/// The 64-bit FNV-1a hash, which stands for a text in a key.
constexpr std::uint64_t fingerprint(std::string_view text,
                                    std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return hash;
}

/// Numbers that determine a program's source, and are much cheaper to gather.
using program_key = sequence<std::uint64_t>;

struct program {
  program_key key;
  std::mutex building;
  std::atomic<bool> built{false};
  sequence<kernel> kernels;  ///< In the order of `program_source::kernel_names`.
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
  struct cached {
    std::uint64_t hash;
    std::shared_ptr<program> found;
  };

  std::shared_ptr<program> entry(const program_key& key) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) {
      hash = (hash ^ word ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
    }
    cached evicted{};  // Released after the lock.
    const std::lock_guard lock(mutex_);
    const std::size_t index = programs_.find([&](const cached& known) {
      return known.hash == hash && known.found->key.size() == key.size() &&
             std::equal(key.begin(), key.end(), known.found->key.begin());
    });
    if (index == programs_.size()) {
      evicted = add(key, hash);
      return programs_.back().found;
    }
    programs_[index].found->used_at = ++clock_;
    return programs_[index].found;
  }

  /// \return The program that made room for the new one, if any had to.
  cached add(const program_key& key, std::uint64_t hash) {
    auto added = std::make_shared<program>();
    added->key = key;
    added->used_at = ++clock_;
    programs_.push_back({hash, std::move(added)});
    std::size_t oldest = 0;
    for (std::size_t index = 1; index < programs_.size(); ++index) {
      oldest = programs_[index].found->used_at < programs_[oldest].found->used_at ? index : oldest;
    }
    return programs_.size() > most_programs ? programs_.take(oldest) : cached{};
  }

  program_builder builder_;
  std::mutex mutex_;
  sequence<cached> programs_;
  std::uint64_t clock_ = 0;
};

}  // namespace perch::detail
