/// \file
/// The eigenvalues of the small symmetric matrices to which Lanczos projects, on the host.
#pragma once

#include <perch/solvers/rotation.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace perch::detail {

template <std::floating_point Real>
struct eigenpair {
  Real value;
  std::vector<Real> vector;
};

/// Rotations alone, first to a tridiagonal form and then in implicit QR steps. They suit a matrix
/// that is nearly tridiagonal to begin with.
template <std::floating_point Real>
class small_symmetric {
 public:
  explicit small_symmetric(std::size_t size) : rows_(size, std::vector<Real>(size)) {}

  void set(std::size_t i, std::size_t j, Real value) { rows_[i][j] = rows_[j][i] = value; }

  /// From the greatest eigenvalue down. The entries must be finite.
  [[nodiscard]] std::vector<eigenpair<Real>> eigenpairs() && {
    const std::size_t size = rows_.size();
    for (std::size_t i = 0; i < size; ++i) {
      pairs_.push_back({0, std::vector<Real>(size)});
      pairs_[i].vector[i] = 1;
      for (const Real entry : rows_[i]) {
        negligible_ = std::max(negligible_, std::abs(entry) * std::numeric_limits<Real>::epsilon());
      }
    }
    for (std::size_t j = 0; j < size; ++j) {
      for (std::size_t i = size - 1; i > j + 1; --i) {
        if (rows_[i][j] != 0) {
          rotate(i - 1, rows_[i - 1][j], rows_[i][j], j, size);
          set(i, j, 0);
        }
      }
    }
    for (std::size_t last = size; last-- > 0;) {
      while (is_coupled(last)) {
        qr_step(last);
      }
      pairs_[last].value = rows_[last][last];
    }
    std::sort(pairs_.begin(), pairs_.end(),
              [](const auto& a, const auto& b) { return a.value > b.value; });
    return std::move(pairs_);
  }

 private:
  [[nodiscard]] bool is_coupled(std::size_t i) const {
    return i > 0 && std::abs(rows_[i][i - 1]) > negligible_;
  }

  /// Turns rows and columns `i` and `i + 1` as would zero `b`. They have entries from `first` to
  /// before `end`.
  void rotate(std::size_t i, Real a, Real b, std::size_t first, std::size_t end) {
    const auto turn = rotation<Real>::zeroing(a, b);
    for (std::size_t k = first; k < end; ++k) {
      turn.apply(rows_[i][k], rows_[i + 1][k]);
    }
    for (std::size_t k = first; k < end; ++k) {
      turn.apply(rows_[k][i], rows_[k][i + 1]);
    }
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      turn.apply(pairs_[i].vector[k], pairs_[i + 1].vector[k]);
    }
  }

  /// With Wilkinson's shift, on the coupled rows that end with `last`.
  void qr_step(std::size_t last) {
    std::size_t first = last;
    while (is_coupled(first)) {
      --first;
    }
    const Real half = (rows_[last - 1][last - 1] - rows_[last][last]) / 2;
    const Real corner = rows_[last][last - 1];
    const Real shift = rows_[last][last] -
                       corner / (half + std::copysign(std::hypot(half, corner), half)) * corner;
    rotate(first, rows_[first][first] - shift, rows_[first + 1][first], first,
           std::min(first + 3, last + 1));
    for (std::size_t i = first + 1; i < last; ++i) {
      rotate(i, rows_[i][i - 1], rows_[i + 1][i - 1], i - 1, std::min(i + 3, last + 1));
      set(i + 1, i - 1, 0);
    }
  }

  std::vector<std::vector<Real>> rows_;
  std::vector<eigenpair<Real>> pairs_;
  Real negligible_ = std::numeric_limits<Real>::min();
};

}  // namespace perch::detail
