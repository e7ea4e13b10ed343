/// \file
/// Many small systems at once.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch {
namespace detail::dense {

/// Overwrites both row-major stacks, `b` with the solutions.
inline void solve_stack(const tensor& a, const tensor& b, bool definite) {
  if (a.at.empty()) {
    return;
  }
  const tensor failure = uploaded(std::vector<std::uint32_t>{UINT32_MAX}, a.device());
  launch_stack_solve(placed(a), placed(b), definite, placed(failure));
  const std::uint32_t failed_row = downloaded<std::uint32_t>(failure).front();
  if (failed_row != UINT32_MAX) {
    fail<numerical_error>({"matrix ", failed_row / a.at.cols, " of the batch is ",
                           definite ? "not positive definite" : "singular",
                           ", or not finite, at pivot ", failed_row % a.at.cols});
  }
}

template <solver_matrix A, array_operand B>
auto stack_solution(const A& a, const B& b, std::size_t count, bool definite) {
  constexpr std::size_t largest = 1 << 15;  // The kernel counts a matrix's elements in an int.
  const window shape = shape_of(a);
  if (shape.rows >= UINT32_MAX || shape.cols > largest) {
    fail<shape_error>(
        {describe_shape(2, shape.rows, shape.cols), " is too large for a batched solve"});
  }
  if (shape.cols == 0 ? shape.rows != 0
                      : shape.rows % shape.cols != 0 || shape.rows / shape.cols != count) {
    fail<shape_error>({describe_shape(2, shape.rows, shape.cols), " is not a stack of ", count,
                       " square matrices"});
  }
  return solution(shape, b, shape.rows, home_with(a),
                  [kept = shared_operand(a), definite](const auto& sides, device_context& device) {
                    tensor x = working_copy(sides, device, false);
                    solve_stack(working_copy(kept, device, false), x, definite);
                    return x;
                  });
}

}  // namespace detail::dense

inline namespace linalg {

/// The lazy solutions of `count` systems, by LU with partial pivoting. As for `batched_prod`, the
/// operands and the result are stacks, one below the other.
/// \throws numerical_error from the statement, which names the first singular matrix and its pivot.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto batched_solve(const A& a, const B& b, std::size_t count) {
  return detail::dense::stack_solution(a, b, count, false);
}

/// The same for positive definite matrices, of which only the lower triangles count.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto batched_cholesky_solve(const A& a, const B& b, std::size_t count) {
  return detail::dense::stack_solution(a, b, count, true);
}

}  // namespace linalg
}  // namespace perch
