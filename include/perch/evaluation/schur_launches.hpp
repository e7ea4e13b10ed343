/// \file
/// The kernels for general eigenproblems, as functions of tensors that are all on one device.
#pragma once

#include <perch/backend/operations/schur/eigenvectors.hpp>
#include <perch/backend/operations/schur/hessenberg.hpp>
#include <perch/backend/operations/schur/sweep.hpp>
#include <perch/evaluation/dense_launches.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>

namespace perch::detail::dense::general {

/// Reflects the panels of one row-major matrix towards Hessenberg form.
class panel_reflector {
 public:
  /// \param weights Column-major scratch, with a row and a column for each column of a panel.
  /// \param overlaps Scratch of one such column.
  panel_reflector(const tensor& a, const tensor& weights, const tensor& overlaps)
      : a_(placed(a)), weights_(placed(weights)), overlaps_(placed(overlaps)) {}

  /// The reflectors of the columns from `start` on multiply to `I - v adjoint(weighted)`.
  /// \param y Gets the matrix times `v`, in the rows after `start`.
  void reflect(std::size_t start, const tensor& v, const tensor& y, const tensor& weighted) const {
    launch_hessenberg_panel({start, a_, placed(v), placed(y), weights_, overlaps_},
                            placed(weighted));
  }

 private:
  resident a_, weights_, overlaps_;
};

/// The rows from `low` up to `high` of a Hessenberg matrix, as in `active_block`.
class iterated_block {
 public:
  iterated_block(const tensor& stack, std::size_t low, std::size_t high, bool is_alone)
      : block_{placed(stack), low, high, is_alone} {}

  /// The rows of the largest window that `transform_around` takes.
  static std::size_t most_window_rows(const tensor& like) {
    return schur_geometry(like.device().link.can, like.type.element).most_extent;
  }

  /// Applies the unitary matrix of the window at the block's end to the rest of the stack.
  /// \param unitary Column-major. Any columns beyond its square are ignored.
  void transform_around(const tensor& unitary) const {
    launch_window_updates(block_, {block_.high, unitary.at.rows, 1}, placed(unitary));
  }

  /// \param shifts A column of three for each bulge.
  void sweep(const tensor& shifts) const { launch_sweep(block_, placed(shifts)); }

 private:
  active_block block_;
};

/// Solves for the rows from `top` up to `end` of the eigenvectors `x` of the Schur form `t`.
inline void solve_vector_rows(const tensor& t, const tensor& x, std::size_t top, std::size_t end) {
  launch_vector_rows(placed(t), placed(x), top, end);
}

/// Makes the complex unit vectors `to` from `x`, and undoes the balancing.
inline void finish_vectors(const tensor& to, const tensor& t, const tensor& x, const tensor& order,
                           const tensor& exponents) {
  launch_vector_finish(placed(to), placed(t), placed(x), placed(order), placed(exponents));
}

}  // namespace perch::detail::dense::general
