/// \file
/// Sorting, and the greatest or least few elements: of a vector, or of each row or column.
///
/// Equal elements keep their order, -0 equals 0, and NaN is greater than any number. The elements
/// of an expression are rounded or wrapped to their type before they are compared.
#pragma once

#include <perch/backend/operations/sort/operation.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/expression.hpp>
#include <perch/reductions.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace perch {

struct descending_tag {};

/// Asks a sort for the greatest elements first.
inline constexpr descending_tag descending;

namespace detail {

template <class Tag, class... Tags>
inline constexpr int count_of = (0 + ... + (std::same_as<Tag, Tags> ? 1 : 0));

/// `each_row` or `each_column`, or neither.
template <class... Tags>
concept line_tags =
    sizeof...(Tags) <= 1 &&
    count_of<each_row_tag, Tags...> + count_of<each_column_tag, Tags...> == sizeof...(Tags);

/// The same, and `descending` or not.
template <class... Tags>
concept sort_tags = count_of<each_row_tag, Tags...> + count_of<each_column_tag, Tags...> <= 1 &&
                    count_of<descending_tag, Tags...> <= 1 &&
                    ((line_tags<Tags> || std::same_as<Tags, descending_tag>) && ...);

/// Where the elements of `X` can go, and their indices.
template <class X, class Values, class Indices>
concept sort_targets =
    writable_operand<Values> && writable_operand<Indices> && integer_element<value_of<Indices>> &&
    rank_of<Values> == rank_of<X> && rank_of<Indices> == rank_of<X>;

template <class X>
constexpr void require_order() {
  static_assert(!complex_element<value_of<X>>,
                "perch: complex numbers have no order; use element_abs");
}

template <class... Tags>
constexpr const sort_family& whole_sort() {
  return count_of<descending_tag, Tags...> != 0 ? operations::descending : operations::ascending;
}

/// Applies a descriptor, which orders each column, to the lines that the tags name.
template <element T, class... Tags, class X>
auto ordered(const operation& how, const X& x, std::size_t kept = 0) {
  constexpr bool by_rows = count_of<each_row_tag, Tags...> != 0;
  require_order<X>();
  static_assert(matrix_operand<X> == (by_rows || count_of<each_column_tag, Tags...> != 0),
                "perch: a matrix is ordered along each_row or each_column, and a vector takes "
                "neither");
  if constexpr (by_rows) {
    return trans(make_node<T, 2>({.op = &how, .rows = kept}, trans(x)));
  } else {
    return make_node<T, X::rank>({.op = &how, .rows = kept}, x);
  }
}

/// The elements of a left side. One that has no shape yet gets new ones, which are not yet its own,
/// in the shape of `value` and on the device that an assignment would choose.
template <class Target, class Value>
tensor elements_for(const Target& target, const Value& value) {
  const tensor& own = tensor_of(target);
  if constexpr (requires { ownership_of(target); }) {
    if (!ownership_of(target).has_shape) {
      const window shape = shape_of(value);
      device_context& place = own.data ? own.device() : lowered(value).leftmost_device();
      return allocate_tensor(place, own.type, shape.rows, shape.cols);
    }
  }
  return own;
}

template <class Target>
void adopt_if_new(Target& target, const tensor& elements) {
  if constexpr (requires { ownership_of(target); }) {
    if (!ownership_of(target).has_shape) {
      adopt_elements(target, elements);
    }
  }
}

template <class... Tags, class X, class Values, class Indices>
void assign_ordered(const sort_family& how, const X& x, std::size_t kept, Values& values,
                    Indices& indices) {
  using T = value_of<Values>;
  using index = value_of<Indices>;
  const auto sorted = ordered<T, Tags...>(how.values, as_argument<T>(x), kept);
  const auto origins = element_cast<index>(ordered<std::uint64_t, Tags...>(how.origins, x, kept));
  if constexpr (sizeof(index) < 8) {
    const window shape = shape_of(x);
    const std::size_t length = count_of<each_row_tag, Tags...> != 0 ? shape.cols : shape.rows;
    if (length > std::size_t{1} << std::numeric_limits<index>::digits) {
      fail<shape_error>({"indices of type ", facts(type_of<index>).name, " cannot tell ", length,
                         " elements apart"});
    }
  }
  const tensor to_values = elements_for(values, sorted);
  const tensor to_indices = elements_for(indices, sorted);
  statement work;
  work.assignments.push_back({&to_values, lower_operand(sorted, work)});
  work.assignments.push_back(
      {.target = &to_indices, .root = lower_operand(origins, work), .is_by_product = true});
  evaluate_pair(work);
  adopt_if_new(values, to_values);
  adopt_if_new(indices, to_indices);
}

}  // namespace detail

