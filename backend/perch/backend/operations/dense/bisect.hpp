/// \file
/// Launches bisection. `kernels/dense/bisect.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family bisect_family{
    "dense_bisect",
    {"bisect_values"},
    {common_source,
#include <perch/kernels/dense/bisect.cl>
    }};
// clang-format on

/// \param band Real, with two elements for each of `values`.
inline void launch_bisection(const resident& values, const resident& band) {
  const dense_kernels kernels(bisect_family, values);
  const std::size_t size = values.at.rows;
  constexpr double for_each_pair = 64 * 16;  // A division for each bit of each value.
  kernels.enqueue("bisect_values",
                  {.groups = divide_up(size, kernels.shape.group * kernels.shape.strip),
                   .effort = effort::of_multiplications(
                       for_each_pair * static_cast<double>(size * size), values.type)},
                  {size, band, {values, access::overwrite}});
}

}  // namespace perch::detail::dense
