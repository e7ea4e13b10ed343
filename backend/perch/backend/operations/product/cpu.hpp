/// \file
/// Launches a product of matrices on a CPU.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_packed =
#include <perch/kernels/product/packed.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family product_packed{
    "product_packed", {"product_packed"}, {sources::product_common, sources::product_packed}};

}  // namespace families

/// Cuts the result into tiles as square as may be, in a number that the workers share evenly.
struct cpu_tiles {
  cpu_tiles(const product_problem& problem, const packed_shape& shape, std::size_t block_cols,
            std::size_t cores) {
    constexpr std::size_t least_work = 1 << 20;  // Multiplications that repay waking a thread.
    const std::size_t elements = problem.batches * problem.rows * problem.cols;
    workers = std::clamp<std::size_t>(elements / divide_up(least_work, problem.depth), 1, cores);
    const auto cut = [&](std::size_t down, std::size_t across) {
      rows = round_up(divide_up(problem.rows, down), shape.block_rows);
      cols = round_up(divide_up(problem.cols, across), block_cols);
    };
    // A tile takes time for its elements, and for packing its two sides.
    constexpr std::size_t packing_cost = 16;
    std::size_t best_time = SIZE_MAX;
    std::array<std::size_t, 2> best{};
    // The tiles of a triangle differ in their work, so they are smaller, and even out by number.
    const std::size_t most = problem.work.wanted == triangle::both ? shape.tile : shape.tile / 4;
    const std::size_t least_down = divide_up(problem.rows, most);
    const std::size_t least_across = divide_up(problem.cols, most);
    for (std::size_t down = least_down; down < least_down + workers; ++down) {
      for (std::size_t across = least_across; across < least_across + workers; ++across) {
        cut(down, across);
        const std::size_t time = divide_up(problem.tiles(rows, cols), workers) *
                                 (rows * cols + packing_cost * (rows + cols));
        if (time < best_time) {
          best_time = time;
          best = {down, across};
        }
      }
    }
    cut(best[0], best[1]);
    workers = std::min(workers, problem.tiles(rows, cols));
  }

  std::size_t rows = 0, cols = 0, workers = 0;
};

inline void launch_packed(command_list& out, const product_problem& problem,
                          const packed_shape& shape) {
  const std::size_t vector =
      std::min<std::size_t>(out.can().vector_bytes / problem.element_bytes, 16);
  const std::size_t block_cols = shape.block_vectors * vector;
  const std::size_t panel_cols =
      round_up(shape.panel_bytes / (shape.depth * problem.element_bytes), block_cols);
  const std::size_t left_pitch = shape.depth + 16;  // Keeps a block's rows in different cache sets.
  const cpu_tiles tile(problem, shape, block_cols, out.can().compute_units);
  // Up to so many blocks of the depth, adding up their sums loses less than each block does.
  constexpr std::size_t plain_blocks = 128;
  const bool is_very_deep =
      problem.depth > plain_blocks * shape.depth && facts(problem.type).kind == number_kind::real;
  const std::size_t sums = problem.depth > shape.depth
                               ? (is_very_deep ? 2 : 1) * tile.rows * tile.cols
                               : shape.block_rows * block_cols;
  const std::size_t worker_elements =
      round_up(shape.depth * std::min(panel_cols, tile.cols) + tile.rows * left_pitch + sums, 64);
  const factor_layout left = problem.left(1);
  const factor_layout right = problem.right(1);
  column_reduction* const reduction = problem.reduction;
  if (reduction != nullptr) {
    reduction->layers = divide_up(problem.rows, tile.rows);
    reduction->states = out.add_scratch(reduction->layers * reduction->layer_bytes);
  }
  out.add({problem.adapted(families::product_packed),
           problem.work,
           reduction != nullptr ? reduction->lanes : lanes_for(problem.work, out.can()),
           {{"PARTS", problem.parts},
            {"REDUCED", reduction != nullptr},
            {"PARTS_EACH", problem.reduced_by().parts},
            {"HAS_COUNTER", problem.reduced_by().has_counter},
            {"TRIANGLE", static_cast<std::size_t>(problem.work.wanted)},
            {"VECTOR", vector},
            {"BLOCK_ROWS", shape.block_rows},
            {"BLOCK_VECTORS", shape.block_vectors},
            {"DEPTH", shape.depth},
            {"VERY_DEEP", is_very_deep},
            {"PANEL_COLS", panel_cols},
            {"LEFT_PITCH", left_pitch},
            {"LEFT_ALONG_DEPTH", left.along_depth},
            {"LEFT_UNIT", left.unit},
            {"RIGHT_ALONG_DEPTH", right.along_depth},
            {"RIGHT_UNIT", right.unit}}},
          {.groups = tile.workers,
           .parameters = {
               tile.rows, tile.cols, worker_elements, parameter::each_of(problem.parameters()),
               buffer_in{out.add_scratch(tile.workers * worker_elements * problem.element_bytes),
                         access::overwrite}}});
}

}  // namespace perch::detail
