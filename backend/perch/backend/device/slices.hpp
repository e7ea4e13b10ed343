/// \file
/// Cuts a launch into slices of work-groups, so that no watchdog takes it for a hung GPU.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/device/launch.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace perch::detail {

// Windows resets a GPU after 2 s. Both limits apply to estimates, and so leave a wide margin.
inline constexpr std::chrono::milliseconds longest_launch{100};
inline constexpr std::chrono::milliseconds longest_backlog{400};

/// Some neighbouring groups of a launch. `kernels/slices.cl` makes them see the whole.
struct launch_slice {
  std::size_t first = 0;
  std::size_t groups = 0;  ///< 0 for all of them.
  std::chrono::nanoseconds duration{};
};

/// The slice that starts at a group, which is the whole launch if that is short and small enough.
inline launch_slice slice_from(std::size_t first, const launch& work, const capabilities& can) {
  if (!work.can_be_cut ||
      (work.duration <= longest_launch && work.work_items[0] <= can.launch_items)) {
    return {.duration = work.duration};
  }
  const std::chrono::duration<double> each =
      std::chrono::duration<double>(std::max(work.duration, std::chrono::nanoseconds(1))) /
      work.groups();
  const std::size_t allowed = can.launch_items / work.group_size[0];
  auto groups = static_cast<std::size_t>(
      std::clamp(longest_launch / each, 1.0, static_cast<double>(allowed)));
  if (groups > can.compute_units) {
    groups -= groups % can.compute_units;
  }
  groups = std::min(groups, work.groups() - first);
  return {first, groups, std::chrono::duration_cast<std::chrono::nanoseconds>(each * groups)};
}

}  // namespace perch::detail
