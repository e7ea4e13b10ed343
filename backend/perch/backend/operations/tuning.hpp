/// \file
/// The sizes by which kernels cut up their work.
#pragma once

#include <perch/backend/device/capabilities.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>

namespace perch::detail {

/// A work-group's share of a product on a GPU.
struct tile_shape {
  std::size_t rows, cols, depth;
  std::size_t part_rows, part_cols;  ///< A work-item's share or, on tensor cores, a warp's.
  std::size_t speed;                 ///< On a large product, in percent of the best shape's.
  std::size_t registers = 0;         ///< NVIDIA only: the most for a work-item.
  std::size_t stages = 0;            ///< Tensor cores only: panels in local memory at once.
  bool has_supplier = false;         ///< For wgmma: a further warp, which only starts copies.

  [[nodiscard]] constexpr bool on_tensor_cores() const { return stages != 0; }

  [[nodiscard]] constexpr std::size_t group() const {
    return rows / part_rows * (cols / part_cols) * (on_tensor_cores() ? 32 : 1) +
           (has_supplier ? 32 : 0);
  }
};

namespace tiles {

// clang-format off
inline constexpr std::array<tile_shape, 1> tiny{{{32, 32, 8, 4, 4, 100}}};
inline constexpr std::array<tile_shape, 3> narrow{{
    {128, 128,  8, 8, 8, 100},
    { 64,  64, 16, 4, 4,  65},
    { 32,  32, 16, 4, 4,  40}}};
inline constexpr std::array<tile_shape, 3> wide{{
    {128,  64,  8, 8, 4, 100},
    { 64,  64,  8, 4, 4,  80},
    { 32,  32, 16, 4, 4,  50}}};
inline constexpr std::array<tile_shape, 15> hopper_float{{
    {256, 128, 16, 16, 8, 100, 255},
    {128, 128, 16,  8, 8,  97, 128},
    {128,  64, 16,  8, 8,  96},
    { 64, 128, 16,  8, 8,  96},
    {128,  64, 16,  8, 4,  92},
    { 64,  64, 16,  8, 4,  90},
    { 64, 256, 16,  8, 8,  92, 128},
    {256,  32, 16,  8, 8,  88},
    { 32, 256, 16,  8, 8,  91},
    {128,  32, 16,  8, 4,  83},
    { 32, 128, 16,  8, 4,  83},
    { 64,  32, 16,  4, 4,  83},
    {128,  16, 32,  4, 4,  66},
    { 16, 128, 32,  4, 4,  69},
    { 32,  32, 32,  4, 4,  40}}};
inline constexpr std::array<tile_shape, 11> hopper_double{{
    {128, 128, 16, 32, 32, 100, 0, 4},
    {128,  64, 16, 32, 32,  92, 0, 3},
    { 64,  64, 16, 32, 32,  96, 0, 3},
    {128,  32, 16, 32, 16,  80, 0, 3},
    { 32, 128, 16, 16, 32,  86, 0, 3},
    { 64,  32, 16, 16, 16,  60, 0, 4},
    { 64, 128, 16, 32, 32,  91, 0, 3},
    { 64,  64, 16, 32, 16,  82, 0, 4},
    {128,  16, 16, 16, 16,  53, 0, 4},
    { 16, 128, 16, 16, 16,  51, 0, 4},
    { 32,  32, 16, 16, 16,  53, 0, 4}}};
// clang-format on

}  // namespace tiles

/// The blocks of a product on a CPU, from the registers outwards.
struct packed_shape {
  std::size_t block_rows, block_vectors;  ///< Of sums in registers.
  std::size_t depth;                      ///< Such that `block_rows` of the left factor fit L1.
  std::size_t panel_bytes;                ///< Of the right factor, which stay in L2.
  std::size_t tile;                       ///< The most rows and columns that one pass packs.
};

/// Whether the kernels can work with a shape. One that passes may still be too large to build.
inline bool is_valid(const tile_shape& shape, bool for_double, const capabilities& can) {
  const auto power_in = [](std::size_t value, std::size_t least, std::size_t most) {
    return std::has_single_bit(value) && value >= least && value <= most;
  };
  if (can.is_cpu || !power_in(shape.rows, 16, 256) || !power_in(shape.cols, 16, 256) ||
      !power_in(shape.depth, 8, 32) || shape.speed < 1 || shape.speed > 100 ||
      (shape.registers != 0 &&
       (can.nvidia_sm == 0 || shape.registers < 32 || shape.registers > 255))) {
    return false;
  }
  const bool parts_fit =
      shape.on_tensor_cores()
          ? for_double && can.nvidia_sm >= 90 && shape.stages >= 3 && shape.stages <= 6 &&
                shape.depth >= 16 && power_in(shape.part_rows, 16, shape.rows) &&
                power_in(shape.part_cols, 16, shape.cols) &&
                shape.part_rows * shape.part_cols <= 2048 &&
                shape.group() >= std::max(shape.rows, shape.cols) &&
                2 * shape.group() <= std::min(shape.rows, shape.cols) * shape.depth &&
                16 * shape.rows / shape.part_rows * (shape.cols + 8) <=
                    shape.stages * shape.depth * (shape.rows + shape.cols)
          : power_in(shape.part_rows, 4, std::min<std::size_t>(shape.rows / 4, 16)) &&
                power_in(shape.part_cols, 4, std::min<std::size_t>(shape.cols / 4, 16)) &&
                shape.group() >= 32;
  return parts_fit && shape.group() <= std::min<std::size_t>(can.group_size, 512) &&
         shape.group() * shape.registers <= 65536;
}

inline bool is_valid(const packed_shape& shape, const capabilities& can) {
  const auto in = [](std::size_t value, std::size_t least, std::size_t most) {
    return value >= least && value <= most;
  };
  return can.is_cpu && in(shape.block_rows, 2, 16) &&
         (shape.block_vectors == 2 || shape.block_vectors == 4) && in(shape.depth, 64, 1024) &&
         shape.depth % 16 == 0 && in(shape.panel_bytes, 16 << 10, 8 << 20) &&
         in(shape.tile, 128, 4096);
}

/// The defaults need 256 work-items in a group and 32 KiB of local memory, or less.
struct tuning {
  std::size_t group = 256;  ///< Work-items in a group of the streaming kernels.
  std::size_t map_unroll = 4;
  std::size_t crossing_width = 8;   ///< Of a group, where an operand runs the other way.
  std::size_t crossing_rows = 256;  ///< Of a CPU's tile, in the same case.
  std::size_t crossing_cols = 1024;
  std::size_t reduce_unroll = 4;        ///< A power of two.
  std::size_t row_width = 32;           ///< Work-items that share a row in a reduction.
  std::size_t column_width = 32;        ///< Columns that a group reduces side by side.
  std::size_t reduce_groups_each = 32;  ///< Groups that keep one compute unit busy.
  std::size_t sort_items = 8;  ///< The most keys that a work-item holds, without NVIDIA's ballots.

