/// \file
/// QR factorization, and least squares with a matrix of full rank.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/reflectors.hpp>
#include <perch/dense/triangular.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

namespace perch {
namespace detail::dense {

/// `A = Q R` for a column-major matrix whose columns have norms of about one, or less.
struct householder {
  explicit householder(tensor a)
      : packed(std::move(a)),
        q(packed),
        corners(workspace_like(packed, q.width * q.vectors.at.cols, 1, true)) {
    const std::size_t count = q.vectors.at.cols;
    corners.at = {q.width - 1, count, count, 1, q.width - 1};
    panel_launcher panels(placed(zeros_like(packed, 1)));
    for (std::size_t start = 0; start < count; start += q.width) {
      factorize_block(start, panels);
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
  void factorize_block(std::size_t start, panel_launcher& panels) const {
    const tensor v = q.block_at(start);
    const tensor gram = q.gram_at(start);
    const tensor corner = block_of(corners, {start}, {start});
    for (std::size_t j = 0; j < v.at.cols; j += leaf) {
      const span own{j, j + leaf};
      const tensor panel = block_of(v, {j}, own);
      const tensor weights = block_of(gram, own, {own.end});
      panels.qr(placed(block_of(v, all, own)), j, placed(block_of(corner, all, own)));
      assign_product(block_of(gram, own), adjoint_of(panel), block_of(v, {j}));
      substitute(block_of(gram, own, own), gram_form, weights);
      subtract_product(block_of(v, {j}, {own.end}), panel, weights);
    }
  }
};

/// `A S = Q R`, where the diagonal S has powers of two that take the columns' norms to about one.
template <solver_element T>
struct qr_factors {
  using Real = real_of<T>;

  /// \param a Column-major. It is overwritten.
  explicit qr_factors(const tensor& a)
      : scales(normalize_columns(a)),
        parts(a),
        pivots(diagonal_on_host<T>(parts.corners, a.device())) {}

  std::vector<T> scales;
  householder parts;
  std::vector<T> pivots;  ///< The diagonal of R.

  /// R for the matrix itself, with each row times its element of `row_scales`.
  [[nodiscard]] tensor unscaled_r(const tensor& row_scales) const {
    device_context& device = parts.packed.device();
    std::vector<T> undoing = scales;
    for (T& each : undoing) {
      each = 1 / std::real(each);
    }
    const tensor col_scales = uploaded(undoing, device);
    tensor r = parts.r(device);
    copy_part(r, r, {.row_scales = &row_scales, .col_scales = &col_scales});
    return r;
  }

  /// The `x` for which `A x` is nearest to `b`, if A is not wide.
  template <array_operand B>
  [[nodiscard]] tensor nearest(const B& b, device_context& device) const {
    require_full_rank("column");
    const tensor sides = working_copy(b, device, true);
    parts.q.apply_adjoint(sides);
    tensor x = block_of(sides, {0, pivots.size()});
    substitute(parts.r(device), form_of<upper_tag>, x);
    const tensor row_scales = uploaded(scales, device);
    copy_part(x, x, {.row_scales = &row_scales});
    return x;
  }

  /// The shortest `x` for which `adjoint(A) x = b`, if A is not wide.
  template <array_operand B>
  [[nodiscard]] tensor shortest(const B& b, device_context& device) const {
    require_full_rank("row");
    const tensor sides = in_memory(b, device);
    tensor x = workspace(device, type_of<T>, parts.packed.at.rows, sides.at.cols, true);
    const tensor top = block_of(x, {0, pivots.size()});
    const tensor row_scales = uploaded(scales, device);
    set_zero(x);
    copy_part(top, sides, {.row_scales = &row_scales});
    substitute_adjoint(parts.r(device), form_of<upper_tag>, top);
    parts.q.apply(x);
    return x;
  }

 private:
  static std::vector<T> normalize_columns(const tensor& a) {
    const vector<Real> norms = norm_2(viewed_as<T>(a), each_column);
    std::vector<T> made;
    for (const Real norm : downloaded<Real>(tensor_of(norms))) {
      if (!std::isfinite(norm)) {
        refuse_non_finite("the norm of column", made.size());
      }
      made.emplace_back(scale_for(norm));
    }
    const tensor col_scales = uploaded(made, a.device());
    copy_part(a, a, {.col_scales = &col_scales});
    return made;
  }

  /// A pivot is its column's distance from those before it, relative to its norm.
  void require_full_rank(const char* line) const {
    for (std::size_t index = 0; index < pivots.size(); ++index) {
      if (std::abs(pivots[index]) <= 8 * std::numeric_limits<Real>::epsilon()) {
        fail<numerical_error>({"the matrix is singular: pivot ", index, " is negligible, so that ",
                               line, " depends on those before it; give least_squares a cutoff"});
      }
    }
  }
};

}  // namespace detail::dense

/// `A = Q R`, by Householder reflections, for a matrix of any shape and rank. It never changes once
/// it is made, so copies share its factors, and any number of threads may use it.
template <solver_element T>
class qr_factorization {
 public:
  /// Factorizes on the matrix's device, and waits.
  /// \throws numerical_error if the matrix is not finite.
  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  explicit qr_factorization(const A& a) : qr_factorization(a, detail::home_of(a)) {}

  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  qr_factorization(const A& a, perch::device place)
      : factors_(std::make_shared<const detail::dense::qr_factors<T>>(
            detail::dense::working_copy(a, context_of(place), true))) {}

