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

namespace perch::detail {

inline constexpr double launch_clocks = 4000;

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

inline double clocks_for(const product_problem& problem, const tiling& dealt, std::size_t units) {
  const tile_shape& shape = dealt.shape;
  const double bytes = static_cast<double>(facts(problem.type).bytes);
  const double rate = (shape.has_supplier                     ? 3600 / bytes
                       : shape.on_tensor_cores() && bytes < 8 ? 2200 / bytes
                                                              : 115) *
                      static_cast<double>(shape.speed) / 100;
  const double depth = static_cast<double>(
      dealt.depth_each * divide_up(dealt.split * dealt.splits, units) +
      problem.depth * divide_up(dealt.whole, units) + 48 * divide_up(dealt.pieces(), units));
  return depth * static_cast<double>(shape.rows * shape.cols) / rate +
         (dealt.split != 0 ? 8000 : 0);
}

/// The shape and the split that promise to end first. They depend on sizes alone, so a product is
/// summed alike on every run.
inline tiling choose_tiling(const product_problem& problem, std::span<const tile_shape> shapes,
                            const capabilities& can) {
  const std::size_t units = can.compute_units;
  const bool may_split = !problem.turn.verdict && problem.reduction == nullptr;
  tiling best;
  for (const tile_shape& shape : shapes) {
    const std::size_t left_over = problem.tiles(shape.rows, shape.cols) % units;
    const std::size_t most_splits =
        may_split && left_over != 0 ? std::min(problem.depth / 64, 4 * units / left_over) : 1;
    for (std::size_t splits = 1; splits == 1 || splits <= most_splits;
         splits += divide_up(splits, 16)) {
      tiling dealt = deal_tiles(problem, shape, splits, units);
      dealt.clocks = clocks_for(problem, dealt, units);
      best = dealt.clocks < best.clocks ? dealt : best;
    }
  }
  return best;
}

}  // namespace perch::detail
