/// \file
/// Takes a square matrix to tridiagonal or bidiagonal form, by reflections.
#pragma once

#include <perch/backend/operations/dense/condense.hpp>
#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/reflectors.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

namespace perch::detail::dense {

/// The updates that the reflections have put off: the true matrix is the stored one less
/// `p adjoint(q)`. Each column of the matrix adds two columns to those.
struct deferred_updates {
  static constexpr std::size_t most_pending = 64;

  explicit deferred_updates(const tensor& a)
      : band(zeros_like(a, 2 * a.at.rows)),
        p(workspace_like(a, a.at.rows, most_pending, true)),
        q(workspace_like(a, a.at.rows, most_pending, true)),
        weight(placed(workspace_like(a, 1, 1, true))),
        products(placed(workspace_like(a, a.at.rows + most_pending, 1, true))) {}

  tensor band;  ///< Each element of the diagonal, followed by its neighbour off it.
  tensor p, q;
  resident weight, products;  ///< Of the latest reflector.
  std::size_t pending = 0;

  void reflect(const condense_side& side, std::size_t column, std::size_t head) const {
    launch_reflection(side, {column, head, pending}, placed(band), weight);
  }

  void defer(const condense_side& side, std::size_t column, std::size_t head) {
    launch_deferral(side, {column, head, pending++}, weight, products);
  }

  [[nodiscard]] bool is_full() const { return pending == most_pending; }

  /// Makes the updates in the matrix, or in its adjoint, from row `top` and column `left` on.
  void catch_up(const tensor& stored, bool adjoint, std::size_t top, std::size_t left) const {
    subtract_product(block_of(stored, {top}, {left}), block_of(adjoint ? q : p, {top}),
                     adjoint_of(block_of(adjoint ? p : q, {left})));
  }
};

/// Overwrites a Hermitian matrix, which has both its triangles, with the vectors of its reflectors.
/// \return The band, with the elements below the diagonal.
inline tensor tridiagonalize(const tensor& a) {
  const std::size_t size = a.at.rows;
  deferred_updates updates(a);
  const condense_side side{placed(a), placed(updates.p), placed(updates.q), placed(a)};
  for (std::size_t j = 0; j < size; ++j) {
    updates.reflect(side, j, j + 1);
    if (updates.is_full()) {
      updates.catch_up(a, false, j + 1, j + 1);
      updates.pending = 0;
    }
    if (j + 1 < size) {
      updates.defer(side, j, j + 1);
      ++updates.pending;  // The next reflection fills in the other side's.
    }
  }
  return updates.band;
}

/// Overwrites a matrix with the vectors of its left reflectors, and its adjoint with those of its
/// right ones. With both at hand, a step on either side reads whole columns.
/// \return The band, with the conjugates of the elements above the diagonal.
inline tensor bidiagonalize(const tensor& a, const tensor& adjoint) {
  const std::size_t size = a.at.rows;
  deferred_updates updates(a);
  const condense_side left{placed(a), placed(updates.p), placed(updates.q), placed(adjoint)};
  const condense_side right{left.adjoint, left.q, left.p, left.b};
  for (std::size_t j = 0; j < size; ++j) {
    updates.reflect(left, j, j);
    if (updates.is_full()) {
      updates.catch_up(a, false, j, j + 1);
      updates.catch_up(adjoint, true, j + 1, j);
      updates.pending = 0;
    }
    if (j + 1 < size) {
      updates.defer(left, j, j);
      updates.reflect(right, j, j + 1);
      updates.defer(right, j, j + 1);
    }
  }
  return updates.band;
}

/// A band whose elements off the diagonal are made real and not negative, by giving each row and
/// column a phase.
template <solver_element T>
struct real_band {
  /// \param bidiagonal Whether the diagonal's phases are taken out too.
  real_band(const tensor& band, bool bidiagonal) {
    T phase = 1;
    for (const T value : downloaded<T>(band)) {
      const bool on_diagonal = elements.size() % 2 == 0;
      (on_diagonal ? col_phases : row_phases).push_back(phase);
      const bool turned = bidiagonal || !on_diagonal;
      elements.push_back(turned ? modulus_of(value) : std::real(value));
      phase = turned ? phase_of(phase * phase_of(value)) : phase;
    }
  }

  std::vector<double> elements;
  std::vector<T> row_phases, col_phases;
};

/// The vectors of the original matrix, in `to`, from the real ones of its band.
/// \param reflected The vectors of the reflectors that led to the band.
template <solver_element T>
void restore_vectors(const tensor& to, const tensor& of_band,
                     const std::vector<std::uint32_t>& order, const std::vector<T>& phases,
                     const tensor& reflected) {
  device_context& device = to.device();
  launch_arrangement(placed(to), placed(of_band), placed(uploaded(order, device)),
                     placed(uploaded(phases, device)));
  const reflectors q(reflected);
  q.compute_grams();
  q.apply(to);
}

}  // namespace perch::detail::dense
