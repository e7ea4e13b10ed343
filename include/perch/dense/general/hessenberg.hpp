/// \file
/// Takes a square matrix to Hessenberg form, by blocks of reflections.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/reflectors.hpp>
#include <perch/evaluation/schur_launches.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense::general {

/// Overwrites a row-major matrix with its Hessenberg form. One product with a vector for each
/// column is a fifth of the arithmetic, and products of matrices are the rest.
/// \param vectors Column-major and as large as the matrix. It gets those of the reflectors.
inline void reduce_to_hessenberg(const tensor& a, const tensor& vectors) {
  const std::size_t size = a.at.rows;
  const tensor products = workspace_like(a, size, leaf, true);
  const tensor all_weighted = workspace_like(a, size, leaf, true);
  const tensor all_projections = workspace_like(a, leaf, size, false);
  const panel_reflector panels(a, workspace_like(a, leaf, leaf, true),
                               workspace_like(a, leaf, 1, true));
  for (std::size_t start = 0; start + 2 < size; start += leaf) {
    const std::size_t end = std::min(start + leaf, size - 2);
    const span panel{0, end - start};
    const tensor v = block_of(vectors, all, {start, end});
    const tensor y = block_of(products, all, panel);
    const tensor weighted = block_of(all_weighted, all, panel);
    panels.reflect(start, v, y, weighted);

    // The panel's reflectors multiply to `I - v adjoint(weighted)`. First come the rows that they
    // leave alone, and then the others from both sides. Row `start` of `v` is zero, and including
    // it keeps the blocks aligned.
    const span above{0, start + 1};
    const span below{start + 1};
    const tensor top = block_of(a, above, {start});
    assign_product(block_of(y, above), top, block_of(v, {start}));
    subtract_product(top, block_of(y, above), adjoint_of(block_of(weighted, {start})));

    const tensor rest = block_of(a, {start}, {end});
    const tensor projections = block_of(all_projections, panel, {end});
    subtract_product(block_of(a, below, {end}), block_of(y, below),
                     adjoint_of(block_of(weighted, {end})));
    assign_product(projections, adjoint_of(block_of(v, {start})), rest);
    subtract_product(rest, block_of(weighted, {start}), projections);
  }
}

/// Multiplies the reflectors of that reduction out, in the column-major `q`.
inline void form_hessenberg_basis(const tensor& q, const tensor& vectors) {
  set_identity(q);
  if (q.at.rows > 2) {
    const reflectors product(block_of(vectors, all, {0, q.at.rows - 2}));
    product.compute_grams();
    product.apply(q, true);
  }
}

}  // namespace perch::detail::dense::general
