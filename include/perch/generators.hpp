/// \file
/// Vectors and matrices that are computed where they are used, and take no memory.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/map/gather.hpp>
#include <perch/container/slice.hpp>
#include <perch/expression.hpp>
#include <perch/expression/procedure.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch {
namespace detail {

template <element T, int Rank>
auto filled(std::size_t rows, std::size_t cols, T value) {
  checked_bytes({element_type::u8, Rank}, rows, cols);
  return make_constant<T, Rank>(value, rows, cols);
}

template <element T>
auto unit(std::size_t size, std::size_t index) {
  if (index >= size) {
    fail<shape_error>({"index ", index, " is out of range for a unit vector of size ", size});
  }
  return cast_elements<T>(make_positions<1>({0, size, 1, 1, 0}) == index);
}

inline auto row_numbers(std::size_t rows, std::size_t cols) {
  return make_positions<2>({0, rows, cols, 1, 0});
}
inline auto column_numbers(std::size_t rows, std::size_t cols) {
  return make_positions<2>({0, rows, cols, 0, 1});
}

template <element T>
auto identity(std::size_t rows, std::size_t cols) {
  return cast_elements<T>(row_numbers(rows, cols) == column_numbers(rows, cols));
}

/// Uniform numbers have as many random bits as the type stores, so that none rounds up to 1.
template <real_element T>
inline constexpr function uniform = costly(std::same_as<T, double>  ? "UNIFORM(a, b, 53)"
                                           : std::same_as<T, float> ? "UNIFORM(a, b, 24)"
                                           : std::same_as<T, half>  ? "UNIFORM(a, b, 11)"
                                                                    : "UNIFORM(a, b, 8)",
                                           sources::random)
                                        .converting();

template <real_element T>
inline constexpr function normal =
    costly(std::same_as<T, double> ? "NORMAL(a, b, 53)" : "NORMAL(a, b, 24)", sources::random)
        .converting();

template <real_element T, int Rank>
auto random(const function& distribution, std::size_t rows, std::size_t cols, std::uint64_t seed) {
  return make_call<T>({&distribution}, make_positions<Rank>(dense_window(rows, cols, false)),
                      make_constant<std::uint64_t>(seed));
}

/// A generator, which may name the device of a container that has none when it is assigned.
template <class Expression>
class placed : public Expression {
 public:
  placed(const Expression& values, std::optional<device> place)
      : Expression(values), place_(place ? &context_of(*place) : nullptr) {}

  friend device_context* first_device_of(const placed& self) { return self.place_; }

 private:
  device_context* place_;
};

/// A matrix that knows its one diagonal, so that its sum with a sparse matrix can stay sparse.
template <class Expression, class Elements>
struct diagonal_matrix : Expression {
  diagonal_matrix(const Expression& dense, Elements elements, std::ptrdiff_t offset)
      : Expression(dense), diagonal_elements(std::move(elements)), diagonal_offset(offset) {}

  Elements diagonal_elements;
  std::ptrdiff_t diagonal_offset;
};

}  // namespace detail

/// `size` copies of `value`. With `place`, as with each type here, an unbound container that is
/// assigned the generator itself goes to that device.
template <element T>
struct scalar_vector : detail::placed<decltype(detail::filled<T, 1>(0, 0, T{}))> {
  scalar_vector(std::size_t size, T value, std::optional<device> place = {})
      : scalar_vector::placed(detail::filled<T, 1>(size, 1, value), place) {}
};

template <element T>
struct zero_vector : scalar_vector<T> {
  explicit zero_vector(std::size_t size, std::optional<device> place = {})
      : scalar_vector<T>(size, T{}, place) {}
};

template <element T>
struct one_vector : scalar_vector<T> {
  explicit one_vector(std::size_t size, std::optional<device> place = {})
      : scalar_vector<T>(size, T(1), place) {}
};

/// Zeros, with a one at `index`.
template <element T>
struct unit_vector : detail::placed<decltype(detail::unit<T>(0, 0))> {
  unit_vector(std::size_t size, std::size_t index, std::optional<device> place = {})
      : unit_vector::placed(detail::unit<T>(size, index), place) {}
};

/// `rows` by `cols` copies of `value`.
template <element T>
struct scalar_matrix : detail::placed<decltype(detail::filled<T, 2>(0, 0, T{}))> {
  scalar_matrix(std::size_t rows, std::size_t cols, T value, std::optional<device> place = {})
      : scalar_matrix::placed(detail::filled<T, 2>(rows, cols, value), place) {}
};

template <element T>
struct zero_matrix : scalar_matrix<T> {
  zero_matrix(std::size_t rows, std::size_t cols, std::optional<device> place = {})
      : scalar_matrix<T>(rows, cols, T{}, place) {}
};

template <element T>
struct identity_matrix : detail::placed<decltype(detail::identity<T>(0, 0))> {
  explicit identity_matrix(std::size_t size, std::optional<device> place = {})
      : identity_matrix(size, size, place) {}
  identity_matrix(std::size_t rows, std::size_t cols, std::optional<device> place = {})
      : identity_matrix::placed(detail::identity<T>(rows, cols), place) {}
};

inline namespace linalg {

/// The vector `start`, `start + step`, `start + 2 * step`, ...
template <element T>
[[nodiscard]] auto iota(std::size_t size, detail::promoted<T> start = 0,
                        detail::promoted<T> step = 1) {
  const auto counted =
      element_cast<detail::promoted<T>>(detail::make_positions<1>({0, size, 1, 1, 0}));
  return detail::unrounded_as<T>(start + step * counted);
}

/// Uniform numbers in [0, 1). Each depends only on `seed` and its index, and is the same to the bit
/// on every device.
template <real_element T>
[[nodiscard]] auto random_uniform(std::size_t size, std::uint64_t seed) {
  return detail::random<T, 1>(detail::uniform<T>, size, 1, seed);
}

/// The numbers of the vector with the same seed, row by row, whatever layout they are stored in.
template <real_element T>
[[nodiscard]] auto random_uniform(std::size_t rows, std::size_t cols, std::uint64_t seed) {
  return detail::random<T, 2>(detail::uniform<T>, rows, cols, seed);
}

/// Standard normal numbers. Devices agree on them to within the rounding of `log` and `cospi`.
template <real_element T>
[[nodiscard]] auto random_normal(std::size_t size, std::uint64_t seed) {
  return detail::random<T, 1>(detail::normal<T>, size, 1, seed);
}

template <real_element T>
[[nodiscard]] auto random_normal(std::size_t rows, std::size_t cols, std::uint64_t seed) {
  return detail::random<T, 2>(detail::normal<T>, rows, cols, seed);
}

/// The square matrix that has `x` as its diagonal `k`, and zeros elsewhere.
template <vector_operand X>
[[nodiscard]] auto diag(const X& x, std::ptrdiff_t k = 0) {
  const auto [first_row, first_col] = detail::diagonal_start(k);
  const std::size_t length = x.size();
  const std::size_t size = length + first_row + first_col;
  const auto i = detail::row_numbers(size, size);
  const auto j = detail::column_numbers(size, size);
  const auto along = element_min(k < 0 ? j : i, length - 1);
  const auto values =
      detail::make_node<detail::value_of<X>, 2>({&detail::operations::unchecked_gather}, x, along);
  return detail::diagonal_matrix(where(i + first_col == j + first_row, values, 0),
                                 detail::shared_operand(x), k);
}

}  // namespace linalg
}  // namespace perch

#include <perch/backend/restore_macros.hpp>
