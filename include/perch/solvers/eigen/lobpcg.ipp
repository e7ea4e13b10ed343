/// \file
/// The locally optimal block preconditioned conjugate gradients of Knyazev (2001), on a basis that
/// is kept orthonormal as Duersch, Shao, Yang and Gu (2018) describe.
#pragma once

#include <perch/dense/symmetric_eigen.hpp>
#include <perch/generators.hpp>
#include <perch/solvers/eigen/lobpcg.hpp>
#include <perch/solvers/eigen/search.hpp>
#include <perch/solvers/krylov/several_sides.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace perch::detail {

/// The combinations of some vectors that are orthonormal, from their inner products.
/// \param least Directions with a smaller share of the largest eigenvalue are left out.
template <solver_element T>
matrix<T> orthonormalizer(const matrix<T>& gram, double least) {
  using Real = real_of<T>;
  const auto [values, vectors] = symmetric_eigen(gram);
  std::vector<Real> roots = downloaded<Real>(tensor_of(values));
  if (roots.front() < -0.01 * std::abs(roots.back())) {
    fail<numerical_error>({"LOBPCG needs a mass matrix that is positive definite"});
  }
  const double threshold = least * roots.back();
  std::erase_if(roots, [&](Real value) { return value <= threshold; });
  for (Real& value : roots) {
    value = std::sqrt(value);
  }
  const std::size_t size = gram.size1();
  return columns_over(project(vectors, range(0, size), range(size - roots.size(), size)), roots);
}

template <solver_element T>
class lobpcg_search {
  using Real = real_of<T>;

 public:
  lobpcg_search(pencil<T> operators, const vector<T>& like, std::size_t count, spectrum_end end)
      : pencil_(std::move(operators)),
        place_(like.device()),
        rows_(like.size()),
        count_(count),
        width_(std::min(rows_, count + std::max<std::size_t>(2, count / 5))),
        end_(end) {
    matrix<T> start = noise(1);
    const std::vector<Real> stiff = column_norms(applied(pencil_.stiffness, start));
    const std::vector<Real> heavy = column_norms(applied(pencil_.mass, start));
    operator_size_ = static_cast<double>(stiff.front()) / heavy.front();
    if (!is_finite(operator_size_) || !extend(std::move(start)) || basis_.size2() < width_) {
      fail<numerical_error>(
          {"LOBPCG needs finite operators, and a mass matrix that is positive definite"});
    }
    choose_pairs();
  }

  [[nodiscard]] double estimate() const { return estimate_; }
  [[nodiscard]] std::size_t iterations() const { return iterations_; }

  bool step() {
    if (active_.empty()) {
      return false;
    }
    const matrix<T> chosen = prod(residuals_, selection(width_, active_));
    if (!extend(pencil_.preconditioner ? applied(pencil_.preconditioner, chosen) : chosen)) {
      return false;
    }
    const double before = estimate_;
    choose_pairs();
    ++iterations_;
    slow_steps_ += estimate_ > std::max(before / 2, 0.1) ? 1U : 0U;
    if (slow_steps_ == 4 && pencil_.preconditioner && end_ == spectrum_end::lowest) {
      ++slow_steps_;
      if (extend(null_parts(noise(2)))) {
        choose_pairs();
      }
    }
    return true;
  }

  /// With a shift, one more solve has been made anyway, and damps what the stiffness would magnify.
  eigenpairs<Real, T> checked_pairs() {
    const std::vector<Real> ritz(values_.begin(),
                                 values_.begin() + static_cast<std::ptrdiff_t>(count_));
    eigenpairs<Real, T> found{wanted_values(), matrix<T>(leading(basis_, count_), place_), {}};
    if (pencil_.shifted_inverse) {
      found.vectors = columns_over(leading(images_, count_), ritz);
    }
    const matrix<T> weighted = applied(pencil_.mass, found.vectors);
    const std::vector<Real> sizes = column_norms(weighted);
    const std::vector<Real> errors = column_norms(
        residuals_of(applied(pencil_.stiffness, found.vectors), weighted, found.values));
    const double unit = residual_unit(found.values, operator_size_);
    for (std::size_t k = 0; k < count_ && is_finite(found.report.residual); ++k) {
      const double error = errors[k] / sizes[k] / unit;
      found.report.residual = is_finite(error) ? std::max(found.report.residual, error) : error;
    }
    return found;
  }

 private:
  static constexpr double epsilon = iterative::epsilon_of(type_of<T>);

