/// \file
/// Sparse matrices in expressions: transposes, scaling, diagonals, and products with dense factors.
#pragma once

#include <perch/backend/operations/sparse/operation.hpp>
#include <perch/expression.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/sparse/device_arrays.hpp>
#include <perch/sparse/pattern.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace perch {

/// A sparse matrix or expression. It has a `value_type`, `size1()`, `size2()` and `device()`.
template <class X>
concept sparse_operand = requires { typename std::remove_cvref_t<X>::perch_sparse_operand; };

/// A sparse matrix that is not stored, such as a transpose. It shares the storage of its operands,
/// and reads their values as they are when it is used. Spell its type `auto`.
template <vector_operand Entries>
class sparse_expression {
 public:
  using perch_sparse_operand = void;
  using value_type = detail::value_of<Entries>;

  [[nodiscard]] std::size_t size1() const noexcept { return pattern->rows; }
  [[nodiscard]] std::size_t size2() const noexcept { return pattern->cols; }
  [[nodiscard]] std::size_t nnz() const noexcept { return pattern->nnz; }
  [[nodiscard]] perch::device device() const { return pattern->home(); }

  /// \cond
  sparse_expression(detail::shared_pattern compressed_rows, Entries in_order)
      : pattern(std::move(compressed_rows)), entries(std::move(in_order)) {}

  /// Every sparse operand has this function, which gives it in the form of compressed rows.
  friend const sparse_expression& by_rows(const sparse_expression& self) { return self; }

  detail::shared_pattern pattern;
  Entries entries;
  /// \endcond
};

namespace detail {

/// The product of two sparse operands, `left` and `right`.
template <class X>
concept lazy_product = requires(const X& x) { x.left; };

/// A pattern with values of its own.
template <solver_element T>
struct stored_rows {
  shared_pattern pattern;
  vector<T> values;

  [[nodiscard]] auto expression() const {
    return sparse_expression(pattern, shared_operand(values));
  }
};

/// The value of a sparse operand as it is now. The pattern may be shared, and on another device.
template <sparse_operand X>
stored_rows<value_of<X>> snapshot(const X& a, device place) {
  if constexpr (lazy_product<X>) {
    return multiply_on(a, place);
  } else {
    const auto& rows = by_rows(a);
    return {rows.pattern, {rows.entries, place}};
  }
}

/// The values of an expression in a whole array: its own if it has one, and else a new one.
template <vector_operand Entries>
tensor in_array(const Entries& entries, device place) {
  if constexpr (std::same_as<Entries, decltype(as_operand<value_of<Entries>>(no_indices()))>) {
    return leaf_of(entries.tree());
  } else {
    return tensor_of(vector<value_of<Entries>>(entries, place));
  }
}

template <solver_element T, sparse_index Index>
csr_arrays<T, Index> download_arrays(const sparse_pattern& pattern, const tensor& values);

template <sparse_index Index = std::uint32_t, sparse_operand X>
csr_arrays<value_of<X>, Index> download_rows(const X& a) {
  const auto& rows = by_rows(a);
  return download_arrays<value_of<X>, Index>(*rows.pattern, in_array(rows.entries, rows.device()));
}

template <vector_operand Entries, array_operand X>
auto sparse_times_dense(job_launcher launcher, const shared_pattern& pattern,
                        const Entries& entries, const X& x) {
  using T = value_of<Entries>;
  const owning_callee multiply(
      std::make_shared<const sparse_product_operation>(*pattern, launcher));
  return make_node<T, X::rank>(multiply, entries, as_operand(pattern->tiles),
                               as_operand(pattern->starts), as_operand(pattern->columns),
                               as_argument<T>(x));
}

/// \param scale Multiplies or divides a vector of entries by a number.
template <sparse_operand X, class Scale>
auto with_scaled_entries(const X& a, const Scale& scale) {
  if constexpr (lazy_product<X>) {
    return prod(with_scaled_entries(a.left, scale), a.right);
  } else {
    const auto& rows = by_rows(a);
    return sparse_expression(rows.pattern, scale(rows.entries));
  }
}

}  // namespace detail

inline namespace linalg {

/// The transpose. The first one of a matrix sorts its pattern, which waits; the matrix then keeps
/// that, at 8 bytes an entry. For many products, a matrix assigned from it is faster.
template <sparse_operand X>
[[nodiscard]] auto trans(const X& a) {
  if constexpr (detail::lazy_product<X>) {
    return prod(trans(a.right), trans(a.left));
  } else {
    const auto& rows = by_rows(a);
    const detail::shared_pattern turned = detail::transposed_pattern(*rows.pattern);
    return sparse_expression(turned,
                             detail::picked(rows.entries, detail::as_operand(turned->origins)));
  }
}

/// The conjugate transpose.
template <sparse_operand X>
[[nodiscard]] auto adjoint(const X& a) {
  if constexpr (!complex_element<detail::value_of<X>>) {
    return trans(a);
  } else if constexpr (detail::lazy_product<X>) {
    return prod(adjoint(a.right), adjoint(a.left));
  } else {
    const auto turned = trans(a);
    return sparse_expression(turned.pattern, conj(turned.entries));
  }
}

/// A sparse matrix times a dense vector or matrix. What is element-wise around it joins its kernel.
template <sparse_operand A, array_operand X>
[[nodiscard]] auto prod(const A& a, const X& x) {
  if constexpr (detail::lazy_product<A>) {
    return prod(a.left, prod(a.right, x));
  } else if constexpr (requires { times_vector(a, x); }) {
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
  return detail::with_scaled_entries(a, [&](const auto& entries) { return factor * entries; });
}

template <sparse_operand X, class Factor>
  requires host_number<Factor> || scalar_operand<Factor>
[[nodiscard]] auto operator*(const X& a, const Factor& factor) {
  return factor * a;
}

template <sparse_operand X, class Divisor>
  requires host_number<Divisor> || scalar_operand<Divisor>
[[nodiscard]] auto operator/(const X& a, const Divisor& divisor) {
  return detail::with_scaled_entries(a, [&](const auto& entries) { return entries / divisor; });
}

template <sparse_operand X>
[[nodiscard]] auto operator-(const X& a) {
  return -1 * a;
}

}  // namespace perch
