/// \file
/// The eigenvectors of a matrix, from its Schur form.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/evaluation/schur_launches.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense::general {

/// The eigenvectors of a Schur form, in an upper triangle. All are substituted together, a block of
/// rows at a time, which leaves most of the work to products.
/// \param continues_pair Tells whether a row is the second of a block on the diagonal.
template <class Predicate>
tensor triangular_eigenvectors(const tensor& t, const Predicate& continues_pair) {
  const std::size_t size = t.at.rows;
  tensor x = workspace_like(t, size, size, false);
  set_zero(x);
  for (std::size_t end = size; end > 0;) {
    std::size_t top = end - std::min(end, vector_block);
    top -= continues_pair(top) ? 1U : 0U;
    solve_vector_rows(t, x, top, end);
    subtract_product(block_of(x, {0, top}, {top}), block_of(t, {0, top}, {top, end}),
                     block_of(x, {top, end}, {top}));
    end = top;
  }
  return x;
}

}  // namespace perch::detail::dense::general
