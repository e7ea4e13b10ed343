/// \file
/// Householder QR, and the least-squares solutions that it gives.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/reflectors.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/solution.hpp>
#include <perch/dense/substitute.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <optional>
#include <utility>

namespace perch::detail::dense {

/// `A = Q R` for a column-major matrix whose columns have norms of about one, or less.
struct householder {
  explicit householder(tensor a)
      : packed(std::move(a)),
        q(packed),
        corners(workspace_like(packed, q.width * q.vectors.at.cols, 1, true)) {
    const std::size_t count = q.vectors.at.cols;
    corners.at = {q.width - 1, count, count, 1, q.width - 1};
    if (is_small_to_factorize(packed) && !suits_striped_qr(packed)) {
      factorize_whole_qr(packed, corners, q.grams, q.width);
      return;
    }
    std::optional<qr_panels> panels;
    for (std::size_t start = 0; start < count; start += q.width) {
      if (const tensor remainder = block_of(packed, {start}, {start});
          suits_striped_qr(remainder)) {
        factorize_striped_qr(remainder, block_of(corners, {start}, {start}),
                             block_of(q.grams, all, {start}), q.width,
                             zeros_like(packed, stripe_counter_elements));
        return;
      }
      if (!panels) {
        panels.emplace(zeros_like(packed, mailbox_elements_for(packed)));
      }
      factorize_block(start, *panels);
      // The room of the later blocks' G serves as scratch until then.
      const span rest{std::min(start + q.width, count)};
      q.apply_block(start, true, block_of(packed, all, rest), block_of(q.grams, all, rest));
    }
  }

  tensor packed;  ///< Has the vectors, and R above their blocks.
  reflectors q;
  tensor corners;  ///< R's blocks on the diagonal. It is stored as a band, so nothing else exists.

  /// In a new workspace on `device`.
  [[nodiscard]] tensor r(device_context& device) const {
    const std::size_t count = corners.at.rows;
    tensor made = workspace(device, packed.type.element, count, packed.at.cols, true);
    copy_part(made, packed, {part::upper});
    for (std::size_t start = 0; start < count; start += q.width) {
      const span block{start, std::min(start + q.width, count)};
      copy_part(block_of(made, block, block), block_of(corners, block, block), {part::upper});
    }
    return made;
  }

 private:
  /// One product of a panel with its whole block gives both its rows of G, and to the right of
  /// those, what it takes to update the rest of the block.
  void factorize_block(std::size_t start, qr_panels& panels) const {
    const tensor v = q.block_at(start);
    const tensor gram = q.gram_at(start);
    const tensor corner = block_of(corners, {start}, {start});
    for (span own{0, 0}; own.end < v.at.cols;) {
      const std::size_t j = own.end;
      own = {j, j + qr_panel_width(block_of(v, {j}))};
      const tensor panel = block_of(v, {j}, own);
      const tensor weights = block_of(gram, own, {own.end});
      panels.factorize(block_of(v, all, own), j, block_of(corner, all, own), block_of(gram, own));
      assign_product(block_of(gram, own), adjoint_of(panel), block_of(v, {j}));
      substitute(block_of(gram, own, own), gram_form, weights);
      subtract_product(block_of(v, {j}, {own.end}), panel, weights);
    }
  }
};

inline exponents norm_exponents(const tensor& a) {
  return exponents_of(downloaded_numbers(measure_columns(a, measure::euclidean_norm)));
}

/// Scales each column to a norm of about one. \return The exponents of the factors.
inline exponents normalize_columns(const tensor& a) {
  exponents norms = norm_exponents(a);
  exponents steps_down(norms.size());
  if (range_of(norms).greatest == exponent_of_non_finite) {
    // Finite elements can have a norm that is not, but then this step down is far enough.
    const int step = -2 * exponent_marks(a.type.element).digits;
    for (std::size_t j = 0; j < norms.size(); ++j) {
      steps_down[j] = norms[j] == exponent_of_non_finite ? step : 0;
    }
    rescale_columns(a, steps_down);
    norms = norm_exponents(a);
  }
  exponents made(norms.size());
  for (std::size_t j = 0; j < norms.size(); ++j) {
    if (norms[j] == exponent_of_non_finite) {
      refuse_non_finite("the norm of column", j);
    }
    made[j] = norms[j] == exponent_of_zero ? 0 : -norms[j];
  }
  rescale_columns(a, made);
  for (std::size_t j = 0; j < made.size(); ++j) {
    made[j] += steps_down[j];
  }
  return made;
}

/// `A S = Q R`, where the diagonal S has powers of two that take the columns' norms to about one.
struct qr_factors {
  /// \param a Column-major. It is overwritten.
  explicit qr_factors(const tensor& a)
      : scales(normalize_columns(a)),
        parts(a),
        pivots(diagonal_on_host(parts.corners, a.device())) {}

