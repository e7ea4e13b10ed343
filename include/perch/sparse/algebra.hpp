/// \file
/// Sums and element-wise products of sparse matrices, their scaling, and Kronecker products.
#pragma once

#include <perch/generators.hpp>
#include <perch/sparse/container.hpp>
#include <perch/sparse/operand.hpp>
#include <perch/sparse/plans.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace perch {
namespace detail {

/// A matrix with the elements of a vector on diagonal `k`, which they fill.
template <vector_operand X>
auto sparse_diagonal(std::size_t rows, std::size_t cols, const X& x, std::ptrdiff_t k) {
  const auto rule = [rows, cols, k](device place, const auto& elements) {
    return sparse_expression(plan_diagonal(rows, cols, k, place), elements);
  };
  return make_formula<value_of<X>>(rows, cols, rule, x);
}

/// A term of a sum as a sparse operand.
template <class X>
decltype(auto) sparse_term(const X& x) {
  if constexpr (sparse_operand<X>) {
    return x;
  } else if constexpr (requires { x.diagonal_elements; }) {
    return sparse_diagonal(x.size1(), x.size2(), x.diagonal_elements, x.diagonal_offset);
  } else {
    using T = value_of<X>;
    static_assert(std::same_as<X, identity_matrix<T>>,
                  "perch: a sparse matrix adds to another, to diag(x) or to an identity_matrix; "
                  "for a dense sum use to_dense(A), and for a scaled diagonal diags(x)");
    return sparse_diagonal(x.size1(), x.size2(),
                           filled<T, 1>(std::min(x.size1(), x.size2()), 1, T(1)), 0);
  }
}

template <class X, class Y>
concept sparse_terms = (sparse_operand<X> && (sparse_operand<Y> || matrix_operand<Y>)) ||
                       (matrix_operand<X> && sparse_operand<Y>);

/// How two patterns give a third.
using pair_planner = shared_plan (*)(const shared_pattern&, const shared_pattern&, device);

/// Applies a function to the entries of two matrices that a plan pairs.
template <sparse_operand X, sparse_operand Y>
auto paired(std::size_t rows, std::size_t cols, pair_planner planner, const overloads& how,
            const X& a, const Y& b) {
  using T = value_of<X>;
  static_assert(std::same_as<T, value_of<Y>>,
                "perch: the sparse matrices have different element types; use element_cast");
  const auto rule = [planner, called = &how.of(type_of<T>)](device place, const auto& left,
                                                            const auto& right) {
    const shared_plan plan = planner(left.pattern, right.pattern, place);
    return sparse_expression(plan, make_call<T>({called}, entries_at(left.entries, plan->first),
                                                entries_at(right.entries, plan->second)));
  };
  return make_formula<T>(rows, cols, rule, a, b);
}

template <sparse_operand X, sparse_operand Y>
auto paired_in_place(pair_planner planner, const overloads& how, const X& a, const Y& b) {
  if (a.size1() != b.size1() || a.size2() != b.size2()) {
    fail<shape_error>({"cannot combine ", describe_shape(2, a.size1(), a.size2()), " and ",
                       describe_shape(2, b.size1(), b.size2()), " element by element"});
  }
  return paired(a.size1(), a.size2(), planner, how, a, b);
}

inline void check_factors(std::size_t count, std::size_t wanted, const char* lines) {
  if (count != wanted) {
    fail<shape_error>({"cannot scale ", wanted, " ", lines, " by a vector of size ", count});
  }
}

/// The entries times a factor each, which may be real beside complex entries.
template <vector_operand Entries, vector_operand Factors>
auto scaled(const Entries& entries, const Factors& factors) {
  using T = value_of<Entries>;
  if constexpr (complex_element<T> && std::same_as<value_of<Factors>, real_of<T>>) {
    return apply<functions::times_real>(entries, cast_elements<T>(factors));
  } else {
    return element_prod(entries, factors);
  }
}

}  // namespace detail

/// The sum, on the union of the patterns. One term may be `diag(x)` or an `identity_matrix`.
template <class X, class Y>
  requires detail::sparse_terms<X, Y>
[[nodiscard]] auto operator+(const X& a, const Y& b) {
  return detail::paired_in_place(detail::plan_union, detail::functions::add, detail::sparse_term(a),
                                 detail::sparse_term(b));
}

