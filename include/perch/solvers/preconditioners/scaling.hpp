/// \file
/// The preconditioners that divide each row by a number: Jacobi and row scaling.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/matrix.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/balanced.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// `numerator` over each of the `divisors`.
/// \param what Completes "row 3 has ...".
template <class Vector>
Vector quotients(double numerator, Vector divisors, const char* what) {
  if (divisors.size() != 0) {
    const auto is_divisor = element_abs(divisors) > 0;
    if (real_value(min(is_divisor)) == 0) {
      fail<numerical_error>({"row ", std::uint64_t{index_min(is_divisor)}, " has ", what});
    }
  }
  divisors = numerator / divisors;
  return divisors;
}

/// The reciprocal of an extreme divisor may be out of range, so the factors hold only half of the
/// divisors' shift, and the argument gets the rest.
template <class Vector>
class diagonal_preconditioner {
 public:
  using value_type = value_of<Vector>;

  template <vector_operand X>
  void apply(X&& x) const {
    x = lazily_applied(*this, x, 0);
  }

  /// \cond
  using perch_shares_state = void;

  template <vector_operand X>
  friend auto lazily_applied(const diagonal_preconditioner& self, const X& x, int shift) {
    return element_prod(power_of_two<value_type>(self.shift_ + shift) * x, *self.factors_);
  }
  /// \endcond

 protected:
  diagonal_preconditioner(balanced<Vector> divisors, const char* what)
      : shift_(divisors.shift / 2),
        factors_(std::make_shared<const Vector>(quotients(
            power_of_two<value_type>(divisors.shift - shift_), std::move(divisors.value), what))) {}

 private:
  int shift_;
  std::shared_ptr<const Vector> factors_;
};

template <class Matrix>
using diagonal_of_matrix = workspace_for<decltype(diag(std::declval<const Matrix&>()))>;

/// \param norm 1, 2, or 0 for the largest size.
template <sparse_operand Matrix, class T = value_of<Matrix>>
balanced<vector<T>> row_norms(const Matrix& a, unsigned norm) {
  const auto [rows, shift] = download_balanced(a);
  std::vector<T> norms(a.size1());
  for_each_entry(rows, [&](std::size_t i, std::size_t /*j*/, T value) {
    const real_of<T> so_far = std::real(norms[i]);
    const real_of<T> size = std::abs(value);
    if (norm == 1 || is_nan(so_far) || is_nan(size)) {
      norms[i] = so_far + size;
    } else {
      norms[i] = norm == 0 ? std::max(so_far, size) : std::hypot(so_far, size);
    }
  });
  return {as_vector<T>(uploaded(norms, a.device())), shift};
}

template <matrix_operand Matrix, class T = value_of<Matrix>>
balanced<vector<T>> row_norms(const Matrix& a, unsigned norm) {
  const int shift = balancing_shift(a);
  const auto rows = times_power_of_two(a, shift);
  if (norm == 0) {
    return {cast_elements<T>(norm_inf(rows, each_row)), shift};
  }
  if (norm == 1) {
    return {cast_elements<T>(norm_1(rows, each_row)), shift};
  }
  return {cast_elements<T>(norm_2(rows, each_row)), shift};
}

}  // namespace detail

inline namespace linalg {

struct jacobi_tag {};

/// Divides by the diagonal of a matrix: anything for which `diag(a)` gives a vector.
template <class Matrix>
class jacobi_precond : public detail::diagonal_preconditioner<detail::diagonal_of_matrix<Matrix>> {
 public:
  /// \throws numerical_error for a zero on the diagonal.
  explicit jacobi_precond(const Matrix& a, jacobi_tag /*tag*/ = {})
      : jacobi_precond::diagonal_preconditioner(
            detail::balance<detail::diagonal_of_matrix<Matrix>>(diag(a)),
            "zero or NaN on the diagonal, by which Jacobi divides") {}
};

class row_scaling_tag {
 public:
  /// \param norm 1 for the sum of sizes, 2 for the Euclidean norm, or 0 for the largest size.
  row_scaling_tag(unsigned norm = 2) : norm_(norm) {
    if (norm > 2) {
      detail::fail<error>({"row scaling has the norms 0, 1 and 2, but not ", norm});
    }
  }

  [[nodiscard]] unsigned norm() const noexcept { return norm_; }

 private:
  unsigned norm_;
};

/// Divides by the norm of each row of a sparse or dense matrix.
template <class Matrix>
  requires sparse_operand<Matrix> || matrix_operand<Matrix>
class row_scaling : public detail::diagonal_preconditioner<vector<detail::value_of<Matrix>>> {
 public:
  /// \throws numerical_error for a row of zeros.
  explicit row_scaling(const Matrix& a, row_scaling_tag tag = {})
      : row_scaling::diagonal_preconditioner(detail::row_norms(a, tag.norm()),
                                             "zero or NaN for its norm, and cannot be scaled") {}
};

}  // namespace linalg
}  // namespace perch
