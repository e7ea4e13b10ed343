/// \file
/// An orthonormal basis that grows a vector at a time.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/copy.hpp>
#include <perch/matrix.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/krylov/rotation.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <vector>

namespace perch::detail {

/// Ordinary vectors are the rows of a matrix, so that a projection is two products.
template <element T>
class basis_rows {
 public:
  basis_rows(const vector<T>& like, std::size_t capacity)
      : rows_(capacity, like.size(), like.device()), coefficients_(capacity, like.device()) {}

  /// Sets both `v` and vector `k` of the basis to `value`.
  template <class Value>
  void store(std::size_t k, vector<T>& v, const Value& value) {
    assign_both(row(rows_, k), value, v, value);
  }

  /// Takes from `w` its parts along the first vectors, which go to `parts`.
  /// \return The norm of what is left.
  double project_out(vector<T>& w, std::vector<T>& parts) {
    const auto along = project(coefficients_, range(0, parts.size()));
    along = prod(conj(first(parts.size())), w);
    w -= prod(along, first(parts.size()));
    const auto norm = norm_2(w);
    copy(along, parts);
    return real_value(norm);
  }

  /// Sets `sum` to a combination of the first vectors.
  void combine(const std::vector<T>& weights, vector<T>& sum) {
    const auto along = project(coefficients_, range(0, weights.size()));
    copy(weights, along);
    sum = prod(along, first(weights.size()));
  }

 private:
  auto first(std::size_t count) { return project(rows_, range(0, count), range(0, rows_.size2())); }

  matrix<T> rows_;
  vector<T> coefficients_;
};

/// The same for other vectors, as a list.
template <class Vector>
class basis_list {
  using T = value_of<Vector>;

 public:
  basis_list(const Vector& like, std::size_t capacity)
      : vectors_(capacity, like), along_(capacity) {}

  template <class Value>
  void store(std::size_t k, Vector& v, const Value& value) {
    v = value;
    vectors_[k] = v;
  }

  double project_out(Vector& w, std::vector<T>& parts) {
    for (std::size_t k = 0; k < parts.size(); ++k) {
      along_[k] = inner_prod(vectors_[k], w);
      w -= along_[k] * vectors_[k];
    }
    for (std::size_t k = 0; k < parts.size(); ++k) {
      parts[k] = along_[k];
    }
    return real_value(norm_2(w));
  }

  void combine(const std::vector<T>& weights, Vector& sum) {
    sum.clear();
    for (std::size_t k = 0; k < weights.size(); ++k) {
      sum += weights[k] * vectors_[k];
    }
  }

 private:
  std::vector<Vector> vectors_;
  std::vector<scalar<T>> along_;
};

template <class Vector>
class orthonormal_basis
    : public std::conditional_t<stored_operand<Vector>, basis_rows<value_of<Vector>>,
                                basis_list<Vector>> {
  using T = value_of<Vector>;
  using base = std::conditional_t<stored_operand<Vector>, basis_rows<T>, basis_list<Vector>>;
  static constexpr double epsilon = epsilon_of<T>;

 public:
  /// \param slack The power of epsilon to which the vectors must stay orthogonal.
  orthonormal_basis(const Vector& like, std::size_t capacity, double slack)
      : base(like, capacity), most_loss_(std::pow(epsilon, slack)) {}

  /// Makes `w` orthogonal to the first `count` vectors. Cancellation magnifies what orthogonality
  /// they have lost, and a second pass is made only when that would grow too large.
  /// \return The parts of `w` along them, and last the norm of the rest: zero if that is rounding.
  /// There is no result for an infinity or NaN.
  std::optional<std::vector<double_of<T>>> orthogonalize(Vector& w, std::size_t count) {
    std::vector<T> parts(count);
    double rest = this->project_out(w, parts);
    if (!is_finite(rest)) {
      return std::nullopt;
    }
    std::vector<double_of<T>> column(parts.begin(), parts.end());
    double whole = rest;
    for (const double_of<T> part : column) {
      whole = std::hypot(whole, std::abs(part));
    }
    loss_ = count == 1 ? epsilon : loss_;
    if (const double error = (loss_ + epsilon) * whole; error < most_loss_ * rest) {
      loss_ = error / rest;
    } else {
      rest = this->project_out(w, parts);
      for (std::size_t k = 0; k < count; ++k) {
        column[k] += double_of<T>(parts[k]);
      }
    }
    column.emplace_back(rest <= epsilon * whole ? 0 : rest);
    return column;
  }

 private:
  double most_loss_;
  double loss_ = epsilon;
};

}  // namespace perch::detail