/// The difference, on the union of the patterns.
template <class X, class Y>
  requires detail::sparse_terms<X, Y>
[[nodiscard]] auto operator-(const X& a, const Y& b) {
  return detail::paired_in_place(detail::plan_union, detail::functions::subtract,
                                 detail::sparse_term(a), detail::sparse_term(b));
}

template <sparse_matrix M, class X>
  requires detail::sparse_terms<M, X>
M& operator+=(M& a, const X& b) {
  return a = a + b;
}

template <sparse_matrix M, class X>
  requires detail::sparse_terms<M, X>
M& operator-=(M& a, const X& b) {
  return a = a - b;
}

template <sparse_matrix M, class Factor>
  requires host_number<Factor> || scalar_operand<Factor>
M& operator*=(M& a, const Factor& factor) {
  return a = factor * a;
}

template <sparse_matrix M, class Divisor>
  requires host_number<Divisor> || scalar_operand<Divisor>
M& operator/=(M& a, const Divisor& divisor) {
  return a = a / divisor;
}

inline namespace linalg {

/// The square sparse matrix that has `x` as its diagonal `k`.
template <vector_operand X>
[[nodiscard]] auto diags(const X& x, std::ptrdiff_t k = 0) {
  const auto [first_row, first_column] = detail::diagonal_start(k);
  const std::size_t size = x.size() + first_row + first_column;
  return detail::sparse_diagonal(size, size, x, k);
}

/// The identity as a sparse matrix.
template <solver_element T>
[[nodiscard]] auto sparse_identity(std::size_t size) {
  return diags(detail::filled<T, 1>(size, 1, T(1)));
}

/// The product element by element, on the intersection of the patterns.
template <sparse_operand X, sparse_operand Y>
[[nodiscard]] auto element_prod(const X& a, const Y& b) {
  return detail::paired_in_place(detail::plan_intersection, detail::functions::multiply, a, b);
}

/// The Kronecker product, which has the block `a(i, j) * b` for each entry of `a`.
template <sparse_operand X, sparse_operand Y>
[[nodiscard]] auto kron(const X& a, const Y& b) {
  return detail::paired(detail::kronecker_extent(a.size1(), b.size1()),
                        detail::kronecker_extent(a.size2(), b.size2()), detail::plan_kronecker,
                        detail::functions::multiply, a, b);
}

/// Row `i` times `factors(i)`. The factors of a complex matrix may be real.
template <sparse_operand X, vector_operand Factors>
[[nodiscard]] auto scale_rows(const X& a, const Factors& factors) {
  detail::check_factors(factors.size(), a.size1(), "rows");
  const auto rule = [](device place, const auto& rows, const auto& each) {
    const detail::shared_plan plan = detail::plan_entry_rows(rows.pattern, place);
    return sparse_expression(plan,
                             detail::scaled(rows.entries, detail::entries_at(each, plan->first)));
  };
  return detail::make_formula<detail::value_of<X>>(a.size1(), a.size2(), rule, a, factors);
}

/// Column `j` times `factors(j)`. The factors of a complex matrix may be real.
template <sparse_operand X, vector_operand Factors>
[[nodiscard]] auto scale_columns(const X& a, const Factors& factors) {
  detail::check_factors(factors.size(), a.size2(), "columns");
  const auto rule = [](device /*place*/, const auto& rows, const auto& each) {
    return sparse_expression(
        rows.pattern,
        detail::scaled(rows.entries, detail::entries_at(each, detail::columns_of(*rows.pattern))));
  };
  return detail::make_formula<detail::value_of<X>>(a.size1(), a.size2(), rule, a, factors);
}

/// Converts each entry.
template <solver_element To, sparse_operand X>
[[nodiscard]] auto element_cast(const X& a) {
  return detail::with_entries(a, [](const auto& entries) { return element_cast<To>(entries); });
}

/// The absolute value of each entry, in the real type of a complex one.
template <sparse_operand X>
[[nodiscard]] auto element_abs(const X& a) {
  return detail::with_entries(a, [](const auto& entries) { return element_abs(entries); });
}

}  // namespace linalg
}  // namespace perch
