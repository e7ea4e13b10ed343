/// \file
/// Launches products of TF32, 16-bit floats and 8-bit integers on NVIDIA's tensor cores.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/pack.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/operations/product/tiling.hpp>
#include <perch/backend/operations/product/wgmma.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {
namespace tiles {

// Their depths are in bytes. Those for mma.sync fit the 99 KB of local memory that a GeForce has.
// clang-format off
inline constexpr std::array<tile_shape, 9> mma{{
    {128, 128,  64, 64, 64, 100,   0, 4},
    {128,  64, 128, 32, 32,  72, 128, 3},
    { 64, 128, 128, 32, 32,  78, 128, 3},
    { 64,  64, 128, 32, 32,  60,   0, 3},
    {128,  32, 128, 16, 32,  48,   0, 3},
    { 32, 128, 128, 32, 16,  47,   0, 3},
    {128,  16, 128, 16, 16,  30,   0, 3},
    { 16, 128, 128, 16, 16,  29,   0, 3},
    { 32,  32, 128, 16, 16,  30,   0, 4}}};
inline constexpr std::array<tile_shape, 6> wgmma{{
    {128, 256, 128, 16, 256,  85, 0, 4, true},
    {128, 192, 128, 16, 192, 100, 0, 4, true},
    {128, 128, 128, 16, 128, 100, 0, 6, true},
    {128,  64, 128, 16,  64,  62, 0, 8, true},
    { 64, 128, 128, 16, 128, 100, 0, 8, true},
    { 64,  64, 128, 16,  64,  42, 0, 8, true}}};
inline constexpr std::array<tile_shape, 1> split_wgmma{{{128, 128, 128, 16, 128, 14, 0, 3, true}}};
// clang-format on

template <std::size_t Count>
std::array<tile_shape, Count> in_elements(std::array<tile_shape, Count> shapes, element_type type) {
  for (tile_shape& shape : shapes) {
    shape.depth /= facts(type).bytes;
  }
  return shapes;
}

}  // namespace tiles

/// What one more launch costs, in the clocks by which tilings are compared.
inline constexpr double launch_clocks = 5000;

/// One way to do a product on tensor cores.
struct tensor_route {
  packing packed;
  tiling dealt;

  [[nodiscard]] double clocks(const product_problem& problem, const capabilities& can) const {
    const auto bytes = static_cast<double>(packed.bytes(problem));
    return dealt.clocks +
           (bytes == 0 ? 0 : launch_clocks + bytes / 7.7 / static_cast<double>(can.compute_units));
  }

  void launch(command_list& out, const product_problem& problem) const {
    job reading;
    launch_tiles(out, launch_packing(out, problem, packed, reading), dealt,
                 dealt.shape.has_supplier ? families::product_wgmma : families::product_tensor,
                 packed.terms);
  }
};

/// The instructions that a product may use.
struct tensor_means {
  tensor_means(const command_list& out, const product_problem& problem)
      : mma(out.can().has_mma() && !out.device().mma_failed),
        wgmma(out.can().is_hopper() && !out.device().wgmma_failed && problem.reduction == nullptr &&
              std::max({problem.rows, problem.cols, problem.depth}) < INT32_MAX / 2),
        tensor_maps(out.can().uses_tensor_maps && !out.device().tensor_maps_failed) {}

  bool mma, wgmma, tensor_maps;

  /// Gives up the newest that a route needs. \return The device's flag for it.
  std::atomic<bool>& drop(const tensor_route& route, device_context& device) {
    if (!route.dealt.shape.has_supplier) {
      mma = false;
      return device.mma_failed;
    }
    if (route.packed.copies[0] && route.packed.copies[1]) {
      wgmma = false;
      return device.wgmma_failed;
    }
    tensor_maps = false;
    return device.tensor_maps_failed;
  }
};

/// A tensor map takes aligned lines that do not overlap. Only 16-bit floats may run along the side.
inline packing packing_for_wgmma(const product_problem& problem, bool has_tensor_maps) {
  const std::size_t bytes = facts(problem.type).bytes;
  const auto can_read = [&](const window& at, const factor_layout& layout) {
    return has_tensor_maps && layout.aligned && (layout.along_depth || bytes == 2) &&
           (layout.along_depth ? at.down : at.across) != 0;
  };
  return {{!can_read(problem.left_at, problem.left(16 / bytes)),
           !can_read(problem.right_at.transposed(), problem.right(16 / bytes))},
          true};
}

/// The quickest route whose copies fit the budget. It has no pieces if there is none.
inline tensor_route choose_route(command_list& out, const product_problem& problem,
                                 const tensor_means& means) {
  const capabilities& can = out.can();
  const std::size_t vector = 16 / facts(problem.type).bytes;
  tensor_route best;
  const auto consider = [&](const packing& packed, const auto& shapes) {
    product_problem reading = problem;
    reading.packed = packed.copies;
    const tensor_route route{packed,
                             choose_tiling(reading, tiles::in_elements(shapes, problem.type), can)};
    if (route.clocks(problem, can) < best.clocks(problem, can) &&
        out.has_room_for(packed.bytes(problem))) {
      best = route;
    }
  };
  // Lines of narrow elements may start anywhere, but must have no gaps.
  const bool is_narrow = vector > 4;
  const std::array unaligned{!problem.left(vector).aligned, !problem.right(vector).aligned};
  if (means.mma) {
    consider({{is_narrow && !problem.left(1).unit, is_narrow && !problem.right(1).unit}},
             tiles::mma);
  }
  if (means.wgmma) {
    consider(packing_for_wgmma(problem, means.tensor_maps), tiles::wgmma);
  } else if (means.mma) {
    consider({unaligned}, tiles::mma);
  }
  return best;
}

/// These kernels rely on more than the driver documents, so their build is a trial.
inline void launch_narrow_product(command_list& out, const product_problem& problem,
                                  tensor_means means) {
  const tensor_route route = choose_route(out, problem, means);
  if (route.dealt.pieces() == 0) {
    launch_product(out, problem);
    return;
  }
  std::atomic<bool>& has_failed = means.drop(route, out.device());
  out.trial(
      has_failed, [&] { route.launch(out, problem); },
      [&] { launch_narrow_product(out, problem, means); });
}

/// The route that splits each float in two, unless the usual kernel promises to be quicker.
inline std::optional<tensor_route> route_in_halves(command_list& out,
                                                   const product_problem& problem) {
  const capabilities& can = out.can();
  if (problem.type != element_type::f32 || !tensor_means(out, problem).wgmma) {
    return {};
  }
  const double plain = choose_tiling(problem, out.tuned().float_tiles, can).clocks;
  const tensor_route route{
      {{true, true}, true, 2},
      choose_tiling(problem, tiles::in_elements(tiles::split_wgmma, problem.type), can)};
  const bool pays = route.clocks(problem, can) + 2 * launch_clocks <= plain;
  return pays && out.has_room_for(route.packed.bytes(problem)) ? std::optional(route)
                                                               : std::nullopt;
}

/// Takes that route if there is one. The usual kernel does the product instead if packing meets a
/// value that cannot be split.
inline void launch_split_product(command_list& out, const product_problem& problem) {
  const std::optional<tensor_route> route = route_in_halves(out, problem);
  if (!route) {
    launch_product(out, problem);
    return;
  }
  const auto in_halves = [&] {
    product_problem shared = problem;
    shared.turn = passable_turn(out, problem);
    route->launch(out, shared);
    shared.turn = shared.turn.next();
    launch_product(out, shared);
  };
  out.trial(out.device().wgmma_failed, in_halves, [&] { launch_product(out, problem); });
}

}  // namespace perch::detail
