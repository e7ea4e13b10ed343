/// \file
/// Launches element-wise work.
#pragma once

#include <perch/backend/operations/batch.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace perch::detail {

inline void launch_map_on_cpu(batch& out, const job& work, bool crossing) {
  constexpr std::size_t tile_elements = 1 << 15;
  constexpr std::size_t crossing_cols = 128;
  const formula& result = work.result;
  const std::size_t tile_cols = std::min(result.cols, crossing ? crossing_cols : tile_elements);
  const std::size_t tile_rows = tile_elements / tile_cols;
  out.add({families::map_cpu, work, lanes_for(work, out.can()), {{"CROSSING", crossing}}},
          {.groups = divide_up(result.rows, tile_rows) * divide_up(result.cols, tile_cols),
           .sizes = {result.rows, result.cols, tile_rows, tile_cols}});
}

inline void launch_map_on_gpu(batch& out, const job& work, bool crossing) {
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
           .sizes = {result.rows, result.cols, tiles_across, exponent(width)}});
}

inline void launch_map(batch& out, job& work) {
  work.result.flatten();
  const bool crossing = work.result.loads_running(true) > 0;
  if (out.can().is_cpu) {
    launch_map_on_cpu(out, work, crossing);
  } else {
    launch_map_on_gpu(out, work, crossing);
  }
}

}  // namespace perch::detail
