/// \file
/// ViennaCL's forms of the decompositions, which overwrite their arguments.
#pragma once

#include <perch/copy.hpp>
#include <perch/dense.hpp>
#include <perch/dense/compact_forms.hpp>
#include <perch/generators.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <vector>

namespace perch {
namespace detail {

/// A matrix or a view of one that can be written.
template <class X>
concept writable_matrix = writable_operand<X> && solver_matrix<X>;

/// Real numbers in a row, on the host or on a device.
template <class X>
concept real_list = std::floating_point<value_of<X>> && requires(const X& x) {
  x.size();
  x[0];
};

template <real_list List>
std::vector<double> as_doubles(const List& list) {
  std::vector<double> made(list.size());
  if constexpr (operand<List>) {
    copy(list, made);
  } else {
    for (std::size_t i = 0; i < made.size(); ++i) {
      made[i] = list[i];
    }
  }
  return made;
}

template <solver_element T>
std::vector<double> real_parts(const std::vector<T>& values) {
  std::vector<double> made(values.size());
  std::transform(values.begin(), values.end(), made.begin(),
                 [](T value) { return std::real(value); });
  return made;
}

/// Stores a vector in a list of either kind. A `std::vector` takes its size.
template <vector_operand X, class List>
void store_in(List& list, const X& x) {
  if constexpr (operand<List>) {
    list = x;
  } else {
    std::vector<value_of<X>> values(x.size());
    copy(x, values);
    if constexpr (requires { list.resize(values.size()); }) {
      list.resize(values.size());
    }
    std::copy(values.begin(), values.end(), list.begin());
  }
}

/// Refuses an output before any other is written. One without a shape will take it.
template <class X>
void require_output_shape(const X& x, std::size_t rows, std::size_t cols) {
  if constexpr (requires { ownership_of(x); }) {
    if (!ownership_of(x).has_shape) {
      return;
    }
  }
  if constexpr (operand<X>) {
    if (const window& at = tensor_of(x).at; at.rows != rows || at.cols != cols) {
      fail<shape_error>(
          {"cannot assign ", describe_shape(X::rank, rows, cols), " to ", tensor_of(x).shape()});
    }
  } else if constexpr (!requires(X& list) { list.resize(rows); }) {
    if (x.size() != rows) {
      fail<shape_error>({"cannot store ", rows, " values in ", x.size(), " elements on the host"});
    }
  }
}

template <class X>
device_context& device_of_list(const X& x) {
  if constexpr (operand<X>) {
    return context_of(home_of(x));
  } else {
    return context_of(default_device());
  }
}

template <real_list List>
vector<value_of<List>> tridiagonal_values(const List& diagonal, const List& beside) {
  return dense::adopted<vector<value_of<List>>>(
      dense::decompose_tridiagonal({as_doubles(diagonal), as_doubles(beside)},
                                   type_of<value_of<List>>, device_of_list(diagonal), false)
          .values);
}

/// A square matrix with orthonormal columns, of which the first are those of `thin`.
template <solver_element T>
matrix<T> completed(const matrix<T>& thin) {
  if (thin.size1() == thin.size2()) {
    return thin;
  }
  matrix<T> whole = qr_factorization(thin).full_Q();
  project(whole, range(0, thin.size1()), range(0, thin.size2())) = thin;
  return whole;
}

}  // namespace detail

inline namespace linalg {

/// Overwrites `a` with R, and below it with the vectors `v` of the reflectors, without their
/// leading ones. Q is the product of the `I - beta v adjoint(v)`.
/// \return A `beta` for each column.
template <detail::writable_matrix A>
std::vector<detail::value_of<A>> inplace_qr(A&& a, std::size_t /*block_size*/ = 16) {
  using T = detail::value_of<A>;
  std::vector<double> weights;
  a = detail::dense::viewed_as<T>(detail::dense::packed_qr(detail::lowered(a), weights));
  std::vector<T> betas(a.size2());
  for (std::size_t j = 0; j < weights.size(); ++j) {
    betas[j] = static_cast<detail::real_of<T>>(weights[j]);
  }
  return betas;
}

/// `b = adjoint(Q) b`, given what `inplace_qr` left in `a` and returned.
template <solver_matrix A, writable_operand B>
  requires right_sides_of<B, detail::value_of<A>>
void inplace_qr_apply_trans_Q(const A& a, const std::vector<detail::value_of<A>>& betas, B&& b) {
  b = detail::dense::viewed_as<detail::value_of<A>, detail::rank_of<B>>(
      detail::dense::times_packed_q(detail::lowered(a), detail::real_parts(betas), true,
                                    detail::lowered(b), context_of(b.device())));
}

/// The square `q`, and `r` with the shape of `a`, given what `inplace_qr` left and returned.
template <solver_matrix A, detail::writable_matrix Q, detail::writable_matrix R>
void recoverQ(const A& a, const std::vector<detail::value_of<A>>& betas, Q&& q, R&& r) {
  using T = detail::value_of<A>;
  const std::size_t rows = a.size1();
  const std::size_t cols = a.size2();
  detail::require_output_shape(q, rows, rows);
  detail::require_output_shape(r, rows, cols);
  q = detail::dense::viewed_as<T>(detail::dense::times_packed_q(
      detail::lowered(a), detail::real_parts(betas), false,
      detail::lowered(identity_matrix<T>(rows)), context_of(detail::home_of(a))));
  r = where(detail::row_numbers(rows, cols) <= detail::column_numbers(rows, cols), a, 0);
}

/// As `symmetric_eigen`. It leaves the vectors in `q`, and the values in `values` and on the
/// diagonal of `a`, whose other elements become zero.
template <detail::writable_matrix A, detail::writable_matrix Q, detail::real_list Values>
void qr_method_sym(A&& a, Q&& q, Values& values) {
  detail::require_output_shape(q, a.size1(), a.size1());
  detail::require_output_shape(values, a.size1(), 1);
  const auto found = symmetric_eigen(a);
  q = found.vectors;
  detail::store_in(values, found.values);
  a.clear();
  diag(a) = element_cast<detail::value_of<A>>(found.values);
}

/// As `general_eigen`, in real numbers: the eigenvalues are `d + i e`, and the matrix times `q` is
/// `q a`. So a conjugate pair has the real and the imaginary part of its first vector in `q`, and a
/// block `[d e; -e d]` on the diagonal of `a`.
template <detail::writable_matrix A, detail::writable_matrix Q, detail::real_list Values>
  requires std::floating_point<detail::value_of<A>>
void qr_method_nsm(A&& a, Q&& q, Values& d, Values& e) {
  using T = detail::value_of<A>;
  const std::size_t size = a.size1();
  detail::require_output_shape(q, size, size);
  detail::require_output_shape(d, size, 1);
  detail::require_output_shape(e, size, 1);
  const auto found = general_eigen(a);
  const vector<T> real_values = real(found.values);
  const vector<T> imaginary = imag(found.values);
  q = where(as_rows(imaginary) < 0, -imag(found.vectors), real(found.vectors));
  detail::store_in(d, real_values);
  detail::store_in(e, imaginary);
  const auto i = detail::row_numbers(size, size);
  const auto j = detail::column_numbers(size, size);
  const auto beside = as_columns(imaginary);
  a = where(i == j, as_columns(real_values),
            where(where(beside > 0, i + 1 == j, i == j + 1), beside, 0));
}

/// Decomposes the symmetric tridiagonal matrix with the diagonal `d`, in which `e[i]` joins rows
/// `i - 1` and `i`. It multiplies `q` by the eigenvectors, and leaves the rising values in `d` and
/// zeros in `e`.
template <detail::writable_matrix Q, detail::real_list List>
  requires std::same_as<detail::value_of<Q>, detail::value_of<List>>
void tql2(Q&& q, List& d, List& e) {
  namespace dense = detail::dense;
  using T = detail::value_of<Q>;
  const dense::decomposition found =
      dense::decompose_tridiagonal({detail::as_doubles(d), detail::as_doubles(e)},
                                   detail::type_of<T>, context_of(q.device()), true);
  q = prod(q, dense::viewed_as<T>(found.right));
  detail::store_in(d, dense::viewed_as<T, 1>(found.values));
  detail::store_in(e, vector<T>(e.size(), q.device()));
}

/// The rising eigenvalues of such a matrix, by bisection. It runs on the device of `d` or, for
/// numbers on the host, on the default one.
template <detail::real_list List>
[[nodiscard]] std::vector<detail::value_of<List>> bisect(const List& d, const List& e) {
  std::vector<detail::value_of<List>> values;
  detail::store_in(values, detail::tridiagonal_values(d, e));
  return values;
}

/// The same, into `values`. \return True, since a failure is an exception.
template <detail::real_list List>
bool bisect(const List& d, const List& e, List& values) {
  detail::require_output_shape(values, d.size(), 1);
  detail::store_in(values, detail::tridiagonal_values(d, e));
  return true;
}

/// The full decomposition, with square `u` and `v`. It leaves the falling values on the diagonal of
/// `a` and zeros elsewhere, so that the matrix was `u a adjoint(v)`.
template <detail::writable_matrix A, detail::writable_matrix U, detail::writable_matrix V>
void svd(A&& a, U&& u, V&& v) {
  detail::require_output_shape(u, a.size1(), a.size1());
  detail::require_output_shape(v, a.size2(), a.size2());
  const auto thin = svd(a);
  const auto left = detail::completed(thin.U);
  const auto right = detail::completed(thin.V);
  u = left;
  v = right;
  a.clear();
  diag(a) = element_cast<detail::value_of<A>>(thin.values);
}

}  // namespace linalg
}  // namespace perch
