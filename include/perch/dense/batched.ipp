/// \file
/// The bodies of `batched.hpp`.
#pragma once

#include <perch/dense/batched.hpp>
#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/solution.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// What an attempt at a stack reports.
struct stack_report {
  static constexpr std::uint32_t none = UINT32_MAX;

  std::uint32_t failed_row = none;  ///< The first whose pivot cannot be used.
  bool underflows = false;          ///< Whether any system shows signs of that.
  bool overflows = false;           ///< Whether any solution is not finite.
};

/// \param stack Has a function `solve(report)`.
template <class Stack>
stack_report attempt(const Stack& stack, device_context& device) {
  const tensor report = uploaded(std::vector{stack_report::none, 0U, 0U}, device);
  stack.solve(report);
  const std::vector<std::uint32_t> words = downloaded<std::uint32_t>(report);
  return {words[0], words[1] != 0, words[2] != 0};
}

/// The systems are first solved as they are, and scaled only if the report asks for it.
inline tensor solve_stack(const statement& a, const statement& b, device_context& device,
                          bool definite) {
  const node& system = a[a.root()];
  const tiny_stack_launcher tiny(device, system.type, system.at.cols, b[b.root()].at.cols, false);
  if (tiny.suits() && !system.at.empty()) {
    const tensor sides = in_memory(b, device);
    const tiny_stack stack{tiny, in_memory(a, device), sides, definite,
                           workspace(device, system.type, sides.at.rows, sides.at.cols, false)};
    if (!attempt(stack, device).underflows) {
      return stack.x;
    }
  }
  tensor x = working_copy(b, device, false);
  const tensor factors = working_copy(a, device, false);
  if (factors.at.empty()) {
    return x;
  }
  const system_stack first(factors, x, definite);
  stack_report report = attempt(first, device);
  if (report.failed_row == stack_report::none && !report.underflows && !report.overflows) {
    return x;
  }

  const std::size_t size = factors.at.cols;
  const tensor scales =
      allocate_tensor(device, {element_type::i32, 2}, factors.at.rows / size, size + x.at.cols);
  const exponent_marks marks(x.type.element);
  for (const int level : marks.levels) {
    const tensor scaled_factors = working_copy(a, device, false);
    tensor scaled_x = working_copy(b, device, false);
    const system_stack scaled(scaled_factors, scaled_x, definite);
    scaled.scale(first, level, scales);
    report = attempt(scaled, device);
    if (report.failed_row != stack_report::none) {
      fail<numerical_error>({"matrix ", report.failed_row / size, " of the batch is ",
                             definite ? "not positive definite" : "singular",
                             ", or not finite, at pivot ", report.failed_row % size});
    }
    if (!report.overflows) {
      scaled.unscale(scales);
      require_finite_solution(scaled_x);
      return scaled_x;
    }
  }
  refuse_solution();
}

PERCH_DECL procedure_call stack_solution(statement a, statement b, std::size_t count,
                                         bool definite) {
  constexpr std::size_t largest = 1 << 15;  // The kernel counts a matrix's elements in an int.
  const window shape = value_of_statement(a).at;
  if (shape.rows >= UINT32_MAX || shape.cols > largest) {
    fail<shape_error>(
        {describe_shape(2, shape.rows, shape.cols), " is too large for a batched solve"});
  }
  const bool divides = shape.cols != 0 && shape.rows % shape.cols == 0;
  const bool is_stack = divides ? shape.rows / shape.cols == count : shape.rows == 0;
  if (!is_stack) {
    fail<shape_error>({describe_shape(2, shape.rows, shape.cols), " is not a stack of ", count,
                       " square matrices"});
  }
  return solution(
      std::move(a), std::move(b), shape.rows,
      [definite](const statement& stack, const statement& sides, device_context& device) {
        return solve_stack(stack, sides, device, definite);
      });
}

}  // namespace perch::detail::dense
