/// \file
/// Copies between the host and a container or view.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/elements.hpp>
#include <perch/container/iterator.hpp>
#include <perch/container/mistakes.hpp>
#include <perch/container/slice.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/ownership.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {

/// A contiguous range of `T` on the host, such as a `std::vector`, a `std::span` or an array.
template <class Host, class T>
concept host_range_of = requires(Host& host) {
  { std::data(host) } -> std::convertible_to<const T*>;
  { std::size(host) } -> std::convertible_to<std::size_t>;
} && !requires(Host& host) { host.innerStride(); };  // Eigen's types have `<perch/eigen.hpp>`.

/// The same, with elements that can be written.
template <class Host, class T>
concept writable_host_range_of = host_range_of<Host, T> && requires(Host& host) {
  { std::data(host) } -> std::same_as<T*>;
};

namespace detail {

template <class Host>
using host_element = std::remove_cvref_t<decltype(*std::data(std::declval<Host&>()))>;

/// A contiguous range of numbers of some other type than `T`.
template <class Host, class T>
concept other_host_range =
    (element<host_element<Host>> || std::is_arithmetic_v<host_element<Host>>) &&
    host_range_of<Host, host_element<Host>> && !std::same_as<host_element<Host>, T>;

/// Rounds if it must, but drops neither an imaginary part nor a fraction, nor wraps an integer.
template <class To, class From>
To converted_number(const From& number) {
  if constexpr (std::same_as<To, From>) {
    return number;
  } else {
    return static_cast<To>(host_value<To>(number));
  }
}

inline void check_host_size(std::size_t size, const tensor& elements) {
  if (size != elements.at.size()) {
    fail<shape_error>({"cannot copy between ", size, " elements on the host and ", elements.shape(),
                       size == 0             ? "; resize the host's side first"
                       : elements.at.empty() ? "; give the container its shape first"
                                             : ""});
  }
}

inline void check_host_shape(std::size_t rows, std::size_t cols, const tensor& elements) {
  if (rows != elements.at.rows || cols != elements.at.cols) {
    fail<shape_error>({"cannot copy between ", describe_shape(elements.type.rank, rows, cols),
                       " on the host and ", elements.shape()});
  }
}

template <class Rows>
std::size_t common_length(const Rows& rows, std::size_t if_none) {
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].size() != rows[0].size()) {
      fail<shape_error>({"row ", i, " on the host has ", rows[i].size(),
                         " elements, but row 0 has ", rows[0].size()});
    }
  }
  return rows.empty() ? if_none : rows[0].size();
}

/// Calls `write` with the elements of `target`, which takes the given shape if it has none yet.
template <class X, class Writer>
auto write_shaped(X& target, std::size_t rows, std::size_t cols, const Writer& write) {
  const tensor& own = tensor_of(target);
  if constexpr (requires { ownership_of(target); }) {
    if (!ownership_of(target).has_shape) {
      tensor fresh = allocate_tensor(own.device(), own.type, rows, cols);
      auto outcome = write(fresh);
      adopt_elements(target, std::move(fresh));
      return outcome;
    }
  }
  check_host_shape(rows, cols, own);
  return write(own);
}

/// The same for a flat range, which can give a vector its size but not a matrix its shape.
template <class X, class Writer>
auto write_flat(X& target, std::size_t size, const Writer& write) {
  if constexpr (X::rank == 1) {
    return write_shaped(target, size, 1, write);
  } else {
    check_host_size(size, tensor_of(target));
    return write(tensor_of(target));
  }
}

inline auto copying_from(const void* host) {
  return [host](const tensor& elements) {
    copy_from_host(host, elements);
    return completion();
  };
}

/// Sets each element of a matrix to `element_at(i, j)`.
template <class X, class Source>
void copy_by_index(std::size_t rows, std::size_t cols, const Source& element_at, X& x) {
  const window at = dense_window(rows, cols, tensor_of(x).type.column_major);
  std::vector<value_of<X>> packed(at.size());
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      packed[i * at.down + j * at.across] = converted_number<value_of<X>>(element_at(i, j));
    }
  }
  write_shaped(x, rows, cols, copying_from(packed.data()));
}

/// Calls `visit(i, j, value)` for each element of a matrix, which must have the given shape.
template <class T, class X, class Visit>
void visit_by_index(const X& x, std::size_t rows, std::size_t cols, const Visit& visit) {
  check_host_shape(rows, cols, tensor_of(x));
  const window at = dense_window(rows, cols, tensor_of(x).type.column_major);
  std::vector<value_of<X>> packed(at.size());
  copy_to_host(tensor_of(x), packed.data());
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      visit(i, j, converted_number<T>(packed[i * at.down + j * at.across]));
    }
  }
}

template <class T>
tensor elements_from(const vector_iterator<T>& first, std::size_t count) {
  const auto [whole, start] = position_of(first);
  return part_of(whole, slice(start, 1, count), range(0, 1));
}

}  // namespace detail

/// Copies a contiguous range to a device, a matrix in its own layout. The sizes must agree, unless
/// a vector has none yet. The range is free to reuse on return.
template <class Host, writable_operand X>
  requires array_operand<X> && host_range_of<const Host, detail::value_of<X>>
