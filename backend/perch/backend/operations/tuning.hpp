/// \file
/// The sizes by which kernels cut up their work.
#pragma once

#include <perch/backend/capabilities.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace perch::detail {

/// A work-group's share of a product, and each work-item's share of that.
struct tiled_shape {
  std::size_t rows, cols, depth;
  std::size_t item_rows, item_cols;
  std::size_t registers = 0;  ///< NVIDIA only: the most for a work-item.

  [[nodiscard]] constexpr std::size_t group() const {
    return rows / item_rows * (cols / item_cols);
  }
};

/// A work-group's share of a product on tensor cores, and each warp's share of that.
struct tensor_shape {
  std::size_t rows, cols, depth;
  std::size_t warp_rows, warp_cols;
  std::size_t stages;     ///< Tiles in local memory: one in use, and the others on their way.
  std::size_t mma_depth;  ///< Of one instruction: 4 or 8.

  [[nodiscard]] constexpr std::size_t group() const {
    return rows / warp_rows * (cols / warp_cols) * 32;
  }
};

/// The blocks of a product on a CPU, from the registers outwards.
struct packed_shape {
  std::size_t block_rows, block_vectors;  ///< Of sums in registers.
  std::size_t depth;                      ///< Such that `block_rows` of the left factor fit L1.
  std::size_t panel_bytes;                ///< Of the right factor, which stay in L2.
  std::size_t tile;                       ///< The most rows and columns that one pass packs.
};

/// The defaults need 256 work-items in a group and 32 KiB of local memory, or less.
struct tuning {
  std::size_t group = 256;  ///< Work-items in a group of the streaming kernels.
  std::size_t map_unroll = 4;
  std::size_t crossing_width = 8;   ///< Of a group, where an operand runs the other way.
  std::size_t crossing_rows = 256;  ///< Of a CPU's tile, in the same case.
  std::size_t crossing_cols = 1024;
  std::size_t reduce_unroll = 4;
  std::size_t row_width = 32;           ///< Work-items that share a row in a reduction.
  std::size_t column_width = 64;        ///< Columns that a group reduces side by side.
  std::size_t reduce_groups_each = 32;  ///< Groups that keep one compute unit busy.

  tiled_shape narrow{128, 128, 8, 8, 8};  ///< For elements of up to 4 bytes.
  tiled_shape wide{128, 64, 8, 8, 4};
  tiled_shape small{64, 64, 16, 4, 4};  ///< When larger tiles would leave compute units idle.
  tensor_shape tensor{128, 128, 16, 32, 32, 4, 4};
  tensor_shape small_tensor{64, 64, 16, 32, 32, 3, 4};
  packed_shape packed{6, 2, 256, 192 << 10, 1024};
};

inline tuning tuning_for(const capabilities& can) {
  tuning chosen;
  chosen.group = std::min(chosen.group, std::bit_floor(can.group_size));
  if (can.group_size < 256) {
    chosen.narrow = chosen.wide = chosen.small = {32, 32, 8, 4, 4};
  } else if (can.nvidia_sm != 0) {
    chosen.narrow = {128, 128, 16, 8, 8, 128};
  }
  if (can.vector_bytes == 64) {
    chosen.packed = {12, 2, 256, 384 << 10, 1024};
  }
  return chosen;
}

}  // namespace perch::detail
