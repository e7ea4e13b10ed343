/// \file
/// The program that sets up a level of algebraic multigrid.
#pragma once

#include <perch/backend/operations/kernel_family.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/sparse/routines.hpp>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sparse_aggregate =
#include <perch/kernels/sparse/aggregate.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_aggregate{
    "sparse_aggregate",
    {"invert_diagonal", "power_step", "find_strong", "spread_states", "decide_states", "join_roots",
     "join_neighbours", "weigh_smoother"},
    {sources::random, sources::sparse_routine, sources::sparse_aggregate}};

}  // namespace families
}  // namespace perch::detail
