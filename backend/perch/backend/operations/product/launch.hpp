/// \file
/// Chooses and launches the kernel for a product of matrices.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/cpu.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/product/tiling.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_gpu =
#include <perch/kernels/product/gpu.cl>
;
inline constexpr const char* product_slabs =
#include <perch/kernels/product/slabs.cl>
;
inline constexpr const char* product_tiled_panels =
#include <perch/kernels/product/tiled_panels.cl>
;
inline constexpr const char* product_tiled_finish =
#include <perch/kernels/product/tiled_finish.cl>
;
inline constexpr const char* product_tiled =
#include <perch/kernels/product/tiled.cl>
;
inline constexpr const char* product_nvidia =
#include <perch/kernels/product/nvidia.cl>
;
inline constexpr const char* product_panels =
#include <perch/kernels/product/panels.cl>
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
    {sources::product_common, sources::product_gpu, sources::product_slabs,
     sources::product_tiled_panels, sources::product_tiled_finish, sources::product_tiled}};
inline constexpr kernel_family product_tensor{
    "product_tensor",
    {"product_tensor", "merge_splits"},
    {sources::product_common, sources::product_gpu, sources::product_slabs, sources::product_nvidia,
     sources::product_panels, sources::product_tensor}};

}  // namespace families

/// \param terms How many matrices stand for each factor.
inline void launch_tiles(command_list& out, const product_problem& problem, const tiling& dealt,
                         const kernel_family& kernels, std::size_t terms = 1) {
  constexpr std::size_t tensor_map_bytes = 128;
  const tile_shape& shape = dealt.shape;
  const std::size_t vector = shape.on_tensor_cores() ? 16 / facts(problem.type).bytes : 4;
  const factor_layout left = problem.left(vector);
  const factor_layout right = problem.right(vector);
  const kernel_family family = problem.adapted(kernels);
  const recipe how{family,
                   problem.work,
                   1,
                   {{"PARTS", problem.parts},
                    {"TRIANGLE", static_cast<std::size_t>(problem.work.wanted)},
                    {"REDUCED", problem.reduction != nullptr},
                    {"IS_COSTLY", problem.work.result.is_costly()},
                    {"PARTS_EACH", problem.reduced_by().parts},
                    {"HAS_COUNTER", problem.reduced_by().has_counter},
                    {"GROUP", shape.group()},
                    {"TILE_ROWS", shape.rows},
                    {"TILE_COLS", shape.cols},
                    {"DEPTH", shape.depth},
                    {"PART_ROWS", shape.part_rows},
                    {"PART_COLS", shape.part_cols},
                    {"STAGES", shape.stages},
                    {"TERMS", terms},
                    {"LEFT_ALONG_DEPTH", left.along_depth},
                    {"LEFT_ALIGNED", left.aligned},
                    {"LEFT_PACKED", shape.has_supplier && problem.packed[0]},
                    {"RIGHT_ALONG_DEPTH", right.along_depth},
                    {"RIGHT_ALIGNED", right.aligned},
                    {"RIGHT_PACKED", shape.has_supplier && problem.packed[1]}},
                   shape.registers};

  if (column_reduction* const reduction = problem.reduction) {
    reduction->layers = divide_up(problem.rows, shape.rows) * divide_up(shape.group(), shape.cols);
    reduction->states = out.add_scratch(reduction->layers * reduction->layer_bytes);
  }
  const std::size_t split_sums = dealt.split * shape.rows * shape.cols;
  const std::size_t groups =
      shape.has_supplier ? std::min(dealt.pieces(), out.can().compute_units) : dealt.pieces();
  std::optional<std::size_t> partials;
  std::optional<std::size_t> maps;
  if (split_sums != 0) {
    partials = out.add_scratch(dealt.splits * split_sums * problem.element_bytes);
  }
  if (shape.has_supplier && !(problem.packed[0] && problem.packed[1])) {
    maps = out.add_scratch(2 * groups * tensor_map_bytes);
  }
  const bool is_short = problem.multiplications() <= 1 << 28 && !problem.work.result.is_costly();
  out.add(how, {.groups = groups,
                .group_size = shape.group(),
                .parameters = {buffer_in{maps, access::overwrite}, dealt.whole, dealt.splits,
                               dealt.depth_each, parameter::each_of(problem.parameters()),
                               buffer_in{partials, access::overwrite}},
                .is_short = is_short,
                .stores = dealt.whole != 0,
                .completes = problem.turn.number != 0,
                .effort = effort::of_multiplications(problem.multiplications(), problem.type)});
  if (partials) {
    // A group of this size has room for all the registers that a formula can take.
    const std::size_t merging_group = std::min<std::size_t>(shape.group(), 256);
    out.add(how, {.kernel = "merge_splits",
                  .groups = divide_up(split_sums / problem.parts, merging_group),
                  .group_size = merging_group,
                  .parameters = {buffer_in{std::nullopt, access::read}, dealt.whole, dealt.splits,
                                 dealt.depth_each, parameter::each_of(problem.parameters()),
                                 buffer_in{partials, access::read}},
                  .is_short = is_short,
                  .completes = dealt.whole != 0});
  }
}

inline void launch_best_tiles(command_list& out, const product_problem& problem,
                              std::span<const tile_shape> shapes) {
  const tiling dealt = choose_tiling(problem, shapes, out.can());
  launch_tiles(out, problem, dealt,
               dealt.shape.on_tensor_cores() ? families::product_tensor : families::product_tiled);
}

/// Hopper's shapes need inline PTX, or more local memory than the device admits to, so their build
/// is a trial.
inline void launch_on_gpu(command_list& out, const product_problem& problem) {
  const tuning& tuned = out.tuned();
  const bool narrow = problem.element_bytes <= 4;
  const std::span<const tile_shape> large = problem.type == element_type::f64 ? tuned.double_tiles
                                            : narrow                          ? tuned.float_tiles
                                                     : std::span<const tile_shape>();
  const auto portably = [&] {
    launch_best_tiles(out, problem, narrow ? tuned.narrow_tiles : tuned.wide_tiles);
  };
  out.trial(
      !large.empty(), out.device().large_tiles_failed,
      [&] { launch_best_tiles(out, problem, large); }, portably);
}

inline void launch_product(command_list& out, const product_problem& problem) {
  if (out.can().is_cpu) {
    launch_packed(out, problem, out.tuned().packed);
  } else {
    launch_on_gpu(out, problem);
  }
}

}  // namespace perch::detail
