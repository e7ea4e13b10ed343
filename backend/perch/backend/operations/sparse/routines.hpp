/// \file
/// The programs that build and solve with sparse matrices. They have no formulas.
#pragma once

#include <perch/backend/operations/kernel_family.hpp>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sparse_routine =
#include <perch/kernels/sparse/routine.cl>
;
inline constexpr const char* sparse_pattern =
#include <perch/kernels/sparse/pattern.cl>
;
inline constexpr const char* sparse_multiply =
#include <perch/kernels/sparse/multiply.cl>
;
inline constexpr const char* sparse_triangle =
#include <perch/kernels/sparse/triangle.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_pattern{
    "sparse_pattern",
    {"find_rows", "find_starts", "find_diagonal", "count_digits", "place_digits"},
    {sources::sparse_routine, sources::sparse_pattern}};
inline constexpr kernel_family sparse_multiply{"sparse_multiply",
                                               {"bound_rows", "count_rows", "fill_rows"},
                                               {sources::sparse_routine, sources::sparse_multiply}};
inline constexpr kernel_family sparse_triangle{"sparse_triangle",
                                               {"solve_level", "solve_levels"},
                                               {sources::sparse_routine, sources::sparse_triangle}};

}  // namespace families

}  // namespace perch::detail
