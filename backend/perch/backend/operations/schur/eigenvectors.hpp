/// \file
/// Launches the steps from a Schur form to eigenvectors. `kernels/schur/eigenvectors.cl` has the
/// method.
#pragma once

#include <perch/backend/operations/schur/program.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail::dense::general {

/// Solves for the rows from `top` up to `end` of the eigenvectors `x` of `t`.
inline void launch_vector_rows(const resident& t, const resident& x, std::size_t top,
                               std::size_t end) {
  const schur_kernels kernels(t);
  const std::size_t group = kernels.shape.warp;
  kernels.enqueue("solve_vector_rows", {divide_up(t.at.rows - top, group), true, group},
                  {t.at.rows, top, end, t, {x, access::update}});
}

/// Makes the complex unit vectors `to` from `x`, whose row `i` gets the factor two to the power
/// `exponents(i)`, and becomes row `order(i)`.
inline void launch_vector_finish(const resident& to, const resident& t, const resident& x,
                                 const resident& order, const resident& exponents) {
  const schur_kernels kernels(t);
  const std::size_t group = kernels.shape.warp;
  kernels.enqueue("finish_vectors", {divide_up(t.at.rows, group), false, group},
                  {t.at.rows, t, x, order, exponents, {to, access::overwrite}});
}

}  // namespace perch::detail::dense::general
