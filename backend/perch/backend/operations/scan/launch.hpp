/// \file
/// Launches running sums.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* scan_cpu =
#include <perch/kernels/scan/cpu.cl>
;
inline constexpr const char* scan_gpu =
#include <perch/kernels/scan/gpu.cl>
;
inline constexpr const char* scan_groups =
#include <perch/kernels/scan/groups.cl>
;
inline constexpr const char* scan_one_pass =
#include <perch/kernels/scan/one_pass.cl>
;
inline constexpr const char* scan_whole_rows =
#include <perch/kernels/scan/whole_rows.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family scan_cpu{
    "scan_cpu", {"scan", "scan_totals"}, {sources::read_ahead, sources::scan_cpu}};
inline constexpr kernel_family scan_gpu{
    "scan_gpu", {"scan", "scan_totals"}, {sources::scan_groups, sources::scan_gpu}};
inline constexpr kernel_family scan_one_pass{
    "scan_one_pass",
    {"scan_in_one_pass", "clear_posts"},
    {sources::scan_groups, sources::messages, sources::scan_one_pass}};
inline constexpr kernel_family scan_whole_rows{
    "scan_whole_rows", {"scan_whole_rows"}, {sources::scan_groups, sources::scan_whole_rows}};

}  // namespace families

/// A group takes a chunk of each line in a band. Chunks cost a second reading, so lines are cut
/// only where there are too few to fill the device.
struct scan_tiles {
  bool downwards;
  std::size_t lines;
  std::size_t length;
  std::size_t band = 1;
  std::size_t chunk = length;

  [[nodiscard]] std::size_t bands() const { return divide_up(lines, band); }
  [[nodiscard]] std::size_t chunks() const { return divide_up(length, chunk); }

  /// \param step What a group takes of a line at once.
  void cut_for(std::size_t groups, std::size_t step) {
    constexpr std::size_t least_elements = 1 << 14;
    const std::size_t least = divide_up(least_elements, std::min(band, lines));
    chunk = round_up(std::max(divide_up(length, divide_up(groups, bands())), least), step);
  }
};

/// \param total_count How many of the kernel's `BODY` the totals of one chunk take.
inline void add_scan_launches(command_list& out, const recipe& how, const scan_tiles& tiles,
                              std::size_t group, std::size_t total_count) {
  const auto add = [&](std::string_view kernel, const buffer_in& totals) {
    out.add(how, {.kernel = kernel,
                  .groups = tiles.bands() * tiles.chunks(),
                  .group_size = group,
                  .parameters = {tiles.lines, tiles.length, tiles.band, tiles.chunk, tiles.chunks(),
                                 totals},
                  .stores = kernel == "scan"});
  };
  std::optional<std::size_t> totals;
  if (tiles.chunks() > 1) {
    totals = out.add_scratch(tiles.chunks() * total_count * how.lanes *
                             facts(how.subject.number()).working_bytes);
    add("scan_totals", {totals, access::overwrite});
  }
  add("scan", {totals, access::read});
}

/// Joins the rows of a job into one, if they lie together in memory.
inline bool joins_rows(job& work) {
  formula body = work.body;
  formula result = work.result;
  body.flatten();
  result.flatten();
  if (body.rows != 1 || result.rows != 1) {
    return false;
  }
  work.body = std::move(body);
  work.result = std::move(result);
  return true;
}

