/// \file
/// Chooses and launches the kernel for a product of matrices.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/product/cpu.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_gpu =
#include <perch/kernels/product/gpu.cl>
;
inline constexpr const char* product_tiled =
#include <perch/kernels/product/tiled.cl>
;
inline constexpr const char* product_tensor =
#include <perch/kernels/product/tensor.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family product_tiled{
    "product_tiled",
    {"product_tiled", "merge_splits"},
    {sources::product_common, sources::product_gpu, sources::product_tiled}};
inline constexpr kernel_family product_tensor{
    "product_tensor",
    {"product_tensor", "merge_splits"},
    {sources::product_common, sources::product_gpu, sources::product_tensor}};

}  // namespace families

struct tiling {
  const tile_shape* shape = nullptr;
  std::size_t depth_each = 0;  ///< Less than the depth if that is split.
};

/// The shape and the split for which the busiest compute unit ends first, counted in its
/// multiplications. It depends on sizes alone, so a product is summed alike on every run.
inline tiling choose_tiling(const product_problem& problem, std::span<const tile_shape> shapes,
                            const capabilities& can, bool may_split) {
  constexpr std::size_t start_and_end = 48;  // Of a tile, as if it were deeper by this much.
  constexpr std::size_t second_launch = 3 << 19;
  constexpr std::size_t least_items = 256;  // That keep a compute unit busy.
  const std::size_t sums_bytes =
      problem.batches * problem.rows * problem.cols * problem.element_bytes;
  tiling best;
  std::size_t best_time = SIZE_MAX;
  for (const tile_shape& shape : shapes) {
    const std::size_t tiles = problem.tiles(shape.rows, shape.cols);
    const std::size_t most_splits =
        may_split ? std::min(problem.depth / 64, 4 * can.compute_units / tiles) : 1;
    for (std::size_t splits = 1; splits == 1 || splits <= most_splits;
         splits += divide_up(splits, 8)) {
      const std::size_t depth_each = round_up(divide_up(problem.depth, splits), shape.depth);
      const std::size_t groups = divide_up(tiles * splits, can.compute_units);
      const std::size_t idle = least_items - std::min(groups * shape.group(), least_items);
      const std::size_t work = groups * shape.rows * shape.cols * (depth_each + start_and_end);
      const std::size_t time = work / shape.speed * 100 / least_items * (least_items + 2 * idle) +
                               (splits > 1 ? second_launch + splits * sums_bytes / 5 : 0);
      if (time < best_time) {
        best_time = time;
        best = {&shape, depth_each};
      }
    }
  }
  return best;
}

/// A launch that does its work only if the start of a scratch buffer holds the token.
struct guard {
  std::size_t scratch;
  std::uint64_t token;
};

inline void launch_tiles(command_list& out, const product_problem& problem,
                         std::span<const tile_shape> shapes, const guard* only_if) {
  const tiling chosen = choose_tiling(problem, shapes, out.can(), only_if == nullptr);
  const tile_shape& shape = *chosen.shape;
  const std::size_t splits = divide_up(problem.depth, chosen.depth_each);
  const factor_layout left = problem.left(shape.on_tensor_cores() ? 2 : 4);
  const factor_layout right = problem.right(shape.on_tensor_cores() ? 2 : 4);
  const recipe how{shape.on_tensor_cores() ? families::product_tensor : families::product_tiled,
                   problem.work,
                   1,
                   {{"PARTS", problem.parts},
                    {"TRIANGLE", static_cast<std::size_t>(problem.work.wanted)},
                    {"SPLIT", splits > 1},
                    {"GUARDED", only_if != nullptr},
                    {"GROUP", shape.group()},
                    {"TILE_ROWS", shape.rows},
                    {"TILE_COLS", shape.cols},
                    {"DEPTH", shape.depth},
                    {"PART_ROWS", shape.part_rows},
                    {"PART_COLS", shape.part_cols},
                    {"STAGES", shape.stages},
                    {"LEFT_ALONG_DEPTH", left.along_depth},
                    {"LEFT_ALIGNED", left.aligned},
                    {"RIGHT_ALONG_DEPTH", right.along_depth},
                    {"RIGHT_ALIGNED", right.aligned}},
                   shape.registers};

  const std::size_t sums = problem.batches * problem.rows * problem.cols;
  const bool is_short =
      sums * problem.depth <= std::size_t{1} << 28 && !problem.work.result.is_costly();
  std::optional<std::size_t> scratch;
  if (only_if != nullptr || splits > 1) {
    scratch = only_if != nullptr ? only_if->scratch
                                 : out.add_scratch(splits * sums * problem.element_bytes);
  }
  out.add(how, {.groups = problem.tiles(shape.rows, shape.cols) * splits,
                .group_size = shape.group(),
                .parameters = {chosen.depth_each, only_if != nullptr ? only_if->token : 0,
                               parameter::each_of(problem.sizes()),
                               buffer_in{scratch, splits > 1 ? access::overwrite : access::read}},
                .is_short = is_short,
                .stores = splits == 1,
                .effort = effort::of_multiplications(
                    static_cast<double>(sums) * static_cast<double>(problem.depth), problem.type)});
  if (splits > 1) {
    out.add(how, {.kernel = "merge_splits",
                  .groups = divide_up(sums / problem.parts, 64),
                  .group_size = 64,
                  .parameters = {splits, 0U, parameter::each_of(problem.sizes()),
                                 buffer_in{scratch, access::read}},
                  .is_short = is_short});
  }
}

/// Hopper's shapes need inline PTX, or more local memory than the device admits to, so their build
/// is a trial. If the portable kernel fails as well, the fault was in the formula.
inline void launch_on_gpu(command_list& out, const product_problem& problem,
                          const guard* only_if = nullptr) {
  const tuning& tuned = out.tuned();
  const bool narrow = problem.element_bytes <= 4;
  const std::span<const tile_shape> large = problem.type == element_type::f64 ? tuned.double_tiles
                                            : narrow                          ? tuned.float_tiles
                                                     : std::span<const tile_shape>();
  const bool tried = !large.empty() && !out.device().large_tiles_failed;
  if (!tried || !out.trial([&] { launch_tiles(out, problem, large, only_if); })) {
    launch_tiles(out, problem, narrow ? tuned.narrow_tiles : tuned.wide_tiles, only_if);
    if (tried) {
      out.device().large_tiles_failed = true;
    }
  }
}

inline void launch_product(command_list& out, const job& work) {
  const product_problem problem(work);
  if (out.can().is_cpu) {
    launch_packed(out, problem, out.tuned().packed);
  } else {
    launch_on_gpu(out, problem);
  }
}

}  // namespace perch::detail