  [[nodiscard]] perch::device device() const { return perch::device(packed().device()); }

  /// The lazy `x` for which `A x` is nearest to `b`. `A` must not be wide.
  /// \throws numerical_error from the statement, if the columns of `A` are dependent.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    if (packed().at.rows < packed().at.cols) {
      detail::fail<shape_error>({"the QR factors of ", packed().shape(),
                                 " give no solution, since it is wide: use least_squares"});
    }
    return detail::dense::solution(
        packed().at, b, detail::dense::home_at(packed()),
        [kept = factors_](const auto& sides, auto& place) { return kept->nearest(sides, place); });
  }

  /// Orthonormal columns, as many as the shorter side of `A`.
  [[nodiscard]] matrix<T> Q() const { return columns_of_q(factors_->pivots.size()); }

  /// The square matrix whose first columns are `Q()`.
  [[nodiscard]] matrix<T> full_Q() const { return columns_of_q(packed().at.rows); }

  /// Upper triangular, with a row for each column of `Q()` and a real diagonal that is not
  /// negative.
  [[nodiscard]] matrix<T> R() const {
    namespace dense = detail::dense;
    const detail::tensor turns = phases(factors_->pivots.size(), true);
    matrix<T> r = dense::matrix_of<T>(factors_->unscaled_r(turns));
    if constexpr (complex_element<T>) {
      diag(r) = element_cast<T>(real(diag(r)));
    }
    return r;
  }

 private:
  [[nodiscard]] const detail::tensor& packed() const { return factors_->parts.packed; }

  /// Reflections leave R's diagonal with any phases. These move them to Q.
  [[nodiscard]] detail::tensor phases(std::size_t count, bool inverted) const {
    std::vector<T> made(count, T(1));
    for (std::size_t index = 0; const T pivot : factors_->pivots) {
      const T phase = detail::dense::phase_of(pivot);
      made[index++] = inverted ? T(1) / phase : phase;
    }
    return detail::uploaded(made, packed().device());
  }

  [[nodiscard]] matrix<T> columns_of_q(std::size_t count) const {
    namespace dense = detail::dense;
    const detail::tensor q = dense::workspace_like(packed(), packed().at.rows, count, true);
    const detail::tensor turns = phases(count, false);
    dense::set_identity(q);
    factors_->parts.q.apply(q, true);
    return dense::matrix_of<T>(q, {.col_scales = &turns});
  }

  std::shared_ptr<const detail::dense::qr_factors<T>> factors_;
};

template <solver_matrix A, class... Device>
qr_factorization(const A&, Device...) -> qr_factorization<detail::value_of<A>>;

inline namespace linalg {

/// The lazy `x` for which `a x` is nearest to `b` or, for a wide `a`, the shortest solution.
/// \throws numerical_error from the statement, if `a` does not have full rank.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto least_squares(const A& a, const B& b) {
  namespace dense = detail::dense;
  using factors = dense::qr_factors<detail::value_of<A>>;
  const detail::window shape = detail::shape_of(a);
  return dense::solution(
      shape, b, dense::home_with(a),
      [kept = detail::shared_operand(a), wide = shape.rows < shape.cols](const auto& sides,
                                                                         auto& place) {
        return wide
                   ? factors(dense::working_copy(adjoint(kept), place, true)).shortest(sides, place)
                   : factors(dense::working_copy(kept, place, true)).nearest(sides, place);
      });
}

}  // namespace linalg
}  // namespace perch
