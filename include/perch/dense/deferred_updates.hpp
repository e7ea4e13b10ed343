/// \file
/// The steps from which `tridiagonalize` and `bidiagonalize` are made.
#pragma once

#include <perch/dense/blocks.hpp>

#include <cstddef>

namespace perch::detail::dense {

/// The updates that the reflections have put off: the true matrix is the stored one less
/// `p adjoint(q)`. Each column of the matrix adds two columns to those.
struct deferred_updates {
  static constexpr std::size_t most_pending = 64;

  explicit deferred_updates(const tensor& a)
      : band(zeros_like(a, 2 * a.at.rows)),
        p(workspace_like(a, a.at.rows, most_pending, true)),
        q(workspace_like(a, a.at.rows, most_pending, true)),
        weight(workspace_like(a, 1, 1, true)),
        products(workspace_like(a, a.at.rows + most_pending, 1, true)) {}

  tensor band;  ///< Each element of the diagonal, followed by its neighbour off it.
  tensor p, q;
  tensor weight, products;  ///< Of the latest reflector.
  std::size_t pending = 0;

  /// For reflections of the columns of `a`.
  [[nodiscard]] reflection_side left_side(const tensor& a, const tensor& adjoint) const {
    return reflection_side_of(a, p, q, adjoint, band, weight, products);
  }

  /// For reflections of its rows, which are the columns of its adjoint.
  [[nodiscard]] reflection_side right_side(const tensor& a, const tensor& adjoint) const {
    return reflection_side_of(adjoint, q, p, a, band, weight, products);
  }

  void reflect(reflection_side& side, std::size_t column, std::size_t head) const {
    side.reflect({column, head, pending});
  }

  void defer(reflection_side& side, std::size_t column, std::size_t head) {
    side.defer({column, head, pending++});
  }

  [[nodiscard]] bool is_full() const { return pending == most_pending; }

  /// Makes the updates in the matrix, or in its adjoint, from row `top` and column `left` on.
  void catch_up(const tensor& stored, bool adjoint, std::size_t top, std::size_t left) const {
    const tensor& of_rows = adjoint ? q : p;
    const tensor& of_columns = adjoint ? p : q;
    subtract_product(block_of(stored, {top}, {left}), block_of(of_rows, {top}),
                     adjoint_of(block_of(of_columns, {left})));
  }
};

}  // namespace perch::detail::dense
