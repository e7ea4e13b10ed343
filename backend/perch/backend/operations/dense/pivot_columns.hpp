/// \file
/// Launches the search for the pivots of QR. `kernels/dense/pivot_columns.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>

#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family pivot_columns_family{
    "dense_pivot_columns",
    {"reflect_and_measure", "choose_column"},
    {common_source,
#include <perch/kernels/dense/pivot_columns.cl>
    }};
// clang-format on

struct column_search {
  resident a;             ///< Column-major, with norms of about one or less. It is spoilt.
  resident order;         ///< The column at each position.
  resident weights;       ///< A real factor for the norm of each column.
  resident tails, sizes;  ///< Real scratch, with an element for each column.

  /// Chooses the column for one position. The positions must be taken in turn.
  void choose(std::size_t step) const {
    const dense_kernels kernels(pivot_columns_family, a);
    kernels.enqueue("reflect_and_measure", {a.at.cols - step, a.at.size() <= 1 << 22},
                    {a.at.rows,
                     step,
                     {a, access::update},
                     order,
                     weights,
                     {tails, access::overwrite},
                     {sizes, access::overwrite}});
    kernels.enqueue("choose_column", {1, true}, {a.at.cols, step, {order, access::update}, sizes});
  }
};

}  // namespace perch::detail::dense
