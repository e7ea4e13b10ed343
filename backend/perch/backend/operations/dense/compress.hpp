/// \file
/// Launches the shortening of a tall least-squares problem. `kernels/dense/compress.cl` has the
/// method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family compress_family{
    "dense_compress",
    {"compress_rows"},
    {common_source,
#include <perch/kernels/dense/compress.cl>
    }};
// clang-format on

/// \param width The columns of the matrix and its right sides.
inline dense_kernels compress_kernels(device_context& device, element_type type,
                                      std::size_t width) {
  geometry shape(device.link.can, type);
  shape.group = std::max(std::bit_ceil(width), shape.warp);
  return {compress_family, device, type, shape};
}

/// How many triangles a problem is to be taken to, or 0 if it is better solved as it is.
inline std::size_t triangles_for(device_context& device, element_type type, const window& a,
                                 std::size_t sides) {
  const capabilities& can = device.link.can;
  const std::size_t width = a.cols + sides;
  // The panels of a shorter matrix stay in local memory.
  const bool is_tall = a.rows > 128 * can.compute_units && a.rows >= 16 * a.cols;
  if (can.is_cpu || a.empty() || sides == 0 || !is_tall || width > 256 ||
      !compress_kernels(device, type, width).fit()) {
    return 0;
  }
  const std::size_t at_once =
      can.compute_units * std::min<std::size_t>(512 / std::bit_ceil(width), 8);
  const std::size_t least =
      can.has_watchdog ? a.size() >> 19 : 0;  // A launch cannot be cut within a group.
  return std::min(std::max(at_once, least), a.rows / std::max<std::size_t>(4 * a.cols, 64));
}

/// \param r Gets the triangles, one below the other, each with its right sides beside it.
inline void launch_compression(const resident& r, const resident& a, const resident& b) {
  const std::size_t triangles = r.at.rows / a.at.cols;
  const dense_kernels kernels = compress_kernels(*r.device, r.type, r.at.cols);
  const auto multiplications = static_cast<double>(a.at.size() * kernels.shape.group);
  kernels.enqueue(
      "compress_rows",
      {.groups = triangles, .effort = effort::of_multiplications(8 * multiplications, r.type)},
      {a.at.rows,
       a.at.cols,
       b.at.cols,
       round_up(divide_up(a.at.rows, triangles), 32),
       a,
       b,
       {r, access::overwrite}});
}

}  // namespace perch::detail::dense
