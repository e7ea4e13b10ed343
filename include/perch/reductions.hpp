/// \file
/// Reductions of any expression.
///
/// A reduction to one number is enqueued when it is called, on the device of its leftmost vector or
/// matrix, and gives a `scalar` there. With `each_row` or `each_column` it is a lazy vector
/// instead. A result is the same on every run on one device. NaN anywhere gives NaN, or its first
/// index.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/backend/operations/reduce/operation.hpp>
#include <perch/backend/operations/reduce/product.hpp>
#include <perch/expression.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/scalar.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace perch {

struct each_row_tag {};
struct each_column_tag {};

/// Asks a reduction for a vector with one result for each row of a matrix.
inline constexpr each_row_tag each_row;

/// Asks a reduction for a vector with one result for each column of a matrix.
inline constexpr each_column_tag each_column;

namespace detail {

template <class Each>
concept line_tag = std::same_as<Each, each_row_tag> || std::same_as<Each, each_column_tag>;

/// A vector or matrix alone, or a matrix with `each_row` or `each_column`.
template <class X, class... Each>
concept reducible =
    array_operand<X> && (sizeof...(Each) == 0 ||
                         (sizeof...(Each) == 1 && matrix_operand<X> && (line_tag<Each> && ...)));

template <const reducer& How, class X>
using reduced_type = std::conditional_t<How.gives_index_of != nullptr, std::uint64_t, value_of<X>>;

/// The lazy form of a reduction, which a formula around it can still join.
template <const reducer& How, class X, class... Each>
auto reduce(const X& x, Each... /*each*/) {
  static_assert(How.takes_complex || !complex_element<value_of<X>>,
                "perch: complex numbers have no order; use element_abs");
  using T = reduced_type<How, X>;
  if constexpr (sizeof...(Each) == 0) {
    return make_node<T, 0>({&operations::reduce<How, true>}, x);
  } else if constexpr ((std::same_as<Each, each_row_tag> && ...)) {
    return make_node<T, 1>({&operations::reduce<How, false>}, x);
  } else {
    return reduce<How>(trans(x), each_row);
  }
}

/// Enqueues a reduction to one number, and leaves the others lazy.
template <class X>
auto started_reduction(const X& reduction) {
  if constexpr (X::rank == 0) {
    return scalar<value_of<X>>(reduction);
  } else {
    return reduction;
  }
}

/// How many elements go into each result.
template <class X, class... Each>
std::size_t reduced_count(const X& x, Each... /*each*/) {
  window shape;
  try {
    shape = shape_of(x);
  } catch (const shape_error&) {
    return 0;  // The statement itself refuses such shapes, and over MPI it does so on every rank.
  }
  return sizeof...(Each) == 0                        ? shape.size()
         : (std::same_as<Each, each_row_tag> && ...) ? shape.cols
                                                     : shape.rows;
}

template <class X, class... Each>
auto euclidean_norm_of(const X& x, Each... each) {
  static_assert(!integer_element<value_of<X>>,
                "perch: this norm needs floating-point elements; use element_cast");
  if constexpr (complex_element<value_of<X>>) {
    return started_reduction(reduce<reducers::euclidean>(element_abs(x), each...));
  } else {
    return started_reduction(reduce<reducers::euclidean>(x, each...));
  }
}

/// Absolute values, in a type that also holds that of the least integer.
template <class X>
auto magnitudes(const X& x) {
  using T = promoted<value_of<X>>;
  if constexpr (std::signed_integral<T>) {
    return element_cast<std::make_unsigned_t<T>>(element_abs(x));
  } else {
    return element_abs(x);
  }
}

/// The largest of some sizes, which is zero if there are none.
template <class X, class... Each>
auto largest_size(const X& sizes, Each... each) {
  return started_reduction(reduce<reducers::max_size>(sizes, each...));
}

/// The largest of some `magnitudes` of `X`, in the type of its norms.
template <class X, class Sizes, class... Each>
auto largest_norm(const Sizes& sizes, Each... each) {
  if constexpr (integer_element<value_of<X>>) {
    return started_reduction(element_cast<value_of<X>>(reduce<reducers::max_size>(sizes, each...)));
  } else {
    return largest_size(sizes, each...);
  }
}

template <class X, class Y>
auto conjugated_product(const X& x, const Y& y) {
  if constexpr (complex_element<value_of<X>>) {
    return element_prod(conj(x), y);
  } else {
    return element_prod(x, y);
  }
}

}  // namespace detail

