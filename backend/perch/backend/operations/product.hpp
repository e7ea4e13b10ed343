/// \file
/// Chooses and launches the kernel for a product of matrices. Each is a single launch.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/operations/batch.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace perch::detail {

/// How a kernel reads one factor. Its `side` is the direction that reaches the result.
struct factor_layout {
  /// \param at The factor with its side down the rows and its depth across them.
  /// \param vector_size Elements that the kernel would like to load at once.
  factor_layout(const window& at, std::size_t vector_size)
      : along_depth(!at.runs_down()), unit((along_depth ? at.across : at.down) == 1) {
    aligned = unit && at.offset % vector_size == 0 &&
              (along_depth ? at.down : at.across) % vector_size == 0;
  }

  bool along_depth;  ///< Neighbours in memory lie along the depth.
  bool unit;         ///< They are adjacent.
  bool aligned;      ///< Every line starts on a whole vector.
};

struct product_problem {
  explicit product_problem(const job& product)
      : work(product),
        rows(product.left.at.rows),
        cols(product.right.at.cols),
        depth(product.left.at.cols),
        parts(cols / product.result.cols),
        element_bytes(facts(product.left.type).working_bytes) {}

  const job& work;
  std::size_t rows, cols, depth;
  std::size_t parts;  ///< Columns for each element of the result: 2 if it is complex.
  std::size_t element_bytes;

  template <class Shape>
  [[nodiscard]] std::size_t tiles(const Shape& shape) const {
    return divide_up(rows, shape.rows) * divide_up(cols, shape.cols);
  }
};

/// Cuts the result into tiles as square as may be, in a number that the workers share evenly.
struct cpu_tiles {
  cpu_tiles(const product_problem& problem, const packed_shape& shape, std::size_t block_cols,
            std::size_t cores) {
    constexpr std::size_t least_work = 1 << 20;  // Multiplications that repay waking a thread.
    const std::size_t elements = problem.rows * problem.cols;
    workers = std::clamp<std::size_t>(elements / divide_up(least_work, problem.depth), 1, cores);
    const auto cut = [&](std::size_t down, std::size_t across) {
      rows = round_up(divide_up(problem.rows, down), shape.block_rows);
      cols = round_up(divide_up(problem.cols, across), block_cols);
    };
    // A tile takes time for its elements, and for packing its two sides.
    constexpr std::size_t packing_cost = 16;
    std::size_t best_time = SIZE_MAX;
    std::array<std::size_t, 2> best{};
    const std::size_t least_down = divide_up(problem.rows, shape.tile);
    const std::size_t least_across = divide_up(problem.cols, shape.tile);
    for (std::size_t down = least_down; down < least_down + workers; ++down) {
      for (std::size_t across = least_across; across < least_across + workers; ++across) {
        cut(down, across);
        const std::size_t time =
            divide_up(problem.tiles(*this), workers) * (rows * cols + packing_cost * (rows + cols));
        if (time < best_time) {
          best_time = time;
          best = {down, across};
        }
      }
    }
    cut(best[0], best[1]);
    workers = std::min(workers, problem.tiles(*this));
  }

  std::size_t rows = 0, cols = 0, workers = 0;
};

[[gnu::cold]] inline void launch_packed(batch& out, const product_problem& problem) {
  const packed_shape& shape = out.tuned().packed;
  const std::size_t vector =
      std::min<std::size_t>(out.can().vector_bytes / problem.element_bytes, 16);
  const std::size_t block_cols = shape.block_vectors * vector;
  const std::size_t panel_cols =
      round_up(shape.panel_bytes / (shape.depth * problem.element_bytes), block_cols);
  const std::size_t left_pitch = shape.depth + 16;  // Keeps a block's rows in different cache sets.
  const cpu_tiles tile(problem, shape, block_cols, out.can().compute_units);
  const std::size_t worker_elements = round_up(
      shape.depth * std::min(panel_cols, tile.cols) + tile.rows * left_pitch +
          (problem.depth > shape.depth ? tile.rows * tile.cols : shape.block_rows * block_cols),
      64);
  const factor_layout left(problem.work.left.at, 1);
  const factor_layout right(problem.work.right.at.transposed(), 1);
  out.add(
      {families::product_packed,
       problem.work,
       lanes_for(problem.work, out.can()),
       {{"PARTS", problem.parts},
        {"VECTOR", vector},
        {"BLOCK_ROWS", shape.block_rows},
        {"BLOCK_VECTORS", shape.block_vectors},
        {"DEPTH", shape.depth},
        {"PANEL_COLS", panel_cols},
        {"LEFT_PITCH", left_pitch},
        {"LEFT_ALONG_DEPTH", left.along_depth},
        {"LEFT_UNIT", left.unit},
        {"RIGHT_ALONG_DEPTH", right.along_depth},
        {"RIGHT_UNIT", right.unit}}},
      {.groups = tile.workers,
       .sizes = {problem.rows, problem.cols, problem.depth, tile.rows, tile.cols, worker_elements},
       .scratch = out.add_scratch(tile.workers * worker_elements * problem.element_bytes)});
}

