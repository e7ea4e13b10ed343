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
  // Several rows at once share what is broadcast down them, or lies between them in memory.
  const std::size_t tile_cols =
      std::min(result.cols, tile_elements / std::bit_ceil(std::min<std::size_t>(result.rows, 8)));
  const std::size_t tile_rows = tile_elements / tile_cols;
  out.add({families::map_cpu,
           work,
           lanes_for(work, out.can()),
           {{"STAGE_PITCH", 0}, {"JOINS_ROWS", false}}},
          {.groups = divide_up(result.rows, tile_rows) * divide_up(result.cols, tile_cols),
           .parameters = {result.rows, result.cols, tile_rows, tile_cols}});
}

/// Each core copies a tile of the operands that run the other way into scratch memory of its own.
inline void launch_crossing_map_on_cpu(command_list& out, job& work) {
  formula& result = work.result;
  const tuning& tuned = out.tuned();
  const std::size_t pitch = tuned.crossing_cols + 16;
  const std::size_t tile_rows = std::min(round_up(result.rows, 16), tuned.crossing_rows);
  const std::size_t tiles =
      divide_up(result.rows, tile_rows) * divide_up(result.cols, tuned.crossing_cols);
  const std::size_t workers = std::min(tiles, out.can().compute_units);
  std::size_t bytes_each = 0;
  for (term& each : result.terms) {
    each.is_copied = each.crosses();
    bytes_each += each.is_copied ? pitch * tile_rows * facts(each.source.type).bytes : 0;
  }
  out.add({families::map_cpu,
           work,
           lanes_for(work, out.can()),
           {{"STAGE_PITCH", pitch}, {"JOINS_ROWS", false}}},
          {.groups = workers,
           .parameters = {result.rows, result.cols, tile_rows, tuned.crossing_cols, bytes_each,
                          buffer_in{out.add_scratch(workers * bytes_each), access::overwrite}}});
}

/// Whether the rows would be one long row if some loads came from copies.
inline bool can_join_rows(const formula& work) {
  return !work.index && std::ranges::all_of(work.outputs, [](const array_ref& to) {
    return to.at.is_one_run();
  }) && std::ranges::all_of(work.terms, [](const term& each) {
    return each.kind != term_kind::position || each.source.at.is_one_run();
  });
}

inline void launch_joined_map_on_cpu(command_list& out, job& work, std::size_t lanes) {
  constexpr std::size_t tile_elements = 1 << 11;
  constexpr std::size_t least_share = 1 << 15;
  formula& result = work.result;
  const std::size_t tile_rows = round_up(tile_elements / result.cols, lanes);
  const std::size_t share =
      round_up(std::max(divide_up(result.rows, out.can().compute_units), least_share / result.cols),
               tile_rows);
  const std::size_t workers = divide_up(result.rows, share);
  std::size_t bytes_each = 0;
  for (term& each : result.terms) {
    each.is_copied = each.kind == term_kind::load && !each.source.at.is_one_run();
    bytes_each += each.is_copied ? (tile_rows * result.cols + lanes) * sizeof(cl_ulong) : 0;
  }
  out.add({families::map_cpu, work, lanes, {{"STAGE_PITCH", 0}, {"JOINS_ROWS", true}}},
          {.groups = workers,
           .parameters = {result.rows, result.cols, tile_rows, share, bytes_each,
                          buffer_in{out.add_scratch(workers * bytes_each), access::overwrite}}});
}

inline void launch_map_on_gpu(command_list& out, const job& work, bool crossing) {
  const tuning& tuned = out.tuned();
  const formula& result = work.result;
  const bool downwards = result.rows >= many_lines &&
                         result.cols < std::min<std::size_t>(crossing ? 32 : 128, tuned.group);
  const std::size_t width =
      downwards
          ? std::bit_ceil(result.cols)
          : std::min({std::bit_ceil(result.cols), tuned.group,
                      std::max<std::size_t>(std::bit_floor(result.cols / tuned.map_unroll), 8),
                      crossing ? tuned.crossing_width : tuned.group});
  const std::size_t tiles_across = divide_up(result.cols, width * tuned.map_unroll);
  const std::size_t tile_rows = tuned.group / width * (downwards ? tuned.map_unroll : 1);
  const bool has_long_rows = result.rows > 1 && result.cols >= 1 << 20 && width == tuned.group;
  out.add({families::map_gpu,
           work,
           1,
           {{"GROUP", tuned.group},
            {"UNROLL", tuned.map_unroll},
            {"DOWNWARDS", downwards},
            {"LONG_ROWS", has_long_rows}}},
          {.groups = divide_up(result.rows, tile_rows) * tiles_across,
           .group_size = tuned.group,
           .parameters = {result.rows, result.cols, tiles_across, exponent(width)},
           .is_short = result.rows * result.cols <= 1 << 16 && !result.is_costly()});
}

inline void launch_map(command_list& out, job& work) {
  formula& result = work.result;
  result.flatten();
  const bool crossing = result.loads_running(true) > 0;
  const std::size_t lanes = lanes_for(work, out.can());
  const bool has_short_rows = result.rows >= many_lines && result.cols < 2 * lanes;
  const bool has_few_rows = result.cols >= many_lines && result.rows <= 8;
  if (!out.can().is_cpu) {
    launch_map_on_gpu(out, work, crossing);
  } else if (has_short_rows && lanes > 1 && can_join_rows(result)) {
    launch_joined_map_on_cpu(out, work, lanes);
  } else if (crossing && !has_few_rows) {
    launch_crossing_map_on_cpu(out, work);
  } else {
    launch_map_on_cpu(out, work);
  }
}

}  // namespace perch::detail