  exponents scales;  ///< Of S.
  householder parts;
  numbers pivots;  ///< The diagonal of R.

  /// The first columns of Q. Reflections leave R's diagonal with any phases, which go to these.
  [[nodiscard]] tensor columns_of_q(std::size_t count) const {
    const tensor q = workspace_like(parts.packed, parts.packed.at.rows, count, true);
    numbers phases(count, 1);
    for (std::size_t i = 0; i < pivots.size(); ++i) {
      phases[i] = phase_of(pivots[i]);
    }
    const tensor turns = numbers_like(q, phases);
    set_identity(q);
    parts.q.apply(q, true);
    return result_from(q, {.col_scales = &turns});
  }

  /// R for the matrix itself, to go with `columns_of_q`.
  [[nodiscard]] tensor unscaled_r() const {
    numbers phases;
    numbers diagonal;
    for (std::size_t i = 0; i < pivots.size(); ++i) {
      phases.push_back(std::conj(phase_of(pivots[i])));
      diagonal.emplace_back(shifted<double>(modulus_of(pivots[i]), -scales[i]));
    }
    const tensor turns = numbers_like(parts.packed, phases);
    tensor r = result_from(parts.r(parts.packed.device()),
                           {.row_scales = &turns, .col_exponents = negated(scales)});
    if (is_complex(r.type.element)) {
      // Turning leaves the diagonal only nearly real.
      copy_part(diagonal_of(r, 0), numbers_like(r, diagonal));
    }
    return r;
  }

  /// The `x` for which `A x` is nearest to `b`, if A is not wide.
  [[nodiscard]] tensor nearest(const statement& b, device_context& device) const {
    require_full_rank("column");
    const auto run = [&](const statement& given) {
      const tensor sides = working_copy(given, device, true);
      parts.q.apply_adjoint(sides);
      tensor x = block_of(sides, {0, pivots.size()});
      substitute(parts.r(device), form_of<upper_tag>, x);
      return x;
    };
    return substitution{run, least_pivot(), scales}.solve(b, device);
  }

  /// The shortest `x` for which `adjoint(A) x = b`, if A is not wide.
  [[nodiscard]] tensor shortest(const statement& b, device_context& device) const {
    require_full_rank("row");
    const auto run = [&](const statement& given) {
      const tensor sides = in_memory(given, device);
      tensor x =
          workspace(device, parts.packed.type.element, parts.packed.at.rows, sides.at.cols, true);
      const tensor top = block_of(x, {0, pivots.size()});
      set_zero(x);
      copy_part(top, sides, {.row_exponents = scales});
      substitute_adjoint(parts.r(device), form_of<upper_tag>, top);
      parts.q.apply(x);
      return x;
    };
    return substitution{run, least_pivot()}.solve(b, device);
  }

 private:
  [[nodiscard]] int least_pivot() const { return range_of(exponents_of(pivots)).least; }

  /// A pivot is its column's distance from those before it, relative to its norm.
  void require_full_rank(const char* line) const {
    const double epsilon = exponent_marks(parts.packed.type.element).epsilon;
    for (std::size_t index = 0; index < pivots.size(); ++index) {
      if (modulus_of(pivots[index]) <= 8 * epsilon) {
        fail<numerical_error>({"the matrix is singular: pivot ", index, " is negligible, so that ",
                               line, " depends on those before it; give least_squares a cutoff"});
      }
    }
  }
};

}  // namespace perch::detail::dense