  static auto leading(const matrix<T>& all, std::size_t count) {
    return project(all, range(0, all.size1()), range(0, count));
  }

  [[nodiscard]] matrix<T> applied(const typename pencil<T>::map& operation,
                                  const matrix<T>& x) const {
    matrix<T> y(x.size1(), x.size2(), place_);
    operation(x, y);
    return y;
  }

  [[nodiscard]] matrix<T> noise(std::uint64_t seed) const {
    return {element_cast<T>(random_normal<Real>(rows_, width_, seed)), place_};
  }

  /// What CG cannot regain of some vectors from their images. A preconditioner for a singular
  /// stiffness, as of a free body, hardly moves along its null space, so the search stalls without
  /// these.
  [[nodiscard]] matrix<T> null_parts(const matrix<T>& x) const {
    struct on_all_columns {
      const typename pencil<T>::map& operation;
      std::size_t cols;

      void apply(vector<T>& both) const { apply(vector<T>(both), both); }
      void apply(const vector<T>& from, vector<T>& to) const {
        operation(folded<matrix_view<const T>>(from, cols), folded<matrix_view<T>>(to, cols));
      }
    };
    vector<T> images(x.size(), place_);
    vector<T> regained(x.size(), place_);
    pencil_.stiffness(x, folded<matrix_view<T>>(images, width_));
    iterative_solve(on_all_columns{pencil_.stiffness, width_}, images, regained,
                    cg_tag(std::sqrt(epsilon), 40), on_all_columns{pencil_.preconditioner, width_});
    return {x - folded<matrix_view<const T>>(regained, width_), place_};
  }

  [[nodiscard]] matrix<T> side_by_side(const matrix<T>& left, const matrix<T>& right) const {
    matrix<T> both(right.size1(), left.size2() + right.size2(), place_);
    const range all(0, both.size1());
    if (left.size2() != 0) {
      project(both, all, range(0, left.size2())) = left;
    }
    project(both, all, range(left.size2(), both.size2())) = right;
    return both;
  }

  /// The matrix by which to multiply to get some of `count` columns.
  [[nodiscard]] matrix<T> selection(std::size_t count,
                                    const std::vector<std::size_t>& columns) const {
    std::vector<T> ones(count * columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
      ones[columns[k] * columns.size() + k] = 1;
    }
    return small_matrix(ones, count, place_);
  }

  template <matrix_operand X>
  [[nodiscard]] matrix<T> residuals_of(const X& images, const X& x,
                                       const std::vector<Real>& values) const {
    return {images - element_prod(x, in_every_row<T>(values, place_)), place_};
  }

  [[nodiscard]] std::vector<Real> wanted_values() const {
    std::vector<Real> values = values_;
    values.resize(count_);
    if (pencil_.shifted_inverse) {
      for (Real& value : values) {
        value = static_cast<Real>(pencil_.shift + 1.0 / value);
      }
    }
    return values;
  }

  /// Adds to the basis what is new in some directions. The second pass removes the rounding of the
  /// first, and shows which directions were nothing but rounding.
  /// \return Whether anything was new.
  bool extend(matrix<T> directions) {
    matrix<T> weighted;
    for (const double least : {16 * epsilon, 0.01}) {
      const bool is_first = weighted.size() == 0;
      if (basis_.size2() != 0) {
        directions -= prod(basis_, matrix<T>(prod(adjoint(weighted_), directions)));
      }
      if (is_first) {
        directions = columns_over(directions, column_norms(directions));
      }
      weighted = applied(pencil_.mass, directions);
      const matrix<T> gram = prod(adjoint(directions), weighted);
      const matrix<T> combinations = orthonormalizer(gram, least);
      if (combinations.size2() == 0 || (!is_first && Real(norm_frobenius(gram)) < 0.01)) {
        return false;
      }
      directions = matrix<T>(prod(directions, combinations));
      weighted = matrix<T>(prod(weighted, combinations));
    }
    images_ =
        side_by_side(images_, pencil_.shifted_inverse ? applied(pencil_.shifted_inverse, weighted)
                                                      : applied(pencil_.stiffness, directions));
    basis_ = side_by_side(basis_, directions);
    weighted_ = side_by_side(weighted_, weighted);
    return true;
  }