inline void launch_scan_on_cpu(command_list& out, job& work, scan_tiles tiles, bool exclusive) {
  constexpr std::size_t strip_bytes = 8 << 10;  // Of a row, for which running sums are kept.
  constexpr std::size_t least_width = 256;
  constexpr std::size_t band_elements = 1 << 15;
  constexpr std::size_t run = 8;
  const std::size_t cores = out.can().compute_units;
  const std::size_t lanes = lanes_for(work, out.can());
  const std::size_t strip = strip_bytes / facts(work.body.type()).working_bytes;
  std::size_t period = 1;
  if (tiles.downwards && tiles.length >= many_lines && tiles.lines <= lanes / 2 &&
      joins_rows(work)) {
    period = tiles.lines;
    tiles = {false, 1, work.body.cols};
  } else if (!tiles.downwards && tiles.lines >= many_lines && tiles.length < lanes / 2) {
    work.body.transpose();  // Each lane gets a row.
    work.result.transpose();
    tiles.downwards = true;
  }
  if (tiles.downwards) {
    const std::size_t bands = round_up(divide_up(tiles.lines, strip), cores);
    tiles.band = round_up(std::max(divide_up(tiles.lines, bands), least_width), lanes);
  } else {
    tiles.band = divide_up(band_elements, tiles.length);
  }
  if (tiles.bands() < cores) {
    tiles.cut_for(8 * cores, lanes / period * period);
  }
  add_scan_launches(out,
                    {families::scan_cpu,
                     work,
                     lanes,
                     {{"RUN", run},
                      {"STRIP", strip / lanes},
                      {"PERIOD", period},
                      {"LAST_LANES", last_lanes(work.body.rows, work.body.cols, lanes)},
                      {"DOWNWARDS", tiles.downwards},
                      {"EXCLUSIVE", exclusive}}},
                    tiles, 1, tiles.downwards ? divide_up(tiles.lines, lanes) : tiles.lines);
}

/// The settings of `kernels/scan/groups.cl`.
struct scan_group {
  std::size_t size;
  std::size_t workers;
  std::size_t run;
  bool downwards;
  bool exclusive;

  template <std::invocable<const recipe&> Use>
  void with_recipe(const kernel_family& family, const job& work, const Use& use) const {
    use(recipe{family,
               work,
               1,
               {{"GROUP", size},
                {"WORKERS", workers},
                {"RUN", run},
                {"DOWNWARDS", downwards},
                {"EXCLUSIVE", exclusive}}});
  }
};

/// The elements that a work-item takes at a time. A longer run saves barriers, but along a row it
/// spreads a warp's loads over more lines of the cache.
inline std::size_t gpu_scan_run(const scan_tiles& tiles) {
  if (tiles.downwards) {
    return tiles.length >= 16 ? 8 : 4;
  }
  return tiles.length >= (tiles.lines == 1 ? 1U << 22 : 2048U) ? 2 : 4;
}

inline void launch_scan_on_gpu(command_list& out, const job& work, scan_tiles tiles,
                               bool exclusive) {
  const std::size_t run = gpu_scan_run(tiles);
  constexpr std::size_t wanted_groups = 1024;
  std::size_t group = out.tuned().group;
  const std::size_t for_whole_line = std::min(std::bit_ceil(divide_up(tiles.length, run)), group);
  const std::size_t side_by_side =
      std::min({std::bit_ceil(tiles.lines), out.tuned().column_width, group});
  std::size_t workers = std::min(for_whole_line, tiles.downwards ? group / side_by_side : group);
  // With so many columns, each work-item can have its own, and then needs no barrier.
  workers = tiles.downwards && tiles.lines >= 512 * out.can().compute_units ? 1 : workers;
  workers = tiles.lines == 1 ? group : workers;  // Vectors of most sizes share one program.
  tiles.band = group / workers;
  group = tiles.band * workers;
  if (tiles.bands() < 3 * out.can().compute_units) {
    tiles.cut_for(wanted_groups, workers * run);
  }
  const scan_group shape{group, workers, run, tiles.downwards, exclusive};
  shape.with_recipe(families::scan_gpu, work, [&](const recipe& how) {
    add_scan_launches(out, how, tiles, group, tiles.bands() * tiles.band);
  });
}

inline std::size_t words_of_sum(const job& work) {
  return divide_up(facts(work.body.type()).working_bytes, sizeof(cl_uint));
}

/// The elements that each work-item keeps in local memory.
inline std::size_t held_run(const job& work) { return 32 / words_of_sum(work); }

inline std::size_t whole_rows_group(const command_list& out) {
  return std::min<std::size_t>(out.tuned().group, 128);
}

