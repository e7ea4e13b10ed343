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
inline constexpr const char* sparse_multiply_wide =
#include <perch/kernels/sparse/multiply_wide.cl>
;
inline constexpr const char* sparse_merge =
#include <perch/kernels/sparse/merge.cl>
;
inline constexpr const char* sparse_expand =
#include <perch/kernels/sparse/expand.cl>
;
inline constexpr const char* sparse_assemble =
#include <perch/kernels/sparse/assemble.cl>
;
inline constexpr const char* sparse_layout =
#include <perch/kernels/sparse/layout.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_pattern{
    "sparse_pattern",
    {"find_rows", "find_starts", "find_diagonal", "pick_indices", "cut_tiles", "count_digits",
     "place_digits"},
    {sources::sparse_routine, sources::sparse_pattern}};
inline constexpr kernel_family sparse_merge{
    "sparse_merge",
    {"mark_shared", "mark_band", "start_marked", "keep_marked", "locate_entries", "place_in_union"},
    {sources::sparse_routine, sources::sparse_merge}};
inline constexpr kernel_family sparse_expand{
    "sparse_expand",
    {"measure_rows", "copy_rows", "lay_diagonal", "start_kronecker", "fill_kronecker"},
    {sources::sparse_routine, sources::sparse_expand}};
inline constexpr kernel_family sparse_layout{
    "sparse_layout",
    {"find_block_entries", "start_block_rows", "list_block_entries"},
    {sources::sparse_routine, sources::sparse_layout}};
inline constexpr kernel_family sparse_assemble{
    "sparse_assemble",
    {"key_entries", "mark_runs", "start_rows", "place_runs"},
    {sources::sparse_routine, sources::sparse_assemble}};
inline constexpr kernel_family sparse_multiply_local{
    "sparse_multiply_local",
    {"count_terms", "classify_rows", "collect_rows"},
    {sources::sparse_routine, "#define LOCAL_TABLES 1\n", sources::sparse_multiply}};
inline constexpr kernel_family sparse_multiply_global{
    "sparse_multiply_global",
    {"count_terms", "classify_rows", "collect_rows"},
    {sources::sparse_routine, "#define LOCAL_TABLES 0\n", sources::sparse_multiply}};
inline constexpr kernel_family sparse_multiply_wide{
    "sparse_multiply_wide",
    {"list_terms", "size_wide_rows", "place_wide_rows"},
    {sources::sparse_routine, sources::sparse_multiply_wide}};
inline constexpr kernel_family sparse_triangle{"sparse_triangle",
                                               {"solve_level", "solve_levels"},
                                               {sources::sparse_routine, sources::sparse_triangle}};

}  // namespace families

}  // namespace perch::detail
