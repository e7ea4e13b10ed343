/// \file
/// Launches reductions, and with them matrix-vector products. Where several tiles add to one
/// element, a second kernel merges them in a fixed order.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/map/sums.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>
#include <perch/backend/operations/reduce/tiles.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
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
                            kept keep, const gpu_steps& steps, bool is_split, const Use& use) {
  const bool cpu = out.can().is_cpu;
  const std::size_t lanes = lanes_for(work, out.can());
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
              {"COLUMNS_EACH", cpu ? 1 : steps.columns_each},
              {"COLUMN_WIDTH", out.tuned().column_width},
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
  const gpu_steps steps(work.body, merging, kept::columns, out.tuned());
  with_reduction_program(out, work, merging, kept::columns, steps, true, [&](const recipe& how) {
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
  const gpu_steps steps(body, merging, keep, tuned);
  const reduction_tiles tile =
      cpu ? cpu_reduction_tiles(body, keep, strip * lanes, lanes, out.can())
          : gpu_reduction_tiles(body, keep, steps, tuned, out.can());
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
  with_reduction_program(out, work, merging, keep, steps, splits > 1, [&](const recipe& how) {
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
