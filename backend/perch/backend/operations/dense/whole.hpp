/// \file
/// Launches the factorizations that one core of a CPU does in a single kernel.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr const char* eliminate_source =
#include <perch/kernels/dense/eliminate_cpu.cl>
;

inline constexpr kernel_family solve_small_family{
    "dense_solve_small",
    {"solve_small"},
    {common_source, lines_source, eliminate_source, stack_report_source,
#include <perch/kernels/dense/solve_cpu.cl>
    }};

inline constexpr kernel_family whole_family{
    "dense_whole",
    {"whole_lu", "whole_cholesky", "whole_qr", "whole_tridiagonalize", "whole_bidiagonalize"},
    {common_source, lines_source, eliminate_source,
#include <perch/kernels/dense/whole_cpu.cl>
    }};
// clang-format on

/// The most rows for which one launch is quicker than panels and products.
inline std::size_t most_factorized_whole(const capabilities& can) { return can.is_cpu ? 256 : 0; }

/// The same beside three launches for each column.
inline std::size_t most_tridiagonalized_whole(const capabilities& can) {
  return can.is_cpu ? 1024 : 0;
}

inline std::size_t most_bidiagonalized_whole(const capabilities& can) {
  return can.is_cpu ? 768 : 0;
}

inline void launch_whole_lu(const resident& a, const resident& exchanges, bool pivoting) {
  dense_kernels(whole_family, a)
      .enqueue("whole_lu", {1},
               {a.at.rows, pivoting, {a, access::update}, {exchanges, access::overwrite}});
}

inline void launch_small_solve(const resident& a, const resident& b, const resident& x,
                               const resident& report) {
  // An odd number of cache lines between rows spreads a column over the cache's sets.
  const std::size_t bytes = facts(x.type).bytes;
  const std::size_t pitch = (divide_up(a.at.cols * bytes, 64) | 1) * 64 / bytes;
  resident factors = scratch_on(*x.device, a.at.rows * pitch * bytes);
  factors.at = {0, a.at.rows, a.at.cols, pitch, 1};
  resident exchanges = scratch_on(*x.device, a.at.rows * sizeof(cl_uint));
  exchanges.at.down = 1;
  dense_kernels(solve_small_family, x)
      .enqueue("solve_small", {1},
               {a.at.rows,
                b.at.cols,
                a,
                b,
                {x, access::overwrite},
                {factors, access::overwrite},
                {exchanges, access::overwrite},
                {report, access::overwrite}});
}

inline void launch_whole_cholesky(const resident& a) {
  dense_kernels(whole_family, a).enqueue("whole_cholesky", {1}, {a.at.rows, {a, access::update}});
}

inline void launch_whole_qr(const resident& a, const resident& corners, const resident& grams,
                            std::size_t width) {
  dense_kernels(whole_family, a)
      .enqueue("whole_qr", {1},
               {a.at.rows,
                a.at.cols,
                width,
                {a, access::update},
                {corners, access::overwrite},
                {grams, access::overwrite}});
}

inline void launch_whole_tridiagonalization(const resident& a, const resident& band,
                                            const resident& scratch) {
  dense_kernels(whole_family, a)
      .enqueue("whole_tridiagonalize", {1},
               {a.at.rows,
                {a, access::update},
                {band, access::overwrite},
                {scratch, access::overwrite}});
}

inline void launch_whole_bidiagonalization(const resident& a, const resident& adjoint,
                                           const resident& band) {
  const resident scratch = scratch_on(*a.device, a.at.rows * facts(a.type).bytes);
  dense_kernels(whole_family, a)
      .enqueue("whole_bidiagonalize", {1},
               {a.at.rows,
                {a, access::update},
                {adjoint, access::update},
                {band, access::overwrite},
                {scratch, access::overwrite}});
}

}  // namespace perch::detail::dense
