/// \file
/// Launches the solves of many small systems. `kernels/dense/batched.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <string_view>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family batched_family{
    "dense_batched",
    {"solve_stack", "scale_stack", "unscale_stack"},
    {common_source, stack_report_source,
#include <perch/kernels/dense/batched.cl>
    }};

inline constexpr kernel_family tiny_stack_family{
    "dense_tiny_stack",
    {"solve_tiny_stack"},
    {common_source, stack_report_source,
#include <perch/kernels/dense/batched_gpu.cl>
    }};
// clang-format on

/// A stack has a program for its own size. A single system, which is `alone`, would not repay one.
struct tiny_geometry : geometry {
  tiny_geometry(const capabilities& can, element_type type, std::size_t size, std::size_t sides,
                bool is_alone)
      : geometry(can, type),
        alone(is_alone),
        order(alone ? std::bit_ceil(std::max({size + sides, size + 2, std::size_t{6}}) - 2) : size),
        row_length(alone ? order + 2 : round_up(size + sides, 2)) {
    group = 2 * most_order;
    if (alone || group > group_on(can) || local_bytes(type) > usable_local_bytes(can)) {
      group = most_order;
    }
  }

  static constexpr std::size_t most_order = 64;

  bool alone;
  std::size_t order;       ///< The work-items for a system, and the most rows that it may have.
  std::size_t row_length;  ///< Of a system with its right sides.

  [[nodiscard]] std::size_t local_bytes(element_type type) const {
    return group * (row_length * facts(type).bytes + 2 * sizeof(cl_ulong));
  }

  template <std::invocable<const recipe&> Use>
  [[nodiscard]] auto with_recipe(const kernel_family& family, element_type type,
                                 const Use& use) const {
    return geometry::with_recipe(family, type, use, setting("ALONE", alone),
                                 setting("ORDER", order), setting("ROW_LENGTH", row_length));
  }
};

/// Solves stacks of one shape in a GPU's registers.
class tiny_stack_launcher {
 public:
  /// \param alone As in the kernel.
  tiny_stack_launcher(device_context& device, element_type type, std::size_t size,
                      std::size_t sides, bool alone)
      : kernels_(tiny_stack_family, device, type, {device.link.can, type, size, sides, alone}) {
    const capabilities& can = device.link.can;
    const tiny_geometry& shape = kernels_.shape;
    suits_ = !can.is_cpu && size != 0 && sides != 0 && shape.order <= tiny_geometry::most_order &&
             shape.row_length <= tiny_geometry::most_order + 2 &&
             shape.local_bytes(type) <= usable_local_bytes(can) && kernels_.fit();
  }

  [[nodiscard]] bool suits() const { return suits_; }

  /// Leaves `a` and `b` as they are.
  void solve(const resident& a, const resident& b, bool definite, const resident& x,
             const resident& report) const {
    const tiny_geometry& shape = kernels_.shape;
    const std::size_t count = a.at.rows / a.at.cols;
    kernels_.enqueue("solve_tiny_stack",
                     {.groups = divide_up(count, shape.group / shape.order),
                      .effort = effort::of_multiplications(
                          static_cast<double>(8 * a.at.size() * shape.row_length), x.type)},
                     {count,
                      a.at.cols,
                      b.at.cols,
                      definite,
                      a,
                      b,
                      {x, access::overwrite},
                      {report, shape.alone ? access::overwrite : access::update}});
  }

 private:
  family_kernels<tiny_geometry> kernels_;
  bool suits_ = false;
};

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
