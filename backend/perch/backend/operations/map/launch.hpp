/// \file
/// Launches element-wise work.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* map_cpu =
#include <perch/kernels/map/cpu.cl>
;
inline constexpr const char* map_gpu =
#include <perch/kernels/map/gpu.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family map_cpu{"map_cpu", {"map"}, {sources::map_cpu}};
inline constexpr kernel_family map_gpu{"map_gpu", {"map"}, {sources::map_gpu}};

}  // namespace families

inline void launch_map_on_cpu(command_list& out, const job& work) {
  constexpr std::size_t tile_elements = 1 << 15;
  const formula& result = work.result;
  const std::size_t tile_cols = std::min(result.cols, tile_elements);
  const std::size_t tile_rows = tile_elements / tile_cols;
  out.add({families::map_cpu, work, lanes_for(work, out.can()), {{"STAGE_PITCH", 0}}},
          {.groups = divide_up(result.rows, tile_rows) * divide_up(result.cols, tile_cols),
           .parameters = {result.rows, result.cols, tile_rows, tile_cols}});
}

/// Each core copies a tile of the operands that run the other way into scratch memory of its own.
inline void launch_crossing_map_on_cpu(command_list& out, const job& work) {
  const formula& result = work.result;
  const tuning& tuned = out.tuned();
  const std::size_t pitch = tuned.crossing_cols + 16;
  const std::size_t tile_rows = std::min(round_up(result.rows, 16), tuned.crossing_rows);
  const std::size_t tiles =
      divide_up(result.rows, tile_rows) * divide_up(result.cols, tuned.crossing_cols);
  const std::size_t workers = std::min(tiles, out.can().compute_units);
  std::size_t bytes_each = 0;
  for (const term& each : result.terms) {
    bytes_each += each.crosses() ? pitch * tile_rows * facts(each.source.type).bytes : 0;
  }
  out.add({families::map_cpu, work, lanes_for(work, out.can()), {{"STAGE_PITCH", pitch}}},
          {.groups = workers,
           .parameters = {result.rows, result.cols, tile_rows, tuned.crossing_cols, bytes_each,
                          buffer_in{out.add_scratch(workers * bytes_each), access::overwrite}}});
}

inline void launch_map_on_gpu(command_list& out, const job& work, bool crossing) {
  const tuning& tuned = out.tuned();
  const formula& result = work.result;
  const std::size_t width =
      std::min({std::bit_ceil(result.cols), tuned.group,
                std::max<std::size_t>(std::bit_floor(result.cols / tuned.map_unroll), 8),
                crossing ? tuned.crossing_width : tuned.group});
  const std::size_t tiles_across = divide_up(result.cols, width * tuned.map_unroll);
  out.add({families::map_gpu, work, 1, {{"GROUP", tuned.group}, {"UNROLL", tuned.map_unroll}}},
          {.groups = divide_up(result.rows, tuned.group / width) * tiles_across,
           .group_size = tuned.group,
           .parameters = {result.rows, result.cols, tiles_across, exponent(width)},
           .is_short = result.rows * result.cols <= 1 << 16 && !result.is_costly()});
}

inline void launch_map(command_list& out, job& work) {
  work.result.flatten();
  const bool crossing = work.result.loads_running(true) > 0;
  if (!out.can().is_cpu) {
    launch_map_on_gpu(out, work, crossing);
  } else if (crossing) {
    launch_crossing_map_on_cpu(out, work);
  } else {
    launch_map_on_cpu(out, work);
  }
}

}  // namespace perch::detail
