/// \file
/// How a reduction is cut into tiles. That depends on its shape and the device alone, so a result
/// is the same on every run.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace perch::detail {

/// What gets an element of the result. The order is that of `kernels/reduce/common.cl`.
enum class kept : std::uint8_t { nothing, rows, columns };

struct reduction_tiles {
  std::size_t rows;
  std::size_t cols;
  std::size_t width = 1;  ///< Of a GPU's work-group.
};

/// Whether the kernel is one for many short lines, which finishes several results at once.
inline bool has_short_lines(const formula& body, kept keep, std::size_t lanes,
                            const capabilities& can) {
  if (keep == kept::columns) {
    const std::size_t on_cpu = body.loads_running(true) > 0 ? 32 : 16;
    return can.is_cpu ? body.cols >= many_lines && body.rows <= on_cpu
                      : body.cols >= 1024 * can.compute_units && body.rows <= 8;
  }
  return can.is_cpu && keep == kept::rows && body.rows >= many_lines && body.cols <= 32 * lanes;
}

/// Tiles are large enough to repay their launch, and small enough to even out between the cores.
inline reduction_tiles cpu_reduction_tiles(const formula& body, kept keep, std::size_t strip,
                                           std::size_t lanes, const capabilities& can) {
  constexpr std::size_t tile_elements = 1 << 16;
  if (has_short_lines(body, keep, lanes, can)) {
    return keep == kept::rows
               ? reduction_tiles{round_up(tile_elements / body.cols, lanes), body.cols}
               : reduction_tiles{body.rows, round_up(tile_elements / body.rows, lanes)};
  }
  if (keep == kept::columns) {
    const std::size_t cols = std::min(body.cols, strip);
    const std::size_t splits = divide_up(2 * can.compute_units, divide_up(body.cols, cols));
    return {std::clamp(divide_up(body.rows, splits), tile_elements / cols, tile_elements), cols};
  }
  const std::size_t cols = std::min(body.cols, tile_elements);
  return {tile_elements / cols, cols};
}

/// How a GPU's work-items take their terms. The figures are those that suit an H100.
struct gpu_steps {
  std::size_t columns_each;  ///< That a work-item reduces side by side.
  std::size_t unroll;        ///< The terms of each whose loads are in flight together.
  std::size_t bunch;         ///< Those that are merged among themselves, before they join a total.
  std::size_t least_share;   ///< Of a row, to repay a work-item's part in the merging.
  std::size_t groups_each;   ///< That keep one compute unit busy.

  /// Narrow elements need more loads in flight, along the rows of one array and down the columns
  /// of a product. A wide product gets those from a second column. A narrow one goes without
  /// bunches, which shorten the chain of additions but would cost it 8%.
  gpu_steps(const formula& body, const reducer& how, kept keep, const tuning& tuned) {
    const std::size_t bytes = facts(body.type()).working_bytes;
    const bool is_light = bytes <= sizeof(float) && !body.is_costly();
    const auto loads = std::ranges::count(body.terms, term_kind::load, &term::kind);
    const bool reads_rows = is_light && keep == kept::rows && loads == 1;
    const bool is_sum = how.adds && how.parts == 1;
    const bool multiplies_columns = keep == kept::columns && loads == 2 && is_sum &&
                                    bytes <= sizeof(double) && !body.is_costly();
    const bool has_room = body.cols >= 2 * tuned.column_width;
    columns_each = multiplies_columns && has_room && body.rows >= 32 ? 2 : 1;
    const bool is_narrow_product =
        multiplies_columns && !has_room && is_light && body.rows >= many_lines;
    unroll = tuned.reduce_unroll * (reads_rows || is_narrow_product ? 2 : 1);
    bunch = is_narrow_product ? 1 : unroll;
    // Indices are slow to merge, and plain sums are quick.
    const std::size_t of_one_array = how.has_counter ? 24 : is_sum ? 12 : 20;
    least_share = reads_rows ? of_one_array : 16;
    groups_each = divide_up(tuned.reduce_groups_each, how.has_counter ? 2 : 1);
  }

