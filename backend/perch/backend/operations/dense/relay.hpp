/// \file
/// Launches a large substitution for a few right sides. `kernels/dense/relay.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/factor.hpp>
#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family relay_family{
    "dense_relay",
    {"substitute_in_relay"},
    {common_source, sources::messages, substitution_source,
#include <perch/kernels/dense/relay.cl>
    }};
// clang-format on

/// Each side reads the whole triangle, so products are quicker for many.
inline bool suits_relay(const capabilities& can, const window& sides) {
  return can.groups_may_wait && group_on(can) >= leaf && sides.cols <= 4;
}

/// The elements, all zeros at first, through which the unknowns pass.
inline std::size_t relay_elements(const window& sides) {
  return 4 + 2 * round_up(sides.rows, leaf) * sides.cols;
}

inline void launch_relay(const resident& t, const triangle_form& form, const resident& b,
                         const resident& zeros) {
  dense_kernels kernels(relay_family, b);
  kernels.shape.group = leaf;
  kernels.enqueue("substitute_in_relay", {divide_up(b.at.rows, leaf) * b.at.cols},
                  {parameter::each_of(substitution_parameters(form, b.at)),
                   t,
                   {b, access::update},
                   {zeros, access::update}});
}

}  // namespace perch::detail::dense
