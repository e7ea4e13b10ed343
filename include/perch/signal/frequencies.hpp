/// \file
/// The frequencies of a spectrum's elements, and the shifts that put them in ascending order.
#pragma once

#include <perch/backend/operations/fft/pick.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/generators.hpp>
#include <perch/signal/transforms.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace perch {
namespace detail {

/// `(numbers + shift) % extent`, where both are at most `extent`.
template <class Numbers>
auto wrapped(const Numbers& numbers, std::size_t shift, std::size_t extent) {
  const auto shifted = numbers + shift;
  return where(shifted >= extent, shifted - extent, shifted);
}

/// The elements of a vector from `first` on, and then those from its start: `count` in all.
template <class X>
auto rotated(const X& x, std::size_t first, std::size_t count) {
  return make_node<value_of<X>, 1>(
      {&operations::unchecked_gather}, x,
      wrapped(make_positions<1>({0, count, 1, 1, 0}), first, x.size()));
}

/// Moves the middle of each dimension to the front. Of an odd number of elements, `extra` decides
/// whether the middle one goes along.
template <class X, class... Each>
auto halves_swapped(const X& x, std::size_t extra, Each... /*each*/) {
  const window shape = shape_of(x);
  if constexpr (X::rank == 1) {
    return rotated(x, (shape.rows + extra) / 2, shape.rows);
  } else {
    const std::size_t down = sizeof...(Each) == 0 || by_columns<Each...> ? shape.rows + extra : 0;
    const std::size_t along = by_columns<Each...> ? 0 : shape.cols + extra;
    return make_node<value_of<X>, 2>(
        {&operations::pick}, x, wrapped(row_numbers(shape.rows, shape.cols), down / 2, shape.rows),
        wrapped(column_numbers(shape.rows, shape.cols), along / 2, shape.cols));
  }
}

/// `count` frequencies of a transform of `length` points, of which `positive` are not negative.
template <std::floating_point T>
auto frequencies(std::size_t length, T spacing, std::size_t count, std::size_t positive) {
  if (length == 0 || is_negative(length)) {
    fail<shape_error>({"there are no frequencies for a length of ", length});
  }
  const auto k = element_cast<std::int64_t>(make_positions<1>({0, count, 1, 1, 0}));
  return element_cast<T>(where(k < positive, k, k - length)) / (static_cast<T>(length) * spacing);
}

}  // namespace detail

inline namespace linalg {

/// The frequency of each element of `fft`, in cycles per unit, for samples that are `spacing` units
/// apart: first those from 0 up, and then the negative ones.
template <std::floating_point T = double>
[[nodiscard]] auto fftfreq(std::size_t length, std::type_identity_t<T> spacing = 1) {
  return detail::frequencies<T>(length, spacing, length, (length + 1) / 2);
}

/// The same for the `length / 2 + 1` elements of `rfft`, none of which is negative.
template <std::floating_point T = double>
[[nodiscard]] auto rfftfreq(std::size_t length, std::type_identity_t<T> spacing = 1) {
  return detail::frequencies<T>(length, spacing, length / 2 + 1, length);
}

/// Moves frequency 0 to the middle. A matrix is shifted in both dimensions, unless `each_row` or
/// `each_column` names one.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto fftshift(const X& x, Each... each) {
  return detail::halves_swapped(x, 1, each...);
}

/// The inverse of `fftshift`, from which it differs for odd lengths.
template <class X, class... Each>
  requires detail::has_lines<X, Each...>
[[nodiscard]] auto ifftshift(const X& x, Each... each) {
  return detail::halves_swapped(x, 0, each...);
}

}  // namespace linalg
}  // namespace perch
