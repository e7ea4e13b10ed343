/// \file
/// The programs that set up preconditioners.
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
inline constexpr const char* sparse_nodes =
#include <perch/kernels/sparse/nodes.cl>
;
inline constexpr const char* sparse_sweeps =
#include <perch/kernels/sparse/sweeps.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_aggregate{
    "sparse_aggregate",
    {"survey", "invert_diagonal", "restrict_magnitudes", "power_step", "find_strong",
     "spread_states", "decide_states", "join_roots", "join_neighbours", "weigh_smoother"},
    {sources::random, sources::sparse_routine, sources::sparse_aggregate}};
inline constexpr kernel_family sparse_nodes{
    "sparse_nodes",
    {"invert_blocks", "measure_blocks", "lay_candidates", "fit_candidates", "weigh_blocks"},
    {sources::sparse_routine, sources::sparse_nodes}};
inline constexpr kernel_family sparse_sweeps{
    "sparse_sweeps", {"check_pivots", "sweep"}, {sources::sparse_routine, sources::sparse_sweeps}};

}  // namespace families
}  // namespace perch::detail
