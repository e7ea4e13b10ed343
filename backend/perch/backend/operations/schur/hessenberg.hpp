/// \file
/// Launches the steps towards Hessenberg form. `kernels/schur/hessenberg.cl` has the method.
#pragma once

#include <perch/backend/operations/schur/program.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail::dense::general {

/// What the kernels of a panel work on.
struct hessenberg_panel {
  std::size_t start;  ///< Its first column.
  resident a;
  resident v;  ///< As wide as the panel.
  resident y, t, overlaps;
};

/// Reflects the panel's columns.
/// \param weighted Gets `v adjoint(t)`.
inline void launch_hessenberg_panel(const hessenberg_panel& panel, const resident& weighted) {
  const schur_kernels kernels(panel.a);
  const auto& [start, a, v, y, t, overlaps] = panel;
  const std::size_t size = a.at.rows;
  const std::size_t rows = size - start - 1;
  const bool is_short = rows * rows * facts(a.type).bytes <= 1 << 27;
  for (std::size_t pending = 0; pending < v.at.cols; ++pending) {
    const parameter_list step{size, start, pending};
    kernels.enqueue("reflect_next", {1, true, kernels.shape.lone_group}, step,
                    {{a, access::update}, {v, access::update}, y, {t, access::update}, overlaps});
    kernels.enqueue("multiply_newest", {pending + rows, is_short}, step,
                    {a, v, {y, access::update}, {overlaps, access::update}});
  }
  kernels.enqueue("weigh_vectors", {divide_up(size, leaf), true},
                  {size, v.at.cols, v, t, overlaps, {weighted, access::update}});
}

}  // namespace perch::detail::dense::general
