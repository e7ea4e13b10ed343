/// \file
/// The counters that each device keeps.
#pragma once

#include <atomic>
#include <cstdint>

namespace perch {

/// A snapshot of a device's counters. They advance when work is enqueued, not when it ends.
struct device_stats {
  std::uint64_t kernel_launches = 0;
  std::uint64_t programs_built = 0;
  std::uint64_t allocations = 0;       ///< Buffers obtained from the driver, not from the pool.
  std::uint64_t bytes_in_use = 0;      ///< By containers, replicas and temporaries, right now.
  std::uint64_t bytes_uploaded = 0;    ///< From the application's memory.
  std::uint64_t bytes_downloaded = 0;  ///< To the application's memory.
  std::uint64_t migrations = 0;        ///< Into this device.
  std::uint64_t bytes_migrated = 0;    ///< Into this device. An alias moves none.
};

namespace detail {

struct counters {
  std::atomic<std::uint64_t> kernel_launches;
  std::atomic<std::uint64_t> programs_built;
  std::atomic<std::uint64_t> allocations;
  std::atomic<std::uint64_t> bytes_in_use;
  std::atomic<std::uint64_t> bytes_uploaded;
  std::atomic<std::uint64_t> bytes_downloaded;
  std::atomic<std::uint64_t> migrations;
  std::atomic<std::uint64_t> bytes_migrated;

  [[nodiscard]] device_stats snapshot() const {
    return {kernel_launches, programs_built,   allocations, bytes_in_use,
            bytes_uploaded,  bytes_downloaded, migrations,  bytes_migrated};
  }
};

}  // namespace detail
}  // namespace perch
