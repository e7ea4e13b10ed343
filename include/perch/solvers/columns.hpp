/// \file
/// Operators and preconditioners on all columns of a matrix.
#pragma once

#include <perch/matrix.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/concepts.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/view.hpp>

#include <concepts>
#include <cstddef>
#include <vector>

namespace perch::detail {

/// `y = prod(a, x)`, for any kind of operator.
template <class Operator, solver_element T>
void multiply_by(const Operator& a, const vector<T>& x, vector<T>& y) {
  using iterative::any_vector;
  any_vector target = any_vector::referring_to(y);
  if (const auto product = iterative::operator_of<Operator, vector<T>>(a).multiply(
          any_vector::referring_to(x), target)) {
    target = *product;
  }
}

/// Has `step(from, to)` fill each column of `y` from that of `x`.
template <solver_element T, std::invocable<const vector<T>&, vector<T>&> Step>
void map_columns(matrix_view<const T> x, matrix_view<T> y, const Step& step) {
  vector<T> from(x.size1(), y.device());
  vector<T> to(x.size1(), y.device());
  for (std::size_t j = 0; j < x.size2(); ++j) {
    from = column(x, j);
    step(from, to);
    column(y, j) = to;
  }
}

/// A sparse or dense matrix is read once for all columns.
template <solver_element T, class Operator>
void multiply_columns(const Operator& a, matrix_view<const T> x, matrix_view<T> y) {
  if constexpr (sparse_operand<Operator> || matrix_operand<Operator>) {
    y = prod(a, x);
  } else {
    map_columns(x, y, [&](const vector<T>& from, vector<T>& to) { multiply_by(a, from, to); });
  }
}

template <solver_element T, preconditioner_for<vector<T>> M>
void precondition_columns(const M& m, matrix_view<const T> x, matrix_view<T> y) {
  map_columns(x, y, [&](const vector<T>& from, vector<T>& to) {
    using iterative::any_vector;
    any_vector target = any_vector::referring_to(to);
    iterative::preconditioner_of<M, vector<T>>(m).apply(any_vector::referring_to(from), target);
  });
}

/// The Euclidean norm of each column, on the host.
template <matrix_operand X>
auto column_norms(const X& x) {
  using Real = real_of<value_of<X>>;
  return downloaded<Real>(tensor_of(vector<Real>(norm_2(x, each_column))));
}

/// Some real numbers as every row of a lazy matrix.
template <solver_element T>
auto in_every_row(const std::vector<real_of<T>>& numbers, device place) {
  return as_rows(as_operand<T>(uploaded(std::vector<T>(numbers.begin(), numbers.end()), place)));
}

/// Each column over its own divisor, lazily. One whose divisor is zero becomes zero.
template <stored_operand X>
auto columns_over(const X& x, const std::vector<real_of<value_of<X>>>& divisors) {
  const auto each = in_every_row<value_of<X>>(divisors, x.device());
  return where(real(each), element_div(x, each), 0);
}

}  // namespace perch::detail