void copy(const Host& host, X&& x) {
  detail::write_flat(x, std::size(host), detail::copying_from(std::data(host)));
}

/// Copies to a contiguous range of the same size. It waits for `x`, and for nothing else.
template <stored_operand X, class Host>
  requires array_operand<X> && writable_host_range_of<Host, detail::value_of<X>>
void copy(const X& x, Host&& host) {
  detail::check_host_size(std::size(host), tensor_of(x));
  detail::copy_to_host(tensor_of(x), std::data(host));
}

/// Evaluates an expression, and copies it to a contiguous range: a matrix row by row.
template <array_operand X, class Host>
  requires(!stored_operand<X>) && writable_host_range_of<Host, detail::value_of<X>>
void copy(const X& x, Host&& host) {
  detail::statement work = detail::lowered(x);
  const detail::tensor value = detail::evaluate_new(work, nullptr, false);
  detail::check_host_size(std::size(host), value);
  detail::copy_to_host(value, std::data(host));
}

/// Converts on the host, as a number in an expression is converted: reals are rounded, an integer
/// that does not fit is an `error`, and a fraction or an imaginary part is never dropped.
template <class Host, writable_operand X>
  requires array_operand<X> && detail::other_host_range<const Host, detail::value_of<X>>
void copy(const Host& host, X&& x) {
  std::vector<detail::value_of<X>> packed(std::size(host));
  std::transform(std::data(host), std::data(host) + packed.size(), packed.begin(),
                 detail::converted_number<detail::value_of<X>, detail::host_element<Host>>);
  copy(packed, x);
}

/// The same, to the host.
template <array_operand X, class Host>
  requires detail::other_host_range<Host, detail::value_of<X>> &&
           writable_host_range_of<Host, detail::host_element<Host>>
void copy(const X& x, Host&& host) {
  std::vector<detail::value_of<X>> packed(std::size(host));
  copy(x, packed);
  std::transform(packed.begin(), packed.end(), std::data(host),
                 detail::converted_number<detail::host_element<Host>, detail::value_of<X>>);
}

/// The same as `to = from`.
template <array_operand X, writable_operand Y>
void copy(const X& from, Y&& to) {
  to = from;
}

/// As `copy`, but returns at once. Leave `host` alone until the completion is ready. Later
/// statements see the new elements.
template <class Host, writable_operand X>
  requires array_operand<X> && host_range_of<Host, detail::value_of<X>>
completion async_copy(Host& host, X&& x) {
  return detail::write_flat(x, std::size(host), [&](const detail::tensor& elements) {
    return detail::start_copy_from_host(std::data(host), elements);
  });
}

/// As `copy`, but returns at once. `host` gets the elements as they are after the statements so
/// far, and holds them once the completion is ready.
template <stored_operand X, class Host>
  requires array_operand<X> && writable_host_range_of<Host, detail::value_of<X>>
completion async_copy(const X& x, Host& host) {
  detail::check_host_size(std::size(host), tensor_of(x));
  return detail::start_copy_to_host(tensor_of(x), std::data(host));
}

/// Copies rows of equal length to a matrix of either layout.
template <element T, writable_operand X>
  requires matrix_operand<X>
void copy(const std::vector<std::vector<T>>& rows, X&& x) {
  detail::copy_by_index(
      rows.size(), detail::common_length(rows, x.size2()),
      [&](std::size_t i, std::size_t j) { return rows[i][j]; }, x);
}

/// Copies a matrix of either layout to rows that already have its shape.
template <stored_operand X, element T>
  requires matrix_operand<X>
void copy(const X& x, std::vector<std::vector<T>>& rows) {
  detail::visit_by_index<T>(x, rows.size(), detail::common_length(rows, x.size2()),
                            [&](std::size_t i, std::size_t j, T value) { rows[i][j] = value; });
}

/// Copies a range of the host to a vector, from `to` on.
template <std::input_iterator Host, element T>
  requires(!requires(Host at) { position_of(at); })
// NOLINTNEXTLINE(performance-unnecessary-value-param): an array must decay to a pointer.
vector_iterator<T> copy(Host first, Host last, const vector_iterator<T>& to) {
  const std::vector<T> packed(first, last);
  detail::copy_from_host(packed.data(), detail::elements_from(to, packed.size()));
  return to + std::ssize(packed);
}

/// Copies part of a vector to the host, or to another vector.
template <class T, class Target>
// NOLINTNEXTLINE(performance-unnecessary-value-param): an array must decay to a pointer.
Target copy(const vector_iterator<T>& first, const vector_iterator<T>& last, Target to) {
  const detail::tensor source =
      detail::elements_from(first, static_cast<std::size_t>(last - first));
  if constexpr (std::same_as<Target, vector_iterator<std::remove_const_t<T>>>) {
    detail::copy_elements(source, detail::elements_from(to, source.at.rows));
    return to + (last - first);
  } else {
    std::vector<std::remove_const_t<T>> packed(source.at.rows);
    detail::copy_to_host(source, packed.data());
    return std::copy(packed.begin(), packed.end(), to);
  }
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
