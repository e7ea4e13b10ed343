/// \file
/// The preconditioners that divide each row by a number: Jacobi and row scaling.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/expression.hpp>
#include <perch/matrix.hpp>
#include <perch/solvers/concepts.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>
#include <perch/view.hpp>

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

namespace perch {
namespace detail {
namespace iterative {

/// Multiplies by the power of two that takes the entries away from the ends of their range.
/// \return Its exponent.
PERCH_DECL int balance(any_vector& entries);

/// Turns divisors into factors. The reciprocal of an extreme one may be out of range, so the
/// factors make up for only half of the divisors' `shift`.
/// \param what Completes "row 3 has ...".
/// \return The other half.
PERCH_DECL int invert_divisors(any_vector& divisors, int shift, const char* what);

struct balanced_norms {
  tensor norms;  ///< Times two to the `shift`.
  int shift;
};

/// \param norm 1, 2, or 0 for the largest size.
template <solver_element T>
balanced_norms sparse_row_norms(const any_sparse& a, unsigned norm);

/// \param count Of the elements.
PERCH_DECL balanced_norms dense_row_norms(const any_expression& a, std::size_t count,
                                          unsigned norm);

}  // namespace iterative

/// Multiplies by a power of two, and then by a factor for each element.
template <class Vector>
class diagonal_preconditioner {
 public:
  using value_type = value_of<Vector>;

  template <vector_operand X>
  void apply(X&& x) const {
    x = element_prod(std::ldexp(1.0, shift_) * x, *factors_);
  }

  /// \cond
  using perch_shares_state = void;

  friend iterative::diagonal_factors diagonal_factors_of(const diagonal_preconditioner& self) {
    return {iterative::untyped(*self.factors_), self.shift_};
  }
  /// \endcond

 protected:
  /// \param shift By which the divisors have been balanced, if they have.
  diagonal_preconditioner(Vector divisors, std::optional<int> shift, const char* what) {
    auto untyped = iterative::any_vector::referring_to(divisors);
    shift_ = invert_divisors(untyped, shift ? *shift : balance(untyped), what);
    factors_ = std::make_shared<const Vector>(std::move(divisors));
  }

 private:
  int shift_ = 0;
  std::shared_ptr<const Vector> factors_;
};

template <class Matrix>
using diagonal_of_matrix = workspace_for<decltype(diag(std::declval<const Matrix&>()))>;

template <class Matrix>
iterative::balanced_norms row_norms(const Matrix& a, unsigned norm) {
  if constexpr (sparse_operand<Matrix>) {
    return iterative::sparse_row_norms<value_of<Matrix>>(iterative::any_sparse(a), norm);
  } else {
    return dense_row_norms(iterative::untyped(a), a.size(), norm);
  }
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
            diag(a), std::nullopt, "zero or NaN on the diagonal, by which Jacobi divides") {}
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
      : row_scaling(detail::row_norms(a, tag.norm())) {}

 private:
  explicit row_scaling(const detail::iterative::balanced_norms& rows)
      : row_scaling::diagonal_preconditioner(
            detail::as_vector<detail::value_of<Matrix>>(rows.norms), rows.shift,
            "zero or NaN for its norm, and cannot be scaled") {}
};

}  // namespace linalg
}  // namespace perch