  /// The work-items for a short row. A warp's loads collide in the cache if it has many rows that
  /// start on whole lines.
  [[nodiscard]] std::size_t width_for(std::size_t cols) const {
    if (cols < 4 * unroll && cols != 16) {
      return 1;
    }
    return std::max<std::size_t>(std::bit_floor(cols / least_share), cols % 32 == 0 ? 4 : 2);
  }
};

/// Splits the reduced direction as far as it takes to fill the device, and to keep a work-item's
/// chain of additions so short that its rounding errors stay small.
inline reduction_tiles gpu_reduction_tiles(const formula& body, kept keep, const gpu_steps& steps,
                                           const tuning& tuned, const capabilities& can) {
  if (has_short_lines(body, keep, 1, can)) {
    return {body.rows, tuned.group * steps.unroll, tuned.group};
  }
  constexpr std::size_t most_additions = 32;
  const std::size_t most_terms = most_additions * steps.bunch;
  const std::size_t wanted_groups = can.compute_units * steps.groups_each;
  const auto share = [&](std::size_t length, std::size_t step, std::size_t groups) {
    const std::size_t at_once = step * steps.unroll;
    const std::size_t least_splits = divide_up(length, most_terms * step);
    const std::size_t splits = std::max(divide_up(wanted_groups, groups), least_splits);
    return round_up(std::max(divide_up(length, splits), 4 * at_once), at_once);
  };
  std::size_t width = std::min(std::bit_ceil(body.cols), tuned.group);
  if (steps.columns_each > 1) {
    width = tuned.column_width;
    const std::size_t band = steps.columns_each * width;
    return {share(body.rows, tuned.group / width, divide_up(body.cols, band)), band, width};
  }
  if (keep == kept::columns) {
    // Equal bands leave few work-items idle.
    width = divide_up(body.cols, divide_up(body.cols, std::min(width, tuned.column_width)));
    // Short columns give a group too little to do, unless it takes more of them side by side.
    const std::size_t widest = std::min(
        {tuned.group, most_terms * tuned.group / body.rows, 4 * body.cols / wanted_groups});
    if (widest >= 2 * width) {
      return {body.rows, std::bit_floor(widest), std::bit_floor(widest)};
    }
    return {share(body.rows, tuned.group / width, divide_up(body.cols, width)), width, width};
  }
  const std::size_t for_whole_row = std::bit_ceil(divide_up(body.cols, most_terms));
  const std::size_t narrowest =
      std::min(body.loads_running(true) > 0 ? tuned.crossing_width
                                            : std::max(tuned.row_width, for_whole_row),
               steps.width_for(body.cols));
  while (width > narrowest && body.rows * width / 2 >= wanted_groups * tuned.group / 4) {
    width /= 2;
  }
  const std::size_t height = tuned.group / width;
  const std::size_t bands = divide_up(body.rows, height);
  const std::size_t additions_in_row = divide_up(body.cols, width * steps.unroll);
  const std::size_t most_bands =
      keep == kept::rows ? 1 : divide_up(most_additions, additions_in_row);
  const std::size_t rows = height * std::min(divide_up(bands, wanted_groups), most_bands);
  return {rows, share(body.cols, width, divide_up(body.rows, rows)), width};
}

/// How many results a group merges side by side. On a GPU, few results of many splits each get a
/// group of their own.
inline std::size_t merge_width(std::size_t states, std::size_t splits, std::size_t group,
                               const capabilities& can) {
  const std::size_t widest = std::min<std::size_t>(std::bit_ceil(states), 32);
  if (can.is_cpu) {
    return widest;
  }
  const std::size_t to_fill_device = std::bit_floor(divide_up(states, can.compute_units));
  const std::size_t to_fill_group = group / std::bit_ceil(splits);
  if (to_fill_device >= 16 * group) {
    return group;
  }
  return std::min({std::max(to_fill_device, to_fill_group), widest, group});
}

}  // namespace perch::detail