/// A band is then three quarters full. Still shorter rows are quicker with a work-item or two each.
inline bool suits_whole_rows(const command_list& out, const job& work, const scan_tiles& tiles) {
  return !tiles.downwards && tiles.lines > 1 && tiles.length >= 8 &&
         3 * tiles.length <= whole_rows_group(out) * held_run(work);
}

inline void launch_scan_of_whole_rows(command_list& out, const job& work, scan_tiles tiles,
                                      bool exclusive) {
  const std::size_t group = whole_rows_group(out);
  tiles.band = group * held_run(work) / tiles.length;
  const scan_group shape{group, group, held_run(work), false, exclusive};
  shape.with_recipe(families::scan_whole_rows, work, [&](const recipe& how) {
    out.add(how, {.groups = tiles.bands(),
                  .group_size = group,
                  .parameters = {tiles.lines, tiles.length, tiles.band}});
  });
}

/// A group holds its whole chunk in local memory, and gets the totals before it from other groups.
inline void launch_scan_in_one_pass(command_list& out, const job& work, scan_tiles tiles,
                                    bool exclusive) {
  // The last chunk of a short column would be a large and nearly empty part of it.
  const std::size_t run = held_run(work) / (tiles.downwards && tiles.length < 2048 ? 2 : 1);
  // Wide bands write whole lines of the cache, but have few workers to look back along long lines.
  // Narrower ones are made equal, to leave no work-item idle.
  const std::size_t most_items = std::min<std::size_t>(out.tuned().group, 256);
  const std::size_t even_band = divide_up(tiles.lines, divide_up(4 * tiles.lines, most_items));
  tiles.band = !tiles.downwards ? 1 : tiles.lines > 4 * most_items ? most_items / 2 : even_band;
  const std::size_t workers = most_items / tiles.band;
  const std::size_t group = workers * tiles.band;
  tiles.chunk = workers * run;
  const std::size_t groups = tiles.bands() * tiles.chunks();
  const scan_group shape{group, workers, run, tiles.downwards, exclusive};
  shape.with_recipe(families::scan_one_pass, work, [&](const recipe& how) {
    std::optional<std::size_t> posts;
    if (tiles.chunks() > 1) {
      const std::size_t count = 1 + groups * tiles.band * words_of_sum(work);
      posts = out.add_scratch(count * sizeof(cl_ulong));
      out.add(how, {.kernel = "clear_posts",
                    .groups = divide_up(count, group),
                    .group_size = group,
                    .parameters = {count, buffer_in{posts, access::overwrite}},
                    .stores = false});
    }
    out.add(how, {.groups = groups,
                  .group_size = group,
                  .parameters = {tiles.lines, tiles.length, tiles.chunks(),
                                 buffer_in{posts, access::update}}});
  });
}

/// Shorter lines would leave much of their chunks empty. A short vector wastes only one, and in
/// return shares the program of the long ones.
inline bool suits_one_pass(const scan_tiles& tiles, const capabilities& can) {
  const bool is_vector = tiles.lines == 1 && !tiles.downwards;
  return can.groups_may_wait && (is_vector || tiles.length >= (tiles.downwards ? 128U : 16384U));
}

inline void launch_scan(command_list& out, job& work, bool exclusive) {
  const formula& body = work.body;
  const scan_tiles lines = work.rank == 2 && work.turned ? scan_tiles{true, body.cols, body.rows}
                                                         : scan_tiles{false, body.rows, body.cols};
  if (out.can().is_cpu) {
    launch_scan_on_cpu(out, work, lines, exclusive);
  } else if (suits_whole_rows(out, work, lines)) {
    launch_scan_of_whole_rows(out, work, lines, exclusive);
  } else if (suits_one_pass(lines, out.can())) {
    launch_scan_in_one_pass(out, work, lines, exclusive);
  } else {
    launch_scan_on_gpu(out, work, lines, exclusive);
  }
}

}  // namespace perch::detail