inline namespace linalg {

/// The lazy elements of a vector in ascending order. A matrix takes `each_row` or `each_column`,
/// and either may take `descending`.
template <array_operand X, class... Tags>
  requires detail::sort_tags<Tags...>
[[nodiscard]] auto sort(const X& x, Tags... /*tags*/) {
  return detail::ordered<detail::value_of<X>, Tags...>(detail::whole_sort<Tags...>().values, x);
}

/// Where each element of `sort(x, tags...)` is in its vector, row or column, as a `std::uint64_t`.
template <array_operand X, class... Tags>
  requires detail::sort_tags<Tags...>
[[nodiscard]] auto argsort(const X& x, Tags... /*tags*/) {
  return detail::ordered<std::uint64_t, Tags...>(detail::whole_sort<Tags...>().positions, x);
}

/// Sets `values = sort(x, tags...)` and `indices = argsort(x, tags...)` by one sort. The indices
/// may be of any integer type that holds them.
template <array_operand X, class Values, class Indices, class... Tags>
  requires detail::sort_targets<X, Values, Indices> && detail::sort_tags<Tags...>
void sort(const X& x, Values&& values, Indices&& indices, Tags... /*tags*/) {
  detail::assign_ordered<Tags...>(detail::whole_sort<Tags...>(), x, 0, values, indices);
}

/// The `k` greatest elements, the greatest first: the start of `sort(x, descending)`, but sooner.
/// A `k` beyond the length of the vector, row or column is a `shape_error`.
template <array_operand X, class... Each>
  requires detail::line_tags<Each...>
[[nodiscard]] auto top_k(const X& x, std::size_t k, Each... /*each*/) {
  return detail::ordered<detail::value_of<X>, Each...>(detail::operations::greatest.values, x, k);
}

/// The indices of the elements of `top_k`.
template <array_operand X, class... Each>
  requires detail::line_tags<Each...>
[[nodiscard]] auto argtop_k(const X& x, std::size_t k, Each... /*each*/) {
  return detail::ordered<std::uint64_t, Each...>(detail::operations::greatest.positions, x, k);
}

/// Sets `values = top_k(x, k)` and `indices = argtop_k(x, k)` at once.
template <array_operand X, class Values, class Indices, class... Each>
  requires detail::sort_targets<X, Values, Indices> && detail::line_tags<Each...>
void top_k(const X& x, std::size_t k, Values&& values, Indices&& indices, Each... /*each*/) {
  detail::assign_ordered<Each...>(detail::operations::greatest, x, k, values, indices);
}

/// The `k` least elements, the least first. See `top_k`.
template <array_operand X, class... Each>
  requires detail::line_tags<Each...>
[[nodiscard]] auto bottom_k(const X& x, std::size_t k, Each... /*each*/) {
  return detail::ordered<detail::value_of<X>, Each...>(detail::operations::least.values, x, k);
}

/// The indices of the elements of `bottom_k`.
template <array_operand X, class... Each>
  requires detail::line_tags<Each...>
[[nodiscard]] auto argbottom_k(const X& x, std::size_t k, Each... /*each*/) {
  return detail::ordered<std::uint64_t, Each...>(detail::operations::least.positions, x, k);
}

/// Sets `values = bottom_k(x, k)` and `indices = argbottom_k(x, k)` at once.
template <array_operand X, class Values, class Indices, class... Each>
  requires detail::sort_targets<X, Values, Indices> && detail::line_tags<Each...>
void bottom_k(const X& x, std::size_t k, Values&& values, Indices&& indices, Each... /*each*/) {
  detail::assign_ordered<Each...>(detail::operations::least, x, k, values, indices);
}

}  // namespace linalg
}  // namespace perch