  std::span<const tile_shape> narrow_tiles = tiles::narrow;  ///< For elements of up to 4 bytes.
  std::span<const tile_shape> wide_tiles = tiles::wide;
  std::span<const tile_shape> float_tiles;   ///< Tried before the narrow ones, by a trial build.
  std::span<const tile_shape> double_tiles;  ///< Likewise for double.
  packed_shape packed{6, 2, 256, 192 << 10, 1024};
};

inline tuning tuning_for(const capabilities& can) {
  tuning chosen;
  chosen.group = std::min(chosen.group, std::bit_floor(can.group_size));
  chosen.column_width = std::min(chosen.column_width, chosen.group);
  if (can.group_size < 256) {
    chosen.narrow_tiles = chosen.wide_tiles = tiles::tiny;
  } else if (can.is_hopper()) {
    chosen.float_tiles = tiles::hopper_float;
    chosen.double_tiles = tiles::hopper_double;
  } else if (can.vendor == vendor::amd) {
    chosen.wide_tiles = chosen.wide_tiles.subspan(1);  // The largest spills registers on RDNA.
  } else if (can.vendor == vendor::intel) {
    chosen.sort_items = 6;  // With more, keys of 64 bits spill registers.
  }
  if (can.vector_bytes == 64) {
    chosen.packed = {12, 2, 256, 384 << 10, 1024};
  }
  return chosen;
}

}  // namespace perch::detail
