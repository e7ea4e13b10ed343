/// \file
/// Launches reductions, and with them matrix-vector products. The work is cut into tiles by its
/// shape and the device alone, so a result is the same on every run. Where several tiles add to
/// one element, a second kernel merges them in a fixed order.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/map/sums.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* reduce_common =
#include <perch/kernels/reduce/common.cl>
;
inline constexpr const char* reduce_cpu =
#include <perch/kernels/reduce/cpu.cl>
;
inline constexpr const char* reduce_gpu =
#include <perch/kernels/reduce/gpu.cl>
;
// clang-format on

}  // namespace sources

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
  std::size_t unroll;       ///< The terms whose loads are in flight together.
  std::size_t bunch;        ///< Those that are merged among themselves, before they join a total.
  std::size_t least_share;  ///< Of a row, to repay a work-item's part in the merging.
  std::size_t groups_each;  ///< That keep one compute unit busy.

  /// Narrow elements need more loads in flight, along the rows of one array and down the columns
  /// of a product. Bunches shorten the chain of additions, but would cost that product 8%.
  gpu_steps(const formula& body, const reducer& how, kept keep, const tuning& tuned) {
    const bool is_light = facts(body.type()).working_bytes <= sizeof(float) && !body.is_costly();
    const auto loads = std::ranges::count(body.terms, term_kind::load, &term::kind);
    const bool reads_rows = is_light && keep == kept::rows && loads == 1;
    const bool multiplies_columns = is_light && keep == kept::columns && loads == 2 && how.adds &&
                                    how.parts == 1 && body.rows >= many_lines;
    unroll = tuned.reduce_unroll * (reads_rows || multiplies_columns ? 2 : 1);
    bunch = multiplies_columns ? 1 : unroll;
    // Indices are slow to merge.
    least_share = !reads_rows ? 16 : how.has_counter ? 24 : 20;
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
  if (keep == kept::columns) {
    // A few columns are taken whole, and more in equal bands, so that few work-items are idle.
    const bool are_few = body.cols <= std::min(2 * tuned.column_width, tuned.group);
    width = are_few
                ? body.cols
                : divide_up(body.cols, divide_up(body.cols, std::min(width, tuned.column_width)));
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

/// Turns the body so that its rows lie along memory.
inline kept orient_reduction(job& work, bool whole) {
  formula& body = work.body;
  const bool turn =
      body.rows > 1 && (body.cols == 1 || body.loads_running(true) > body.loads_running(false));
  if (turn) {
    body.transpose();
  }
  if (whole) {
    body.flatten();
    return kept::nothing;
  }
  return turn ? kept::columns : kept::rows;
}

/// The same, but many rows of a few elements each become columns, so that a lane or a work-item
/// reduces a whole one.
inline kept orient_for_kernel(job& work, bool whole, const capabilities& can) {
  const kept keep = orient_reduction(work, whole);
  const std::size_t lanes = lanes_for(work, can);
  const std::size_t longest = can.is_cpu ? std::max<std::size_t>(2 * lanes - 1, 15) : 8;
  const bool fills_lanes = lanes > 1 && work.body.cols % lanes == 0;
  if (keep != kept::rows || work.body.rows < many_lines || work.body.cols > longest ||
      fills_lanes) {
    return keep;
  }
  work.body.transpose();
  return kept::columns;
}

/// At least the size of a `state` in `kernels/reduce/state.cl`.
inline std::size_t state_bytes(const formula& body, const reducer& how, std::size_t lanes) {
  const std::size_t part_bytes = facts(body.type()).working_bytes;
  const std::size_t value_bytes = how.parts * body.values.size() * part_bytes;
  const std::size_t alignment = std::max(part_bytes, sizeof(std::uint64_t));
  return lanes * (how.has_counter ? round_up(value_bytes, alignment) + alignment : value_bytes);
}

/// How many running results a CPU keeps, for a strip of columns. Its prefetcher wants the rows of a
/// strip to be several pages long, but a GPU that poses as a CPU has little private memory.
inline std::size_t strip_states(const formula& body, const reducer& how, std::size_t lanes,
                                const capabilities& can) {
  const std::size_t each = state_bytes(body, how, lanes);
  const std::size_t in_four_pages = (16 << 10) / (lanes * facts(body.type()).working_bytes);
  return can.is_gpu ? (16 << 10) / each : std::min(in_four_pages, (64 << 10) / each);
}

/// A device runs only one of the two kinds of kernel, so the reducer tells its families apart.
inline kernel_family reduction_family(const reducer& how, const job& work,
                                      const capabilities& can) {
  constexpr std::uint64_t reductions = fingerprint("reduce");
  return {.name = how.name,
          .kernels = {"reduce", "merge_partials", work.result.sums != 0 ? "finish_sums" : ""},
          .files = {sources::totals, sources::sums, sources::reduce_state, how.settings, how.source,
                    sources::reduce_common, can.is_cpu ? sources::read_ahead : nullptr,
                    can.is_cpu ? sources::reduce_cpu : sources::reduce_gpu},
          .id = fingerprint(how.name, reductions)};
}

/// Calls `use` with the program of a reduction.
/// \param is_split Whether states pass through memory, from one kernel to the other.
template <std::invocable<const recipe&> Use>
void with_reduction_program(const command_list& out, const job& work, const reducer& merging,
                            kept keep, bool is_split, const Use& use) {
  const bool cpu = out.can().is_cpu;
  const std::size_t lanes = lanes_for(work, out.can());
  const gpu_steps steps(work.body, merging, keep, out.tuned());
  use(recipe{reduction_family(merging, work, out.can()),
             work,
             lanes,
             {{"PARTS_EACH", merging.parts},
              {"HAS_COUNTER", merging.has_counter},
              {"ADDS", merging.adds},
              {"KEEP", static_cast<std::size_t>(keep)},
              {"GROUP", cpu ? 1 : out.tuned().group},
              {"UNROLL", cpu ? 4 : steps.unroll},
              {"BUNCH", cpu ? 1 : steps.bunch},
              {"STRIP", strip_states(work.body, merging, lanes, out.can())},
              {"SHORT_LINES", has_short_lines(work.body, keep, lanes, out.can())},
              {"SUMS_IN_FIRST_PASS", work.result.sums != 0 && !is_split},
              {"LAST_GROUP_MERGES", last_group_merges(out.can())}}});
}

/// Merges `splits` rows of states in the slot `partials`, and stores the results.
inline void add_merging(command_list& out, const recipe& how, const job& work, std::size_t outputs,
                        std::size_t states, std::size_t splits, std::size_t partials,
                        bool is_short) {
  const std::size_t group = out.can().is_cpu ? 1 : out.tuned().group;
  const std::size_t width = merge_width(states, splits, group, out.can());
  const partial_sums sums(out, work, divide_up(states, width));
  out.add(how, {.kernel = "merge_partials",
                .groups = divide_up(states, width),
                .group_size = group,
                .parameters = {outputs, states, splits, exponent(width),
                               buffer_in{partials, access::read}, sums.buffer()},
                .is_short = is_short});
  sums.finish(out, how, group);
}

/// Ends a reduction of rows that another operation's kernel has begun. Only the type of the body
/// matters by then, so constants take the place of what that kernel gave.
inline void launch_merging(command_list& out, job& work, const reducer& merging,
                           std::size_t partials, std::size_t splits) {
  for (term& each : work.body.terms) {
    each.kind = each.kind == term_kind::fused ? term_kind::constant : each.kind;
  }
  work.body.transpose();
  const std::size_t outputs = work.result.cols;
  with_reduction_program(out, work, merging, kept::columns, true, [&](const recipe& how) {
    add_merging(out, how, work, outputs, divide_up(outputs, how.lanes), splits, partials, false);
  });
}

/// Reduces each row of the job's body to an element or, if `whole`, each of its values to one
/// number.
inline void launch_reduction(command_list& out, job& work, const reducer& merging, bool whole) {
  const kept keep = orient_for_kernel(work, whole, out.can());
  const formula& body = work.body;
  const tuning& tuned = out.tuned();
  const bool cpu = out.can().is_cpu;
  const std::size_t lanes = lanes_for(work, out.can());
  const std::size_t strip = strip_states(body, merging, lanes, out.can());
  const std::size_t group = cpu ? 1 : tuned.group;
  const reduction_tiles tile =
      cpu ? cpu_reduction_tiles(body, keep, strip * lanes, lanes, out.can())
          : gpu_reduction_tiles(body, keep, {body, merging, keep, tuned}, tuned, out.can());
  const std::size_t tiles_down = divide_up(body.rows, tile.rows);
  const std::size_t tiles_across = divide_up(body.cols, tile.cols);
  const std::size_t splits =
      (keep == kept::rows ? 1 : tiles_down) * (keep == kept::columns ? 1 : tiles_across);
  const std::size_t outputs = whole ? 1 : work.result.cols;
  const std::size_t states = keep == kept::columns ? divide_up(outputs, lanes) : outputs;

  // With a few long rows whose number grows, as in GMRES, each product finds the same blocks.
  constexpr std::size_t least_row_scratch = 64 << 10;
  constexpr std::size_t narrow_band = 16;  // Of columns, for each of which a group leaves sums.
  const std::size_t most_bands = keep == kept::columns ? outputs / narrow_band : 0;
  std::optional<std::size_t> partials;
  if (splits > 1) {
    const std::size_t bytes = splits * states * state_bytes(body, merging, lanes);
    partials = out.add_scratch(keep == kept::rows ? std::max(bytes, least_row_scratch) : bytes);
  }
  const bool is_short = body.rows * body.cols <= 1 << 18 && !body.is_costly();
  with_reduction_program(out, work, merging, keep, splits > 1, [&](const recipe& how) {
    const auto add_first_pass = [&](const parameter& sums) {
      out.add(how,
              {.groups = tiles_down * tiles_across,
               .group_size = group,
               .parameters = {body.rows, body.cols, tile.rows, tile.cols, tiles_across, tile.width,
                              states, buffer_in{partials, access::overwrite}, sums},
               .is_short = is_short,
               .stores = !partials});
    };
    if (partials) {
      add_first_pass(buffer_in{std::nullopt, access::read});
      add_merging(out, how, work, outputs, states, splits, *partials, is_short);
    } else {
      const partial_sums sums(out, work, tiles_down * tiles_across, most_bands);
      add_first_pass(sums.buffer());
      sums.finish(out, how, group);
    }
  });
}

}  // namespace perch::detail
