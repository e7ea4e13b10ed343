/// \file
/// How a GPU's product is cut into tiles, and dealt out among the compute units.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

namespace perch::detail {

inline constexpr double launch_clocks = 6000;

/// `DEALING_PARAMETERS` in `kernels/product/gpu.cl`.
struct tiling {
  tile_shape shape{};
  std::size_t whole = 0;  ///< Tiles that are not split.
  std::size_t split = 0;  ///< The others.
  std::size_t splits = 1;
  std::size_t depth_each = 0;
  double clocks = std::numeric_limits<double>::infinity();  ///< A guess at its time.

  [[nodiscard]] std::size_t pieces() const { return whole + split * splits; }
};

/// Splits the tiles that are left over when every compute unit has had as many, up to so many ways.
inline tiling deal_tiles(const product_problem& problem, const tile_shape& shape,
                         std::size_t splits, std::size_t units) {
  const std::size_t tiles = problem.tiles(shape.rows, shape.cols);
  tiling dealt{.shape = shape,
               .depth_each = round_up(divide_up(problem.depth, splits), shape.depth)};
  dealt.splits = divide_up(problem.depth, dealt.depth_each);
  dealt.split = dealt.splits > 1 ? tiles % units : 0;
  dealt.whole = tiles - dealt.split;
  return dealt;
}

/// What a compute unit multiplies in one clock with the best shape of this one's kind.
inline double multiplications_per_clock(const tile_shape& shape, element_type type) {
  const auto bytes = static_cast<double>(facts(type).bytes);
  if (shape.has_supplier) {
    return 3400 / bytes;
  }
  return shape.on_tensor_cores() && bytes < 8 ? 1800 / bytes : 115;
}

/// The time of the busiest compute unit, with figures from an H100. Its arithmetic, its reads and
/// its waits for them overlap, so the slowest of those counts most.
inline double clocks_for(const product_problem& problem, const tiling& dealt, std::size_t units) {
  constexpr double cache_bytes = 28;   // That reach a compute unit in one clock from L2,
  constexpr double memory_bytes = 12;  // and from memory, if all units read.
  constexpr double latency = 1000;
  constexpr std::size_t least_items = 256;  // That keep a compute unit busy.
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const tile_shape& shape = dealt.shape;
  const std::size_t area = shape.rows * shape.cols;
  const std::size_t bytes = facts(problem.type).bytes;
  const std::size_t whole = divide_up(dealt.whole, units);
  const std::size_t split = divide_up(dealt.split * dealt.splits, units);
  const double depth =
      real(whole * round_up(problem.depth, shape.depth) + split * dealt.depth_each);
  const std::size_t together =
      shape.has_supplier ? 1 : std::min(whole + split, std::clamp<std::size_t>(24576 / area, 1, 4));
  const std::size_t idle =
      shape.has_supplier ? 0 : least_items - std::min((whole + split) * shape.group(), least_items);

  const double arithmetic = depth * real(area) * 100 / real(shape.speed) /
                            multiplications_per_clock(shape, problem.type) *
                            (1 + 2 * real(idle) / least_items);
  const std::size_t sides = std::min(shape.rows, problem.rows) + std::min(shape.cols, problem.cols);
  const double all_bytes =
      real(problem.batches * (problem.rows + problem.cols) * bytes) * real(problem.depth);
  const double reading =
      std::max(depth * real(sides * bytes) / cache_bytes, all_bytes / real(units) / memory_bytes);
  const double waiting =
      latency * depth / real(shape.depth * together * (std::max<std::size_t>(shape.stages, 2) - 1));
  const double ends =
      real(whole + split) * (latency / real(together) + real(area * problem.element_bytes) / 24);
  const double merging = dealt.split == 0
                             ? 0
                             : launch_clocks + 40 * real(dealt.splits) +
                                   real(split * area * problem.element_bytes) / memory_bytes;
  return 0.9 * std::max({arithmetic, reading, waiting}) + 0.1 * (arithmetic + reading + waiting) +
         ends + merging;
}

/// The shape and the split that promise to end first. They depend on sizes alone, so a product is
/// summed alike on every run.
inline tiling choose_tiling(const product_problem& problem, std::span<const tile_shape> shapes,
                            const capabilities& can) {
  const std::size_t units = can.compute_units;
  const bool may_split = !problem.turn.is_shared() && problem.reduction == nullptr;
  tiling best;
  for (const tile_shape& shape : shapes) {
    const std::size_t left_over = problem.tiles(shape.rows, shape.cols) % units;
    std::size_t tried = 0;
    // The pieces are to give each compute unit so many quarters of one.
    for (const std::size_t quarters : {0U, 1U, 2U, 4U, 8U, 12U, 16U}) {
      const std::size_t filling =
          may_split && left_over != 0 ? quarters * units / 4 / left_over : 1;
      const std::size_t splits = std::max<std::size_t>(std::min(filling, problem.depth / 64), 1);
      if (std::exchange(tried, splits) != splits) {
        tiling dealt = deal_tiles(problem, shape, splits, units);
        dealt.clocks = clocks_for(problem, dealt, units);
        best = dealt.clocks < best.clocks ? dealt : best;
      }
    }
  }
  return best;
}

}  // namespace perch::detail
