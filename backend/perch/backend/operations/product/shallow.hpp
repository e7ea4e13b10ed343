/// \file
/// Launches the product of a tiny matrix with a long one.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_shallow =
#include <perch/kernels/product/shallow.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family product_shallow{
    "product_shallow", {"product_shallow"}, {sources::product_common, sources::product_shallow}};

}  // namespace families

/// Whether the usual kernels' tiles would be nearly all padding.
inline bool is_shallow(const product_problem& problem, const capabilities& can) {
  const std::size_t tiny = can.is_cpu ? 16 : 8;
  const auto [shorter, longer] = std::minmax(problem.rows, problem.cols);
  return problem.batches == 1 && problem.parts == 1 && problem.depth <= tiny && shorter <= tiny &&
         longer >= many_lines;
}

/// On a GPU the long side must run across, where it has the work-items. On a CPU that is quicker
/// only than rows which would leave nearly all lanes idle.
inline void launch_shallow_product(command_list& out, job& work) {
  constexpr std::size_t cpu_tile_side = 4096;
  const bool cpu = out.can().is_cpu;
  if ((!cpu || work.result.cols <= 2) && work.result.rows > work.result.cols) {
    work.result.transpose();
    std::swap(work.arrays[0], work.arrays[1]);
    for (array_ref& factor : work.arrays) {
      factor.at = factor.at.transposed();
    }
  }
  const product_problem problem(work);
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const std::size_t tile_cols = cpu ? cpu_tile_side : group;
  const std::size_t tiles_across = divide_up(problem.cols, tile_cols);
  const factor_layout right = problem.right(1);
  out.add({families::product_shallow,
           work,
           lanes_for(work, out.can()),
           {{"PARTS", 1},
            {"TRIANGLE", 0},
            {"GROUP", group},
            {"DEPTH", problem.depth},
            {"LEFT_ALONG_DEPTH", true},
            {"RIGHT_ALONG_DEPTH", right.along_depth},
            {"RIGHT_UNIT", right.unit}}},
          {.groups = problem.tiles(cpu_tile_side, tile_cols),
           .group_size = group,
           .parameters = {cpu_tile_side, tile_cols, tiles_across,
                          parameter::each_of(problem.parameters()),
                          buffer_in{std::nullopt, access::read}},
           .is_short = problem.rows * problem.cols <= 1 << 16 && !work.result.is_costly()});
}

}  // namespace perch::detail
