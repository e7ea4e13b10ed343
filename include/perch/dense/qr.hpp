/// \file
/// QR factorization, and least squares with a matrix of full rank.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/reflectors.hpp>
#include <perch/dense/solution.hpp>
#include <perch/dense/triangular.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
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

  exponents scales;  ///< Of S.
  householder parts;
  std::vector<T> pivots;  ///< The diagonal of R.

  /// R for the matrix itself, with each row times its element of `row_scales`.
  [[nodiscard]] tensor unscaled_r(const tensor& row_scales) const {
    tensor r = parts.r(parts.packed.device());
    copy_part(r, r, {.row_scales = &row_scales, .col_exponents = negated(scales)});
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
    return substitution<T>{run, least_pivot(), scales}.solve(b, device);
  }

  /// The shortest `x` for which `adjoint(A) x = b`, if A is not wide.
  [[nodiscard]] tensor shortest(const statement& b, device_context& device) const {
    require_full_rank("row");
    const auto run = [&](const statement& given) {
      const tensor sides = in_memory(given, device);
      tensor x = workspace(device, type_of<T>, parts.packed.at.rows, sides.at.cols, true);
      const tensor top = block_of(x, {0, pivots.size()});
      set_zero(x);
      copy_part(top, sides, {.row_exponents = scales});
      substitute_adjoint(parts.r(device), form_of<upper_tag>, top);
      parts.q.apply(x);
      return x;
    };
    return substitution<T>{run, least_pivot()}.solve(b, device);
  }

 private:
  static exponents norms_of(const tensor& a) {
    const vector<Real> norms = norm_2(viewed_as<T>(a), each_column);
    return exponents_of(downloaded<Real>(tensor_of(norms)));
  }

  static exponents normalize_columns(const tensor& a) {
    exponents norms = norms_of(a);
    exponents steps_down(norms.size());
    if (range_of(norms).greatest == exponent_of_non_finite) {
      // Finite elements can have a norm that is not, but then this step down is far enough.
      std::transform(norms.begin(), norms.end(), steps_down.begin(), [](int norm) {
        return norm == exponent_of_non_finite ? -2 * exponent_marks<T>::digits : 0;
      });
      rescale_columns<T>(a, steps_down);
      norms = norms_of(a);
    }
    exponents made(norms.size());
    for (std::size_t j = 0; j < norms.size(); ++j) {
      if (norms[j] == exponent_of_non_finite) {
        refuse_non_finite("the norm of column", j);
      }
      made[j] = norms[j] == exponent_of_zero ? 0 : -norms[j];
    }
    rescale_columns<T>(a, made);
    std::transform(made.begin(), made.end(), steps_down.begin(), made.begin(), std::plus());
    return made;
  }

  [[nodiscard]] int least_pivot() const { return range_of(exponents_of(pivots)).least; }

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
  /// negative. An element beyond the range of `T` is infinite.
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
