/// \file
/// Reversal, gather and scatter, scans, swaps, rotations and symmetric updates.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/backend/operations/map/reverse.hpp>
#include <perch/backend/operations/scan/operation.hpp>
#include <perch/container/elements.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/indices.hpp>
#include <perch/expression.hpp>
#include <perch/generators.hpp>
#include <perch/reductions.hpp>
#include <perch/triangles.hpp>
#include <perch/view.hpp>

#include <concepts>
#include <utility>

namespace perch {

namespace detail {

/// A vector of integers.
template <class X>
concept index_operand = vector_operand<X> && integer_element<value_of<X>>;

template <class X>
concept is_view = !requires(const X& x) { ownership_of(x); };

template <class X>
auto make_scan(const X& x, bool exclusive) {
  return make_node<value_of<X>, X::rank>(
      {exclusive ? &operations::exclusive_scan : &operations::inclusive_scan}, x);
}

template <class X, line_tag Each>
auto make_scan(const X& x, bool exclusive, Each /*each*/) {
  if constexpr (std::same_as<Each, each_row_tag>) {
    return make_scan(x, exclusive);
  } else {
    return trans(make_scan(trans(x), exclusive));
  }
}

/// Makes `x = new_x` and `y = new_y` at once.
template <class X, class NewX, class Y, class NewY>
void assign_both(const X& x, const NewX& new_x, const Y& y, const NewY& new_y) {
  statement work;
  work.assignments.push_back({&tensor_of(x), lower_operand(as_argument<value_of<X>>(new_x), work)});
  work.assignments.push_back({&tensor_of(y), lower_operand(new_y, work)});
  evaluate_pair(work);
}

}  // namespace detail

inline namespace linalg {

/// The elements in the opposite order: for a matrix, both its rows and its columns. It moves no
/// data.
template <array_operand X>
[[nodiscard]] auto reverse(const X& x) {
  return detail::make_node<detail::value_of<X>, X::rank>({&detail::operations::reverse}, x);
}

/// The lazy vector of `x(indices(i))`. An index out of range is a `shape_error` from the statement,
/// which waits to check; an index container is checked once after each write to it.
template <vector_operand X, detail::index_operand I>
[[nodiscard]] auto gather(const X& x, const I& indices) {
  return detail::make_node<detail::value_of<X>, 1>({&detail::operations::gather}, x, indices);
}

/// The lazy matrix whose row `i` is row `indices(i)` of `a`.
template <matrix_operand X, detail::index_operand I>
[[nodiscard]] auto gather(const X& a, const I& indices) {
  return detail::make_node<detail::value_of<X>, 2>({&detail::operations::gather_rows}, a, indices);
}

/// The lazy matrix of `a(indices(i, j), j)`, as for the indices that `argsort` gives.
template <matrix_operand X, matrix_operand I>
  requires integer_element<detail::value_of<I>>
[[nodiscard]] auto gather(const X& a, const I& indices, each_column_tag /*each*/) {
  return detail::make_node<detail::value_of<X>, 2>({&detail::operations::gather_rows}, a, indices);
}

/// The lazy matrix of `a(i, indices(i, j))`.
template <matrix_operand X, matrix_operand I>
  requires integer_element<detail::value_of<I>>
[[nodiscard]] auto gather(const X& a, const I& indices, each_row_tag /*each*/) {
  return trans(gather(trans(a), trans(indices), each_column));
}

/// Sets `target(indices(i)) = values(i)` on the target's device or, for matrices, row `indices(i)`
/// to row `i`. Indices are checked as for `gather`. Each element whose index repeats gets one of
/// its values.
template <array_operand X, detail::index_operand I, writable_operand Y>
  requires(detail::rank_of<Y> == X::rank)
void scatter(const X& values, const I& indices, Y&& target) {
  detail::statement work;
  const detail::node_index root =
      detail::lower_operand(detail::as_argument<detail::value_of<Y>>(values), work);
  work.assignments.push_back(
      {.target = &tensor_of(target),
       .root = root,
       .indices = detail::lower_operand(indices, work),
       .checks_indices = X::rank == 1 ? detail::check_indices : detail::check_line_indices});
  detail::evaluate(work);
}

/// Sets `sums(i)` to the sum of `x(0)` to `x(i)`.
template <vector_operand X, writable_operand Y>
void inclusive_scan(const X& x, Y&& sums) {
  sums = detail::make_scan(x, false);
}

/// Sets `sums(i)` to the sum of `x(0)` to `x(i - 1)`.
template <vector_operand X, writable_operand Y>
void exclusive_scan(const X& x, Y&& sums) {
  sums = detail::make_scan(x, true);
}

/// In place.
template <writable_operand X>
  requires vector_operand<X>
void inclusive_scan(X&& x) {
  inclusive_scan(x, x);
}

/// In place.
template <writable_operand X>
  requires vector_operand<X>
void exclusive_scan(X&& x) {
  exclusive_scan(x, x);
}

/// \name The same along `each_row`, or down `each_column`
/// \{
template <matrix_operand X, writable_operand Y, detail::line_tag Each>
void inclusive_scan(const X& x, Y&& sums, Each each) {
  sums = detail::make_scan(x, false, each);
}

template <matrix_operand X, writable_operand Y, detail::line_tag Each>
void exclusive_scan(const X& x, Y&& sums, Each each) {
  sums = detail::make_scan(x, true, each);
}

template <writable_operand X, detail::line_tag Each>
  requires matrix_operand<X>
void inclusive_scan(X&& x, Each each) {
  inclusive_scan(x, x, each);
}

template <writable_operand X, detail::line_tag Each>
  requires matrix_operand<X>
void exclusive_scan(X&& x, Each each) {
  exclusive_scan(x, x, each);
}
/// \}

/// Sets one triangle of `c` to that of `alpha * prod(a, adjoint(a)) + beta * c`, in about half the
/// time of the whole product. The rest of `c` keeps its values.
template <writable_operand C, matrix_operand A, class Alpha, class Beta, class Triangle>
  requires matrix_operand<C> && element_arguments<C, Alpha, Beta> &&
           (std::same_as<Triangle, lower_tag> || std::same_as<Triangle, upper_tag>)
void rank_k_update(C&& c, const A& a, const Alpha& alpha, const Beta& beta, Triangle /*part*/) {
  constexpr bool lower = std::same_as<Triangle, lower_tag>;
  const auto i = detail::row_numbers(c.size1(), c.size2());
  const auto j = detail::column_numbers(c.size1(), c.size2());
  detail::statement work;
  const detail::node_index root = detail::lower_operand(
      where(lower ? i >= j : j >= i, alpha * prod(a, adjoint(a)) + beta * c, c), work);
  work.assignments.push_back(
      {&tensor_of(c), root, {}, lower ? detail::triangle::lower : detail::triangle::upper});
  detail::evaluate(work);
}

/// Sets `x = alpha * x + beta * y` and `y = alpha * y - beta * x` at once.
template <writable_operand X, writable_operand Y, class Alpha, class Beta>
  requires vector_operand<X> && vector_operand<Y> && element_arguments<X, Alpha, Beta>
void plane_rotation(X&& x, Y&& y, const Alpha& alpha, const Beta& beta) {
  detail::assign_both(x, alpha * x + beta * y, y, alpha * y - beta * x);
}

}  // namespace linalg

/// Exchanges the elements of two views, or of a view and a container. Both keep their devices. Call
/// it unqualified: `std::swap` goes through a copy, which for a view is no copy of its elements.
template <writable_operand X, writable_operand Y>
  requires(detail::is_view<X> || detail::is_view<Y>) && (detail::rank_of<X> == detail::rank_of<Y>)
void swap(X&& x, Y&& y) {
  if (tensor_of(x).data != tensor_of(y).data || tensor_of(x).at != tensor_of(y).at) {
    detail::assign_both(x, y, y, x);
  }
}

/// The same, in a form that is preferred to `std::swap`.
template <element T, int Rank, layout Layout>
void swap(view<T, Rank, Layout>& x, view<T, Rank, Layout>& y) {  // NOLINT(*-noexcept-swap)
  swap(std::as_const(x), std::as_const(y));
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