inline namespace linalg {

template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto sum(const X& x, Each... each) {
  return detail::started_reduction(detail::reduce<detail::reducers::sum>(x, each...));
}

template <matrix_operand X>
[[nodiscard]] auto row_sum(const X& a) {
  return sum(a, each_row);
}

template <matrix_operand X>
[[nodiscard]] auto column_sum(const X& a) {
  return sum(a, each_column);
}

/// The product of the elements, which is 1 for none. No partial product overflows or underflows.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto prod_of(const X& x, Each... each) {
  return detail::started_reduction(detail::reduce<detail::reducers::product>(x, each...));
}

/// How many elements are not zero, as a `std::uint64_t`. NaN counts.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto count(const X& condition, Each... each) {
  return sum(detail::as_mask<std::uint64_t>(condition), each...);
}

/// NaN for no elements.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto mean(const X& x, Each... each) {
  static_assert(!integer_element<detail::value_of<X>>,
                "perch: mean needs floating-point elements; use element_cast");
  return detail::started_reduction(detail::reduce<detail::reducers::sum>(x, each...) /
                                   detail::reduced_count(x, each...));
}

/// \throws shape_error for no elements, as do `max`, `index_min` and `index_max`.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto min(const X& x, Each... each) {
  return detail::started_reduction(detail::reduce<detail::reducers::min>(x, each...));
}

template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto max(const X& x, Each... each) {
  return detail::started_reduction(detail::reduce<detail::reducers::max>(x, each...));
}

/// The first index of the least element, as a `std::uint64_t`. For a whole matrix of either layout
/// it is `i * size2() + j`.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto index_min(const X& x, Each... each) {
  return detail::started_reduction(detail::reduce<detail::reducers::index_of_min>(x, each...));
}

/// The first index of the greatest element. See `index_min`.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto index_max(const X& x, Each... each) {
  return detail::started_reduction(detail::reduce<detail::reducers::index_of_max>(x, each...));
}

/// The first index of the greatest absolute value.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto index_norm_inf(const X& x, Each... each) {
  return index_max(detail::magnitudes(x), each...);
}

/// The sum of absolute values. For a whole matrix, the greatest such sum of a column.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto norm_1(const X& x, Each... each) {
  if constexpr (matrix_operand<X> && sizeof...(Each) == 0) {
    return detail::largest_norm<X>(column_sum(detail::magnitudes(x)));
  } else {
    return sum(element_abs(x), each...);
  }
}

/// The greatest absolute value. For a whole matrix, the greatest sum of those in a row.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto norm_inf(const X& x, Each... each) {
  if constexpr (matrix_operand<X> && sizeof...(Each) == 0) {
    return detail::largest_norm<X>(row_sum(detail::magnitudes(x)));
  } else {
    return detail::largest_norm<X>(detail::magnitudes(x), each...);
  }
}

/// The Euclidean norm. It neither overflows nor underflows if the answer is representable.
template <class X, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto norm_2(const X& x, Each... each) {
  static_assert(vector_operand<X> || sizeof...(Each) == 1,
                "perch: norm_2 is for vectors; use norm_frobenius for a matrix");
  return detail::euclidean_norm_of(x, each...);
}

/// The Euclidean norm of all the elements.
template <array_operand X>
[[nodiscard]] auto norm_frobenius(const X& x) {
  return detail::euclidean_norm_of(x);
}

/// The sum of `conj(x(i)) * y(i)`.
template <class X, array_operand Y, class... Each>
  requires detail::reducible<X, Each...>
[[nodiscard]] auto inner_prod(const X& x, const Y& y, Each... each) {
  return sum(detail::conjugated_product(x, y), each...);
}

/// The lazy vector of the inner products of `x` with up to 8 vectors, in one pass over them all.
template <vector_operand X, vector_operand... Ys>
  requires(sizeof...(Ys) >= 1 && sizeof...(Ys) <= detail::most_arguments)
[[nodiscard]] auto inner_prod(const X& x, const std::tuple<Ys...>& ys) {
  return std::apply(
      [&](const Ys&... y) {
        return detail::make_node<detail::value_of<X>, 1>(
            {&detail::operations::reduce<detail::reducers::sum, true>},
            detail::conjugated_product(x, y)...);
      },
      ys);
}

/// Gathers vectors for `inner_prod`. It shares their storage, as an expression does.
template <vector_operand... Ys>
[[nodiscard]] auto tie(const Ys&... ys) {
  return std::tuple(detail::shared_operand(ys)...);
}

}  // namespace linalg
}  // namespace perch

#include <perch/backend/restore_macros.hpp>
