/// \file
/// The greatest eigenvalues of a Hermitian matrix, by the Lanczos method with thick restarts.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/basis.hpp>
#include <perch/solvers/power_iteration.hpp>
#include <perch/solvers/small_symmetric.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace perch {
inline namespace linalg {

/// Afterwards, `iters()` counts the products, and `error()` is the largest residual of the wanted
/// eigenpairs, relative to the norm of the matrix.
class lanczos_tag : public detail::reporting_tag {
 public:
  /// ViennaCL's methods. Every one gives full reorthogonalisation.
  enum : std::uint8_t {
    partial_reorthogonalization,
    full_reorthogonalization,
    no_reorthogonalization
  };

  /// \param factor The iteration stops at an `error()` of epsilon to this power.
  /// \param krylov_size The vectors that are kept. It is raised to twice the eigenvalues, and 2.
  lanczos_tag(double factor = 0.75, std::size_t num_eigenvalues = 10,
              int method = full_reorthogonalization, std::size_t krylov_size = 100)
      : factor_(detail::checked_tolerance(factor)),
        num_eigenvalues_(num_eigenvalues),
        method_(method),
        krylov_size_(krylov_size) {}

  [[nodiscard]] double factor() const noexcept { return factor_; }
  void factor(double power) { factor_ = detail::checked_tolerance(power); }

  [[nodiscard]] std::size_t num_eigenvalues() const noexcept { return num_eigenvalues_; }
  void num_eigenvalues(std::size_t count) noexcept { num_eigenvalues_ = count; }

  [[nodiscard]] int method() const noexcept { return method_; }
  void method(int chosen) noexcept { method_ = chosen; }

  [[nodiscard]] std::size_t krylov_size() const noexcept { return krylov_size_; }
  void krylov_size(std::size_t size) noexcept { krylov_size_ = size; }

  /// No restart is made after so many products. At first 10000.
  [[nodiscard]] std::size_t max_iterations() const noexcept { return max_iterations_; }
  void max_iterations(std::size_t most) noexcept { max_iterations_ = most; }

 private:
  double factor_;
  std::size_t num_eigenvalues_;
  int method_;
  std::size_t krylov_size_;
  std::size_t max_iterations_ = 10000;
};

}  // namespace linalg

namespace detail {

template <element T, class Operator>
class lanczos {
 public:
  lanczos(const Operator& a, const lanczos_tag& tag)
      : a_(a),
        wanted_(tag.num_eigenvalues()),
        w_(vector_for<T>(a, "the Lanczos method")),
        v_(vector_like(w_)),
        size_(std::min(std::max(tag.krylov_size(), 2 * wanted_ + 2), w_.size())),
        basis_(w_, size_, 0.9),
        projected_(size_) {
    if (wanted_ > w_.size()) {
      fail<shape_error>(
          {"cannot find ", wanted_, " eigenvalues of ", describe_shape(2, w_.size(), w_.size())});
    }
    const double goal = std::pow(double{std::numeric_limits<real_of<T>>::epsilon()}, tag.factor());
    for (std::size_t kept = 0; wanted_ > 0; kept = restart()) {
      extend(kept);
      report_.residual = largest_residual();
      if (report_.residual <= goal || report_.iterations >= tag.max_iterations()) {
        break;
      }
    }
    report_.status =
        report_.residual <= goal ? solve_status::converged : solve_status::out_of_iterations;
    record(tag, report_);
  }

  [[nodiscard]] std::vector<real_of<T>> eigenvalues() const {
    std::vector<real_of<T>> values(wanted_);
    for (std::size_t k = 0; k < wanted_; ++k) {
      values[k] = static_cast<real_of<T>>(pairs_[k].value);
    }
    return values;
  }

  /// The first `count` Ritz vectors, as rows.
  [[nodiscard]] matrix<T> eigenvectors(std::size_t count) {
    matrix<T> rows(count, v_.size(), v_.device());
    std::vector<T> weights(size_);
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t n = 0; n < size_; ++n) {
        weights[n] = static_cast<real_of<T>>(pairs_[k].vector[n]);
      }
      basis_.combine(weights, v_);
      row(rows, k) = v_;
    }
    return rows;
  }

 private:
  /// Fills the basis from vector `first` on. Where it spans an invariant subspace, noise goes on.
  void extend(std::size_t first) {
    for (std::size_t k = first; k < size_; ++k, ++report_.iterations) {
      for (std::uint64_t seed = report_.iterations; rest_ == 0; seed += size_) {
        w_ = noise_vector<T>(w_.size(), seed);
        rest_ = k == 0 ? real_value(norm_2(w_)) : std::real(basis_.orthogonalize(w_, k).back());
      }
      basis_.store(k, v_, w_ / rest_);
      apply_operator(a_, v_, w_);
      const auto column = basis_.orthogonalize(w_, k + 1);
      rest_ = std::real(column.back());
      if (!std::isfinite(rest_ + std::abs(column[k]))) {
        fail<numerical_error>({"the Lanczos method met an infinity or NaN"});
      }
      projected_.set(k, k, std::real(column[k]));
      if (k + 1 < size_) {
        projected_.set(k + 1, k, rest_);
      }
    }
    pairs_ = std::exchange(projected_, small_symmetric<double>(size_)).eigenpairs();
  }

  [[nodiscard]] double largest_residual() const {
    double largest = 0;
    for (std::size_t k = 0; k < wanted_ && size_ < w_.size(); ++k) {
      largest = std::max(largest, std::abs(rest_ * pairs_[k].vector.back()));
    }
    return largest == 0 ? 0 : largest / std::max(pairs_.front().value, -pairs_.back().value);
  }

  /// Keeps the best Ritz vectors, to all of which the next vector is coupled.
  std::size_t restart() {
    const std::size_t kept = wanted_ + (size_ - wanted_) / 4;
    const matrix<T> rows = eigenvectors(kept);
    for (std::size_t k = 0; k < kept; ++k) {
      basis_.store(k, v_, row(rows, k));
      projected_.set(k, k, pairs_[k].value);
      projected_.set(kept, k, rest_ * pairs_[k].vector.back());
    }
    return kept;
  }

  const Operator& a_;
  std::size_t wanted_;
  vector<T> w_;      ///< What the last product has beyond the basis,
  double rest_ = 0;  ///< and its norm.
  vector<T> v_;
  std::size_t size_;
  orthonormal_basis<vector<T>> basis_;
  small_symmetric<double> projected_;
  std::vector<eigenpair<double>> pairs_;
  solve_report report_;
};

}  // namespace detail

inline namespace linalg {

/// The greatest eigenvalues of a Hermitian matrix, in descending order. One that is repeated may
/// come fewer times than it should.
/// \throws numerical_error if a product is not finite.
template <class Operator>
  requires linear_operator<Operator, vector<detail::value_of<Operator>>>
[[nodiscard]] auto eig(const Operator& a, const lanczos_tag& tag) {
  return detail::lanczos<detail::value_of<Operator>, Operator>(a, tag).eigenvalues();
}

/// The same, with an eigenvector of norm 1 in each column of `eigenvectors`.
template <element T, layout Layout, linear_operator<vector<T>> Operator>
auto eig(const Operator& a, matrix<T, Layout>& eigenvectors, const lanczos_tag& tag,
         bool compute_eigenvectors = true) {
  detail::lanczos<T, Operator> method(a, tag);
  if (compute_eigenvectors) {
    eigenvectors = trans(method.eigenvectors(tag.num_eigenvalues()));
  }
  return method.eigenvalues();
}

}  // namespace linalg
}  // namespace perch
