/// \file
/// Launches the solves of many small systems. `kernels/dense/batched.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>
#include <string_view>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family batched_family{
    "dense_batched",
    {"solve_stack", "scale_stack", "unscale_stack"},
    {common_source,
#include <perch/kernels/dense/batched.cl>
    }};
// clang-format on

/// A stack of systems, both parts of it row-major.
struct resident_stack {
  resident a, b;
  bool definite;

  /// Overwrites `a` with factors and `b` with solutions.
  /// \param report As in the kernel.
  void solve(const resident& report) const {
    // Each column is a pass over its system, in global memory.
    const std::size_t bytes = (a.at.size() + b.at.size()) * facts(a.type).bytes;
    enqueue("solve_stack",
            {.groups = count(), .effort = effort::of_byte * static_cast<double>(bytes * a.at.cols)},
            {{report, access::update}});
  }

  /// Scales each system by powers of two, in the light of a `first` attempt at it.
  /// \param level The exponent for the right sides.
  /// \param scales Gets a row for each system, with the exponents of the columns of `a` and `b`.
  void scale(const resident_stack& first, int level, const resident& scales) const {
    for_each_system("scale_stack",
                    {static_cast<std::size_t>(level), first.a, first.b, {scales, access::update}});
  }

  void unscale(const resident& scales) const { for_each_system("unscale_stack", {scales}); }

 private:
  [[nodiscard]] std::size_t count() const { return a.at.rows / a.at.cols; }

  [[nodiscard]] dense_kernels kernels() const {
    dense_kernels made(batched_family, a);
    if (a.at.cols <= made.shape.warp) {
      made.shape.group = made.shape.warp;
    }
    return made;
  }

  void enqueue(std::string_view name, const dense_kernels::grid& work, parameter_list own) const {
    kernels().enqueue(
        name, work,
        {count(), a.at.cols, b.at.cols, definite, {a, access::update}, {b, access::update}}, own);
  }

  void for_each_system(std::string_view name, parameter_list own) const {
    enqueue(name, {divide_up(count(), kernels().shape.group)}, own);
  }
};

}  // namespace perch::detail::dense
