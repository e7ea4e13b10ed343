/// \file
/// Launches the product of a tiny matrix with a long one.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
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
inline bool is_shallow(const product_problem& problem) {
  constexpr std::size_t tiny = 16;
  const auto [shorter, longer] = std::minmax(problem.rows, problem.cols);
  return problem.batches == 1 && problem.parts == 1 && problem.depth <= tiny && shorter <= tiny &&
         longer >= many_lines;
}

/// The rows of the left factor that a GPU's group keeps in local memory, if any.
/// \param ranks The rows that it works on at a time.
inline std::size_t staged_rows(const product_problem& problem, std::size_t ranks,
                               const capabilities& can) {
  const std::size_t room = std::min<std::size_t>(can.local_bytes, 20 << 10);
  const std::size_t row_bytes = round_up(problem.depth * problem.element_bytes, 16);
  const std::size_t rounds = std::min<std::size_t>(std::bit_floor(room / (row_bytes * ranks)), 32);
  return problem.left(1).along_depth ? ranks * rounds : 0;
}

/// The kernel's lanes or work-items lie along the result's rows, so that its stores are adjacent.
/// Only rows of one or two elements are quicker if the result is turned.
inline void launch_shallow_product(command_list& out, job& work) {
  const bool cpu = out.can().is_cpu;
  if (work.result.cols <= 2 && work.result.rows > work.result.cols) {
    work.result.transpose();
    std::swap(work.arrays[0], work.arrays[1]);
    for (array_ref& factor : work.arrays) {
      factor.at = factor.at.transposed();
    }
  }
  const product_problem problem(work);
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const bool is_tall = problem.rows > problem.cols;
  const std::size_t span = cpu ? 1 : 2;
  const std::size_t across = is_tall ? std::min(divide_up(problem.cols, span), group) : group;
  const std::size_t staged = !cpu && is_tall ? staged_rows(problem, group / across, out.can()) : 0;
  const std::size_t unstaged = cpu || !is_tall ? 4096 : group / across * 16;
  const std::size_t tile_rows = staged != 0 ? staged : unstaged;
  const std::size_t tile_cols =
      cpu ? 4096 : std::max<std::size_t>(8 / problem.depth, 1) * span * group;
  const factor_layout left = problem.left(1);
  const std::size_t tiles_across = divide_up(problem.cols, tile_cols);
  const factor_layout right = problem.right(1);
  const std::size_t lanes = lanes_for(work, out.can());
  out.add(
      {families::product_shallow,
       work,
       lanes,
       {{"PARTS", 1},
        {"TRIANGLE", 0},
        {"GROUP", group},
        {"DEPTH", problem.depth},
        {"ACROSS", across},
        {"SPAN", span},
        {"LAST_LANES", last_lanes(problem.rows, problem.cols, lanes)},
        {"STAGED_ROWS", staged},
        {"LEFT_ALONG_DEPTH", left.along_depth},
        {"LEFT_UNIT", left.unit},
        {"RIGHT_ALONG_DEPTH", right.along_depth},
        {"RIGHT_UNIT", right.unit}}},
      {.groups = problem.tiles(tile_rows, tile_cols),
       .group_size = group,
       .parameters = {tile_rows, tile_cols, tiles_across, parameter::each_of(problem.parameters()),
                      buffer_in{std::nullopt, access::read}},
       .is_short = problem.rows * problem.cols <= 1 << 16 && !work.result.is_costly()});
}

}  // namespace perch::detail
