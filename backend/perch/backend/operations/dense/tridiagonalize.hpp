/// \file
/// Launches the steps towards tridiagonal or bidiagonal form. `kernels/dense/tridiagonalize.cl` has
/// the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family tridiagonalize_family{
    "dense_tridiagonalize",
    {"reflect_column", "project_columns", "defer_update", "arrange_vectors"},
    {common_source,
#include <perch/kernels/dense/tridiagonalize.cl>
    }};
// clang-format on

/// A square matrix as one side of the reflections sees it: `b - p * adjoint(q)`.
struct reflection_side {
  resident b, p, q;
  resident adjoint;  ///< Of `b`. A Hermitian matrix is its own.
};

struct reflection_step {
  std::size_t column;
  std::size_t head;     ///< The row to which the column is reflected.
  std::size_t pending;  ///< Columns of `p` and `q`.
};

inline void launch_reflection(const reflection_side& side, const reflection_step& step,
                              const resident& band, const resident& weight) {
  dense_kernels(tridiagonalize_family, side.b)
      .enqueue("reflect_column", {.groups = 1, .is_short = true, .lone = true},
               {side.b.at.rows,
                step.column,
                step.head,
                step.pending,
                side.b.held == side.adjoint.held,
                {side.b, access::update},
                {side.p, access::update},
                {side.q, access::update},
                {band, access::update},
                {weight, access::overwrite}});
}

/// Adds the step's reflector to `p` and `q`.
/// \param products Scratch, with an element for each column of `b` and `p`.
inline void launch_deferral(const reflection_side& side, const reflection_step& step,
                            const resident& weight, const resident& products) {
  const dense_kernels kernels(tridiagonalize_family, side.b);
  const std::size_t size = side.b.at.rows;
  const std::size_t rows = size - step.head;
  kernels.enqueue(
      "project_columns",
      {step.pending + size - step.column - 1, rows * rows * facts(side.b.type).bytes <= 1 << 27},
      {size, step.column, step.head, step.pending, side.b, side.p, {products, access::overwrite}});
  kernels.enqueue("defer_update", {divide_up(rows, kernels.shape.defer_rows), true},
                  {size,
                   step.column,
                   step.head,
                   step.pending,
                   side.b,
                   {side.p, access::update},
                   {side.q, access::update},
                   products,
                   weight,
                   {side.adjoint, access::update}});
}

/// `to(i, j) = phases(i) * from(i, order(j))`, for a real `from` and a square `to`.
inline void launch_arrangement(const resident& to, const resident& from, const resident& order,
                               const resident& phases) {
  dense_kernels(tridiagonalize_family, to)
      .enqueue("arrange_vectors", {to.at.cols},
               {to.at.rows, {to, access::update}, from, order, phases});
}

}  // namespace perch::detail::dense