[[gnu::cold]] inline void launch_tiled(batch& out, const product_problem& problem) {
  const tuning& tuned = out.tuned();
  const tiled_shape& large = problem.element_bytes <= 4 ? tuned.narrow : tuned.wide;
  const tiled_shape& shape = problem.tiles(large) >= out.can().compute_units ? large : tuned.small;
  const factor_layout left(problem.work.left.at, 4);
  const factor_layout right(problem.work.right.at.transposed(), 4);
  out.add({families::product_tiled,
           problem.work,
           1,
           {{"PARTS", problem.parts},
            {"GROUP", shape.group()},
            {"TILE_ROWS", shape.rows},
            {"TILE_COLS", shape.cols},
            {"DEPTH", shape.depth},
            {"ITEM_ROWS", shape.item_rows},
            {"ITEM_COLS", shape.item_cols},
            {"LEFT_ALONG_DEPTH", left.along_depth},
            {"LEFT_ALIGNED", left.aligned},
            {"RIGHT_ALONG_DEPTH", right.along_depth},
            {"RIGHT_ALIGNED", right.aligned}},
           shape.registers},
          {.groups = problem.tiles(shape),
           .group_size = shape.group(),
           .sizes = {problem.rows, problem.cols, problem.depth}});
}

[[gnu::cold]] inline void launch_tensor(batch& out, const product_problem& problem) {
  const tuning& tuned = out.tuned();
  const tensor_shape& shape =
      problem.tiles(tuned.tensor) >= out.can().compute_units ? tuned.tensor : tuned.small_tensor;
  const factor_layout left(problem.work.left.at, 2);
  const factor_layout right(problem.work.right.at.transposed(), 2);
  out.add({families::product_tensor,
           problem.work,
           1,
           {{"PARTS", problem.parts},
            {"GROUP", shape.group()},
            {"TILE_ROWS", shape.rows},
            {"TILE_COLS", shape.cols},
            {"DEPTH", shape.depth},
            {"WARP_ROWS", shape.warp_rows},
            {"WARP_COLS", shape.warp_cols},
            {"STAGES", shape.stages},
            {"MMA_DEPTH", shape.mma_depth},
            {"LEFT_ALONG_DEPTH", left.along_depth},
            {"LEFT_ALIGNED", left.aligned},
            {"RIGHT_ALONG_DEPTH", right.along_depth},
            {"RIGHT_ALIGNED", right.aligned}}},
          {.groups = problem.tiles(shape),
           .group_size = shape.group(),
           .sizes = {problem.rows, problem.cols, problem.depth}});
}

[[gnu::cold]] inline void launch_product(batch& out, const job& work) {
  const product_problem problem(work);
  if (out.can().is_cpu) {
    launch_packed(out, problem);
  } else if (work.left.type != element_type::f64 || out.can().nvidia_sm < 90 ||
             out.device().tensor_cores_failed) {
    launch_tiled(out, problem);
  } else {
    // The tensor kernel needs inline PTX and more local memory than the device admits to, so its
    // build is a trial. If the portable kernel fails as well, the fault was in the formula.
    try {
      launch_tensor(out, problem);
    } catch (const build_error&) {
      launch_tiled(out, problem);
      out.device().tensor_cores_failed = true;
    }
  }
}

}  // namespace perch::detail
