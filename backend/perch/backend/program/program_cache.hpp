/// \file
/// A device's compiled programs.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/program/builder.hpp>
#include <perch/backend/program/keyed_cache.hpp>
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
  std::mutex building;
  std::atomic<bool> built{false};
  std::vector<kernel> kernels;  ///< In the order of `program_source::kernel_names`.

  /// The largest group that all its kernels allow.
  [[nodiscard]] std::size_t widest_group() const {
    std::size_t widest = SIZE_MAX;
    for (const kernel& each : kernels) {
      widest = std::min(widest, each.widest_group);
    }
    return widest;
  }
};

class program_cache {
 public:
  static constexpr std::size_t most_programs = 1024;

  explicit program_cache(connection& link) : builder_(link) {}

  /// The program for `key`, which `write_source()` is asked for only if it must be built. Only the
  /// threads that want this program wait for the compiler.
  template <class Writer>
  std::shared_ptr<program> get(program_key key, const Writer& write_source) {
    std::shared_ptr<program> found = entry(cache_key(std::move(key)));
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
  std::shared_ptr<program> entry(const cache_key& key) {
    std::shared_ptr<void> found = programs_.find(key);
    if (!found) {
      found = programs_.insert(key, std::make_shared<program>());
    }
    return std::static_pointer_cast<program>(std::move(found));
  }

  program_builder builder_;
  keyed_cache programs_{most_programs};
};

}  // namespace perch::detail
