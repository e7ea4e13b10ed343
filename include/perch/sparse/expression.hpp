/// \file
/// Sparse matrices in expressions: transposes, scaling, diagonals, and products with dense factors.
#pragma once

#include <perch/backend/operations/sparse/operation.hpp>
#include <perch/expression.hpp>
#include <perch/sparse/operand.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace perch {

namespace detail {

template <vector_operand Entries, array_operand X>
auto sparse_times_dense(job_launcher launcher, const shared_pattern& pattern,
                        const Entries& entries, const X& x) {
  using T = value_of<Entries>;
  if constexpr (std::same_as<value_of<X>, std::complex<T>>) {
    return sparse_times_dense(launcher, pattern, cast_elements<value_of<X>>(entries), x);
  } else {
    const owning_callee multiply(
        std::make_shared<const sparse_product_operation>(*pattern, launcher));
    return make_node<T, X::rank>(multiply, entries, as_operand(pattern->tiles),
                                 as_operand(pattern->starts), as_operand(pattern->columns),
                                 as_argument<T>(x));
  }
}

/// Whether its product with `X` reads it as compressed rows.
template <class A, class X>
concept multiplies_by_rows = sparse_operand<A> && !lazy_product<A> &&
                             !requires(const A& a, const X& x) { times_vector(a, x); };

/// `prod(a, x)`, as if each row were summed in twice the precision.
template <vector_operand X, multiplies_by_rows<X> A>
auto precise_prod(const A& a, const X& x) {
  const auto& rows = by_rows(a);
  return sparse_times_dense(launch_rows_times_vector_precisely, rows.pattern, rows.entries, x);
}

/// \param scale Multiplies or divides a vector of entries by a number.
template <sparse_operand X, class Scale>
auto with_scaled_entries(const X& a, const Scale& scale) {
  if constexpr (lazy_product<X>) {
    return prod(with_scaled_entries(a.left, scale), a.right);
  } else {
    return with_entries(a, scale);
  }
}

/// A number that an expression can keep. One element of a container is read now.
template <class Number>
auto kept_number(const Number& number) {
  if constexpr (requires { typename Number::perch_element; }) {
    return static_cast<typename Number::perch_element>(number);
  } else {
    return kept_operand(number);
  }
}

template <vector_operand Entries>
auto transposed(const sparse_expression<Entries>& rows) {
  const shared_pattern turned = transposed_pattern(rows.pattern);
  return sparse_expression(turned, picked(rows.entries, as_operand(turned->origins)));
}

}  // namespace detail

inline namespace linalg {

/// The transpose. The first one of a matrix sorts its pattern, which waits; the matrix then keeps
/// that, at 8 bytes an entry. For many products, a matrix assigned from it is faster.
template <sparse_operand X>
[[nodiscard]] auto trans(const X& a) {
  if constexpr (detail::lazy_product<X>) {
    return prod(trans(a.right), trans(a.left));
  } else if constexpr (detail::deferred_sparse<X>) {
    const auto rule = [](device /*place*/, const auto& rows) { return detail::transposed(rows); };
    return detail::make_formula<detail::value_of<X>>(a.size2(), a.size1(), rule, a);
  } else {
    return detail::transposed(by_rows(a));
  }
}

/// The conjugate of each entry.
template <sparse_operand X>
[[nodiscard]] auto conj(const X& a) {
  return detail::with_entries(a, [](const auto& entries) { return conj(entries); });
}

/// The conjugate transpose.
template <sparse_operand X>
[[nodiscard]] auto adjoint(const X& a) {
  if constexpr (!complex_element<detail::value_of<X>>) {
    return trans(a);
  } else if constexpr (detail::lazy_product<X>) {
    return prod(adjoint(a.right), adjoint(a.left));
  } else {
    return conj(trans(a));
  }
}

/// A sparse matrix times a dense vector or matrix. What is element-wise around it joins its kernel.
/// A real matrix also multiplies complex factors of its precision.
template <sparse_operand A, array_operand X>
[[nodiscard]] auto prod(const A& a, const X& x) {
  if constexpr (detail::lazy_product<A>) {
    return prod(a.left, prod(a.right, x));
  } else if constexpr (!detail::multiplies_by_rows<A, X>) {
    return times_vector(a, x);
  } else {
    const auto& rows = by_rows(a);
    return detail::sparse_times_dense(
        X::rank == 1 ? detail::launch_rows_times_vector : detail::launch_rows_times_matrix,
        rows.pattern, rows.entries, x);
  }
}

/// A row vector or dense matrix times a sparse matrix, by way of its transpose.
template <array_operand X, sparse_operand A>
[[nodiscard]] auto prod(const X& x, const A& a) {
  if constexpr (X::rank == 1) {
    return prod(trans(a), x);
  } else {
    return trans(prod(trans(a), trans(x)));
  }
}

/// The main diagonal as a lazy vector, with zeros where no entry is stored.
template <sparse_operand X, std::same_as<std::uint32_t> Index = std::uint32_t>
[[nodiscard]] auto diag(const X& a) {
  const auto& rows = by_rows(a);
  const detail::sparse_pattern& pattern = *rows.pattern;
  const auto at = detail::as_operand<Index>(detail::diagonal_positions(pattern));
  return where(at < pattern.nnz, detail::picked(rows.entries, where(at < pattern.nnz, at, 0)), 0);
}

}  // namespace linalg

/// Scales every entry.
template <class Factor, sparse_operand X>
  requires host_number<Factor> || scalar_operand<Factor>
[[nodiscard]] auto operator*(const Factor& factor, const X& a) {
  return detail::with_scaled_entries(
      a, [by = detail::kept_number(factor)](const auto& entries) { return by * entries; });
}

template <sparse_operand X, class Factor>
  requires host_number<Factor> || scalar_operand<Factor>
[[nodiscard]] auto operator*(const X& a, const Factor& factor) {
  return factor * a;
}

template <sparse_operand X, class Divisor>
  requires host_number<Divisor> || scalar_operand<Divisor>
[[nodiscard]] auto operator/(const X& a, const Divisor& divisor) {
  return detail::with_scaled_entries(
      a, [by = detail::kept_number(divisor)](const auto& entries) { return entries / by; });
}

template <sparse_operand X>
[[nodiscard]] auto operator-(const X& a) {
  return -1 * a;
}

}  // namespace perch
