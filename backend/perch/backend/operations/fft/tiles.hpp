/// \file
/// How many lines a work-group transforms at once, and by which radices.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/fft/lengths.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace perch::detail {

/// What a device allows a pass over points of one type.
struct fourier_limits {
  std::size_t point_bytes = 0;
  std::size_t largest_prime = 0;   ///< A length with a larger factor goes by Bluestein's method.
  std::size_t longest = 0;         ///< Of a line that lies along memory,
  std::size_t longest_across = 0;  ///< and of one that needs neighbours to fill its cache lines.
  std::size_t tile_bytes = 0;
  std::size_t group = 1;
  std::size_t wide_lines = 1;  ///< The points in a CPU's register.
};

struct cpu_tile {
  static constexpr std::size_t most_length = 16384;
  static constexpr std::size_t most_lines = 64;

  std::size_t wide_lines;
  std::size_t lines;
};

/// \param beyond_reported Whether to count on more local memory than a Hopper card admits to.
inline fourier_limits fourier_limits_for(const capabilities& can, element_type type,
                                         bool beyond_reported) {
  const std::size_t point = facts(type).bytes;
  if (can.is_cpu) {
    return {.point_bytes = point,
            .largest_prime = 127,
            .longest = cpu_tile::most_length,
            .longest_across = 4096,
            .tile_bytes = 512 << 10,
            .wide_lines = can.vector_bytes / point};
  }
  // NVIDIA's compiler may take a few bytes for itself.
  const std::size_t reported = can.local_bytes - (can.nvidia_sm != 0 ? 64 : 0);
  const std::size_t local = beyond_reported ? 160 << 10 : std::min<std::size_t>(reported, 64 << 10);
  return {.point_bytes = point,
          .largest_prime = largest_gpu_prime,
          .longest = local / point,
          .longest_across = std::min<std::size_t>(1024, local / point / 2),
          .tile_bytes = local,
          .group = std::min<std::size_t>(can.group_size, beyond_reported ? 512 : 256)};
}

/// Short lines go many to a tile, which shares their twiddles. So do lines that lie across memory.
inline cpu_tile cpu_tile_for(std::size_t length, std::size_t neighbours, bool across,
                             const fourier_limits& limits) {
  const std::size_t wide = limits.wide_lines;
  if (neighbours < wide) {
    return {1, 1};
  }
  const std::size_t bytes = across ? limits.tile_bytes : 16 << 10;
  const std::size_t lines =
      std::min({bytes / limits.point_bytes / length, cpu_tile::most_lines, neighbours});
  return {wide, std::max(lines / wide * wide, wide)};
}

struct gpu_lines {
  std::size_t length;
  bool load_across, store_across, filter_across;
  bool filters, untangles;
};

struct gpu_tile {
  std::size_t length = 0;
  std::array<std::size_t, 6> radices{};  ///< Descending, with ones for the stages not needed.
  std::size_t lines = 0;
  std::size_t padding = 0;
  std::size_t pitch = 0;
  std::size_t group = 1;
  bool staged_load = false;
  bool staged_store = false;
};

/// Larger radices take many registers.
inline constexpr std::size_t usual_radix = 16;

/// The size of group that leaves the fewest work-items idle, among those that give each of them
/// the points of one or two butterflies.
inline std::size_t group_for(const gpu_tile& tile, std::size_t most) {
  constexpr std::size_t warp = 32;
  const std::size_t points = tile.lines * tile.length;
  const bool is_large = tile.radices[0] > usual_radix;
  const std::size_t fewest_each = is_large ? 16 : 10;
  const std::size_t most_each = is_large ? 40 : 20;
  // With large radices, two groups of more than this no longer share a compute unit's registers.
  const std::size_t largest =
      std::min({round_up(points / fewest_each + 1, warp), most, is_large ? 11 * warp : most});
  std::size_t best = largest;
  std::size_t least_time = SIZE_MAX;
  for (std::size_t group = largest; group >= warp && group * most_each >= points; group -= warp) {
    std::size_t time = 0;
    for (const std::size_t radix : tile.radices) {
      time += radix > 1 ? round_up(points / radix, group) * radix : 0;
    }
    if (time < least_time) {
      least_time = time;
      best = group;
    }
  }
  return best;
}

/// Large radices pay only if they save one of many stages.
inline factor_list radices_for(std::size_t length) {
  const factor_list usual = balanced_factors(length, usual_radix);
  const factor_list large = balanced_factors(length, 2 * usual_radix);
  return usual.count > 3 && large.count < usual.count ? large : usual;
}

/// Short lines go many to a tile. Those that lie across memory fill cache lines, or half ones if
/// the tile would otherwise be alone on its compute unit.
inline std::size_t lines_for(const gpu_lines& wanted, std::size_t most, std::size_t point_bytes) {
  constexpr std::size_t usual_points = 2048;
  const std::size_t lines = std::max<std::size_t>(usual_points / wanted.length, 1);
  if (!wanted.load_across && !wanted.store_across && !wanted.filter_across) {
    return std::min(lines, most);
  }
  const std::size_t run_bytes = wanted.length <= 512 ? 128 : 64;
  return std::bit_floor(std::min(std::max(lines, run_bytes / point_bytes), most));
}

inline gpu_tile gpu_tile_for(const gpu_lines& wanted, const fourier_limits& limits) {
  const std::size_t length = wanted.length;
  const std::size_t room = limits.tile_bytes / limits.point_bytes;
  const factor_list factors = radices_for(length);
  gpu_tile tile{length, {1, 1, 1, 1, 1, 1}};
  for (std::size_t stage = 0; stage < factors.count; ++stage) {
    tile.radices[stage] = factors.values[factors.count - 1 - stage];
  }

  const std::size_t block = length / tile.radices[0];
  tile.padding = block % 2 == 0 ? 1 : 0;
  tile.pitch = tile.radices[0] * (block + tile.padding) | 1;
  if (tile.pitch > room) {
    tile.padding = 0;
    tile.pitch = length;
  }
  tile.lines = lines_for(wanted, room / tile.pitch, limits.point_bytes);
  tile.group = group_for(tile, limits.group);

  const auto is_scattered = [&](std::size_t radix) {
    return length / radix * limits.point_bytes < 64;
  };
  tile.staged_load = !wanted.load_across && is_scattered(tile.radices[0]);
  tile.staged_store =
      wanted.untangles || length == 1 ||
      (!wanted.store_across && is_scattered(wanted.filters ? tile.radices[0] : factors.values[0]));
  return tile;
}

}  // namespace perch::detail
