/// \file
/// How the products inside a factorization are launched.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/cpu.hpp>
#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/operation.hpp>
#include <perch/backend/operations/product/problem.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

/// The depth of a factorization's updates on a CPU.
inline constexpr std::size_t cpu_depth = 128;

/// A `product_method`. With many cores, a CPU's usual tiles would pack more than the matrix holds,
/// so these are as shallow as the updates, and small enough to pack a fraction of it. A GPU splits
/// tiles only as far as their partial sums are a fraction of the factors.
inline void launch_lean_product(command_list& out, const product_problem& problem) {
  if (!out.can().is_cpu) {
    const std::size_t factor_bytes =
        (problem.rows + problem.cols) * problem.depth * problem.element_bytes;
    product_problem lean = problem;
    lean.most_split_bytes = std::max(factor_bytes / 8, problem.element_bytes << 17);
    lean.least_split_clocks = 0;  // The host is ahead while the panels run.
    launch_on_gpu(out, lean);
    return;
  }
  packed_shape shape = out.tuned().packed;
  shape.panel_bytes = divide_up(shape.panel_bytes * cpu_depth, shape.depth);
  shape.depth = cpu_depth;
  const std::size_t elements = problem.rows * std::max(problem.cols, problem.depth);
  const std::size_t side =
      std::max<std::size_t>(elements / (16 * out.can().compute_units * cpu_depth), 256);
  shape.tile = std::min(shape.tile, problem.work.wanted == triangle::both ? side : 4 * side);
  launch_packed(out, problem, shape);
}

inline constexpr const operation& lean_product = operations::product<launch_lean_product>;

}  // namespace perch::detail::dense
