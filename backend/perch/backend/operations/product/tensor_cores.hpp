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
#include <cstddef>
#include <cstdint>
#include <span>

namespace perch::detail {
namespace tiles {

// Their depths are in bytes. Those for mma.sync fit the 99 KB of local memory that a GeForce has.
// clang-format off
inline constexpr std::array<tile_shape, 9> mma{{
    {128, 128,  64, 64, 32, 100, 128, 4},
    {128,  64, 128, 32, 32,  80, 128, 3},
    { 64, 128, 128, 32, 32,  80, 128, 3},
    { 64,  64, 128, 32, 32,  60,   0, 3},
    {128,  32, 128, 16, 32,  45,   0, 3},
    { 32, 128, 128, 32, 16,  45,   0, 3},
    {128,  16, 128, 16, 16,  25,   0, 3},
    { 16, 128, 128, 16, 16,  25,   0, 3},
    { 32,  32, 128, 16, 16,  30,   0, 4}}};
inline constexpr std::array<tile_shape, 6> wgmma{{
    {128, 256, 128, 16, 256, 100, 0, 4, true},
    {128, 192, 128, 16, 192,  95, 0, 5, true},
    {128, 128, 128, 16, 128,  85, 0, 6, true},
    {128,  64, 128, 16,  64,  55, 0, 8, true},
    { 64, 128, 128, 16, 128,  55, 0, 8, true},
    { 64,  64, 128, 16,  64,  40, 0, 8, true}}};
inline constexpr std::array<tile_shape, 1> split_wgmma{{{128, 128, 128, 16, 128, 30, 0, 3, true}}};
// clang-format on

template <std::size_t Count>
std::array<tile_shape, Count> in_elements(std::array<tile_shape, Count> shapes, element_type type) {
  for (tile_shape& shape : shapes) {
    shape.depth /= facts(type).bytes;
  }
  return shapes;
}

}  // namespace tiles

/// One way to do a product on tensor cores.
struct tensor_route {
  packing packed;
  tiling dealt;

  [[nodiscard]] double clocks(const product_problem& problem, const capabilities& can) const {
    const auto bytes = static_cast<double>(packed.bytes(problem));
    return dealt.clocks +
           (bytes == 0 ? 0 : launch_clocks + bytes / 6 / static_cast<double>(can.compute_units));
  }

  void launch(command_list& out, const product_problem& problem) const {
    job reading;
    launch_tiles(out, launch_packing(out, problem, packed, reading), dealt,
                 dealt.shape.has_supplier ? families::product_wgmma : families::product_tensor,
                 packed.terms);
  }
};

/// A tensor map takes aligned lines that do not overlap. Only 16-bit floats may run along the side.
inline bool wgmma_can_read(const window& at, const factor_layout& layout, element_type type) {
  return layout.aligned && (layout.along_depth || facts(type).bytes == 2) &&
         (layout.along_depth ? at.down : at.across) != 0;
}

inline packing packing_for_wgmma(const product_problem& problem) {
  const std::size_t vector = 16 / facts(problem.type).bytes;
  return {{!wgmma_can_read(problem.left_at, problem.left(vector), problem.type),
           !wgmma_can_read(problem.right_at.transposed(), problem.right(vector), problem.type)}};
}

/// Lines of narrow elements may start anywhere, but must have no gaps.
inline packing packing_for_mma(const product_problem& problem) {
  const bool is_narrow = facts(problem.type).bytes < 4;
  return {{is_narrow && !problem.left(1).unit, is_narrow && !problem.right(1).unit}};
}

inline bool can_use_wgmma(const command_list& out, const product_problem& problem) {
  return out.can().is_hopper() && !out.device().wgmma_failed && problem.reduction == nullptr &&
         std::max({problem.rows, problem.cols, problem.depth}) < INT32_MAX / 2;
}

/// The quickest route whose copies fit the budget. Its time is infinite if there is none.
inline tensor_route choose_route(command_list& out, const product_problem& problem) {
  const capabilities& can = out.can();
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
  if (!out.device().mma_failed) {
    consider(packing_for_mma(problem), tiles::mma);
  }
  if (can_use_wgmma(out, problem)) {
    consider(packing_for_wgmma(problem), tiles::wgmma);
  } else if (!out.device().mma_failed) {
    const std::size_t vector = 16 / facts(problem.type).bytes;
    consider({{!problem.left(vector).aligned, !problem.right(vector).aligned}}, tiles::mma);
  }
  return best;
}

/// These kernels rely on more than the driver documents, so their build is a trial.
inline void launch_route(command_list& out, const product_problem& problem,
                         const tensor_route& route) {
  if (!out.trial([&] { route.launch(out, problem); })) {
    launch_on_gpu(out, problem);  // Throws if the fault was in the formula.
    (route.dealt.shape.has_supplier ? out.device().wgmma_failed : out.device().mma_failed) = true;
  }
}

inline bool launch_narrow_product(command_list& out, const product_problem& problem) {
  const tensor_route route = out.can().has_mma() ? choose_route(out, problem) : tensor_route();
  if (route.dealt.pieces() != 0) {
    launch_route(out, problem, route);
  }
  return route.dealt.pieces() != 0;
}

/// Splits each float in two, unless the usual kernel promises to be quicker. That kernel does the
/// product instead if packing meets a value that cannot be split.
inline bool launch_split_product(command_list& out, product_problem problem) {
  const capabilities& can = out.can();
  if (!can_use_wgmma(out, problem)) {
    return false;
  }
  const double plain = choose_tiling(problem, out.tuned().float_tiles, can).clocks;
  const tensor_route route{
      {{true, true}, 2},
      choose_tiling(problem, tiles::in_elements(tiles::split_wgmma, problem.type), can)};
  if (route.clocks(problem, can) + 3 * launch_clocks > plain ||
      !out.has_room_for(route.packed.bytes(problem))) {
    return false;
  }
  problem.turn = passable_turn(out, problem);
  launch_route(out, problem, route);
  problem.turn = problem.turn.next();
  launch_on_gpu(out, problem);
  return true;
}

}  // namespace perch::detail