  /// The combinations of the other Ritz vectors that the active ones have just moved away from.
  /// \param others Their coefficients, of which the first rows belong to the last Ritz vectors.
  [[nodiscard]] matrix<T> last_moves(const matrix<T>& others) const {
    matrix<T> moves = prod(adjoint(others), selection(others.size1(), active_));
    moves = columns_over(moves, column_norms(moves));
    for (int pass = 0; pass < 2 && moves.size2() != 0; ++pass) {
      moves = matrix<T>(prod(moves, orthonormalizer<T>(prod(adjoint(moves), moves), 16 * epsilon)));
    }
    return prod(others, moves);
  }

  /// Replaces the basis by the best Ritz vectors, and behind them their last moves.
  void choose_pairs() {
    const auto [values, vectors] = symmetric_eigen(
        matrix<T>(prod(adjoint(pencil_.shifted_inverse ? weighted_ : basis_), images_)));
    const std::vector<Real> all = downloaded<Real>(tensor_of(values));
    std::vector<std::size_t> best = order_from(end_, all);
    const std::vector<std::size_t> rest(best.begin() + static_cast<std::ptrdiff_t>(width_),
                                        best.end());
    best.resize(width_);
    matrix<T> kept = prod(vectors, selection(all.size(), best));
    if (!rest.empty()) {
      if (const matrix<T> moves = last_moves(prod(vectors, selection(all.size(), rest)));
          moves.size2() != 0) {
        kept = side_by_side(kept, moves);
      }
    }
    for (matrix<T>* const part : {&basis_, &images_, &weighted_}) {
      *part = matrix<T>(prod(*part, kept));
    }
    values_.clear();
    for (const std::size_t k : best) {
      values_.push_back(all[k]);
    }
    largest_ritz_ = std::max<double>({largest_ritz_, std::abs(all.front()), std::abs(all.back())});
    measure_residuals();
  }

  /// A pair rests once it is far better than the worst that is wanted, or as good as rounding lets
  /// it be.
  void measure_residuals() {
    const auto scaled = leading(pencil_.shifted_inverse ? basis_ : weighted_, width_);
    residuals_ = residuals_of(leading(images_, width_), scaled, values_);
    const std::vector<Real> norms = column_norms(residuals_);
    const std::vector<Real> sizes = column_norms(scaled);
    const double unit = residual_unit(wanted_values(), operator_size_);
    const auto error_of = [&](std::size_t k) {
      const double inverted = pencil_.shifted_inverse ? values_[k] : 1;
      return norms[k] / sizes[k] / inverted / inverted / unit;
    };
    estimate_ = 0;
    bool can_gain = false;
    const auto is_above_rounding = [&](std::size_t k) {
      return norms[k] > 4 * epsilon * largest_ritz_ * sizes[k];
    };
    for (std::size_t k = 0; k < count_; ++k) {
      estimate_ = std::max(estimate_, error_of(k));
      can_gain = can_gain || is_above_rounding(k);
    }
    active_.clear();
    for (std::size_t k = 0; k < width_ && can_gain; ++k) {
      if (is_above_rounding(k) &&
          error_of(k) > std::sqrt(std::sqrt(epsilon)) * std::min(estimate_, 1.0)) {
        active_.push_back(k);
      }
    }
  }

  pencil<T> pencil_;
  device place_;
  std::size_t rows_;
  std::size_t count_;
  std::size_t width_;  ///< A few more than are wanted, which speeds the last of those up.
  spectrum_end end_;
  double operator_size_ = 0;
  double largest_ritz_ = 0;

  matrix<T> basis_;   ///< Orthonormal in the mass's inner product. It starts with the Ritz vectors.
  matrix<T> images_;  ///< Of the basis under the operator.
  matrix<T> weighted_;  ///< The mass times the basis.
  std::vector<Real> values_;
  matrix<T> residuals_;
  std::vector<std::size_t> active_;
  double estimate_ = 0;
  std::size_t iterations_ = 0;
  std::size_t slow_steps_ = 0;  ///< Far from the goal.
};

template <solver_element T>
eigenpairs<real_of<T>, T> search_by_lobpcg(pencil<T> operators, const vector<T>& like,
                                           const lobpcg_options& options) {
  const spectrum_end end = operators.shifted_inverse ? spectrum_end::outermost : options.end;
  lobpcg_search<T> search(std::move(operators), like, options.count, end);
  return search_until_checked(search, options.tolerance, options.max_iterations, type_of<T>);
}

#define PERCH_INSTANTIATE(T)                                                       \
  template eigenpairs<real_of<T>, T> search_by_lobpcg(pencil<T>, const vector<T>&, \
                                                      const lobpcg_options&);
PERCH_FOR_SOLVER_ELEMENTS(PERCH_INSTANTIATE)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail
