/// \file
/// How a GPU's product is cut into tiles, and dealt out among the compute units.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

namespace perch::detail {

/// `DEALING_PARAMETERS` in `kernels/product/gpu.cl`.
struct tiling {
  tile_shape shape{};
  std::size_t whole = 0;  ///< Tiles that are not split.
  std::size_t split = 0;  ///< The others.
  std::size_t splits = 1;
  std::size_t depth_each = 0;
  double clocks = std::numeric_limits<double>::max();  ///< A guess at its time.

  [[nodiscard]] std::size_t pieces() const { return whole + split * splits; }
};

/// Splits the tiles that are left over after whole rounds of so many, up to so many ways.
inline tiling deal_tiles(const product_problem& problem, const tile_shape& shape,
                         std::size_t splits, std::size_t round) {
  const std::size_t tiles = problem.tiles(shape.rows, shape.cols);
  tiling dealt{.shape = shape,
               .depth_each = round_up(divide_up(problem.depth, splits), shape.depth)};
  dealt.splits = divide_up(problem.depth, dealt.depth_each);
  dealt.split = dealt.splits > 1 ? tiles % round : 0;
  dealt.whole = tiles - dealt.split;
  return dealt;
}

/// What a compute unit multiplies in one clock with the best shape of this one's kind.
inline double multiplications_per_clock(const tile_shape& shape, element_type type) {
  const auto bytes = static_cast<double>(facts(type).bytes);
  if (shape.has_supplier) {
    return 8192 / bytes;
  }
  if (shape.on_tensor_cores()) {
    return bytes < 8 ? 1390 / bytes : 159;
  }
  return 123;
}

/// How much longer the multiplications take if the larger factor's lines do not start on vectors.
/// Narrow elements must then be shifted into place.
inline double misalignment_cost(const product_problem& problem, const tile_shape& shape) {
  const std::size_t vector = 16 / facts(problem.type).bytes;
  const bool is_aligned = problem.rows >= problem.cols
                              ? problem.packed[0] || problem.left(vector).aligned
                              : problem.packed[1] || problem.right(vector).aligned;
  if (is_aligned || shape.has_supplier) {
    return 1;
  }
  return shape.on_tensor_cores() && vector > 4 ? 2 : 1.14;
}

/// The groups for which a compute unit has registers.
inline std::size_t resident_groups(const product_problem& problem, const tile_shape& shape) {
  const std::size_t of_sums = shape.rows * shape.cols * problem.element_bytes / 4 / shape.group();
  const std::size_t registers =
      shape.registers != 0 ? shape.registers : std::clamp<std::size_t>(of_sums + 96, 128, 255);
  return shape.has_supplier ? 1 : std::clamp<std::size_t>(65536 / shape.group() / registers, 1, 4);
}

/// The time of one compute unit for pieces that run `together`. Its arithmetic, its reads and its
/// waits for them overlap, so the slowest of those counts most. The figures, here and in
/// `clocks_for`, are fitted to the times of every shape and split for random products on an H100.
inline double clocks_of_wave(const product_problem& problem, const tile_shape& shape,
                             std::size_t together, std::size_t depth_each) {
  if (together == 0) {
    return 0;
  }
  constexpr double cache_bytes = 58;   // That a compute unit reads in one clock,
  constexpr double stored_bytes = 13;  // and that it stores.
  constexpr double latency = 750;
  constexpr std::size_t least_items = 256;  // That keep a compute unit busy.
  const auto real = [](std::size_t number) { return static_cast<double>(number); };
  const std::size_t area = shape.rows * shape.cols;
  const std::size_t idle =
      shape.has_supplier ? 0 : least_items - std::min(together * shape.group(), least_items);

  const double arithmetic =
      real(area) * 100 / real(shape.speed) / multiplications_per_clock(shape, problem.type) *
      misalignment_cost(problem, shape) * (1 + 0.35 * real(idle) / least_items);
  const std::size_t sides = std::min(shape.rows, problem.rows) + std::min(shape.cols, problem.cols);
  const double reading = real(sides * facts(problem.type).bytes) / cache_bytes;
  const double waiting =
      latency / real(shape.depth * together * (std::max<std::size_t>(shape.stages, 2) - 1));
  const double ends = (0.7 * latency + real(area * problem.element_bytes) / stored_bytes) /
                      (0.82 + 0.18 * real(together));
  return real(together) * (real(depth_each) * std::hypot(arithmetic, reading, waiting) + ends);
}

/// The time of the busiest compute unit.
inline double clocks_for(const product_problem& problem, const tiling& dealt, std::size_t units) {
  constexpr double memory_bytes = 15;  // That reach a compute unit in one clock, if all read.
  constexpr double split_clocks = 50;
  constexpr double merging_clocks = 14000;  // A second launch, and the wait for the last piece.
  const auto real = [](std::size_t number) { return static_cast<double>(number); };
  const tile_shape& shape = dealt.shape;
  const std::size_t pieces_each = divide_up(dealt.split * dealt.splits, units);
  const std::size_t whole_each = divide_up(dealt.whole, units);
  const std::size_t at_once = resident_groups(problem, shape);
  const auto in_waves = [&](std::size_t count, std::size_t depth) {
    return real(count / at_once) * clocks_of_wave(problem, shape, at_once, depth) +
           clocks_of_wave(problem, shape, count % at_once, depth);
  };
  // Where the pieces overfill the last wave of whole tiles, those are not dealt out evenly.
  const bool is_crowded = whole_each % at_once != 0 && whole_each % at_once + pieces_each > at_once;
  const std::size_t depth = round_up(problem.depth, shape.depth);
  const double multiplying = in_waves(whole_each, depth) + in_waves(pieces_each, dealt.depth_each) +
                             (is_crowded ? 0.13 * in_waves(1, depth) : 0);
  const double factor_bytes =
      real(problem.batches * (problem.rows + problem.cols) * facts(problem.type).bytes) *
      real(problem.depth);
  const double merging =
      merging_clocks + split_clocks * real(dealt.splits) +
      real(pieces_each * shape.rows * shape.cols * problem.element_bytes) / memory_bytes;
  return std::hypot(multiplying, factor_bytes / real(units) / memory_bytes) +
         (dealt.split == 0 ? 0 : merging);
}

/// The shape and the split that promise to end first. They depend on sizes alone, so a product is
/// summed alike on every run.
inline tiling choose_tiling(const product_problem& problem, std::span<const tile_shape> shapes,
                            const capabilities& can) {
  const std::size_t units = can.compute_units;
  const bool may_split = !problem.turn.is_shared() && problem.reduction == nullptr;
  tiling best;
  tiling best_whole;
  for (const tile_shape& shape : shapes) {
    const std::size_t most_pieces =
        problem.most_split_bytes / (shape.rows * shape.cols * problem.element_bytes);
    for (const std::size_t round : {units, units * resident_groups(problem, shape)}) {
      const std::size_t left_over = problem.tiles(shape.rows, shape.cols) % round;
      std::size_t tried = 0;
      // The pieces are to give each compute unit so many quarters of one.
      for (const std::size_t quarters : {0U, 1U, 2U, 4U, 8U, 12U, 16U}) {
        const std::size_t filling = may_split && left_over != 0
                                        ? std::min(quarters * units / 4, most_pieces) / left_over
                                        : 1;
        const std::size_t splits = std::max<std::size_t>(std::min(filling, problem.depth / 64), 1);
        if (std::exchange(tried, splits) != splits) {
          tiling dealt = deal_tiles(problem, shape, splits, round);
          dealt.clocks = clocks_for(problem, dealt, units);
          best = dealt.clocks < best.clocks ? dealt : best;
          best_whole = dealt.split == 0 && dealt.clocks < best_whole.clocks ? dealt : best_whole;
        }
      }
    }
  }
  return best_whole.clocks < problem.least_split_clocks ? best_whole : best;
}

}  // namespace perch::detail
