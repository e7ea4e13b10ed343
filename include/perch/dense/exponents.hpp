/// \file
/// Powers of two on the host. Numbers are taken apart and put together by their bits, because the
/// user's `-ffast-math` makes arithmetic drop subnormals and lets the compiler rule out infinities.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/expression/concepts.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace perch::detail::dense {

/// These lie far below and above the exponents of all other numbers.
inline constexpr int exponent_of_zero = -(1 << 20);
inline constexpr int exponent_of_non_finite = 1 << 20;

/// The layout of IEEE 754.
template <std::floating_point Real>
struct binary_format {
  using limits = std::numeric_limits<Real>;
  using bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int fraction_width = limits::digits - 1;
  static constexpr int least_power = limits::min_exponent - limits::digits;
  static constexpr bits sign = bits{1} << (8 * sizeof(Real) - 1);
  static constexpr bits leading_one = bits{1} << fraction_width;
  static constexpr bits infinity = sign - leading_one;

  static bits bits_of(Real value) { return hidden_bits<bits>(value); }
  static Real value_of(bits pattern) { return std::bit_cast<Real>(hidden_bits<bits>(pattern)); }
};

template <std::floating_point Real>
Real infinity_of(bool negative = false) {
  using format = binary_format<Real>;
  return format::value_of(format::infinity | (negative ? format::sign : 0));
}

/// A number as `significand * 2^power`, with its sign apart.
struct unpacked {
  template <std::floating_point Real>
  explicit unpacked(Real value) {
    using format = binary_format<Real>;
    const auto bits = format::bits_of(value);
    const auto size = bits & ~format::sign;
    const auto field = static_cast<int>(size >> format::fraction_width);
    negative = bits != size;
    significand = size % format::leading_one + (field > 0 ? format::leading_one : 0);
    power = format::least_power + std::max(field - 1, 0);
    if (size >= format::infinity) {
      exponent = exponent_of_non_finite;
    } else if (size != 0) {
      exponent = power + std::numeric_limits<std::uint64_t>::digits - std::countl_zero(significand);
    }
  }

  bool negative = false;
  std::uint64_t significand = 0;
  int power = 0;
  int exponent = exponent_of_zero;  ///< As `std::frexp` counts it.
};

/// The `e` for which the size of `value`, or of its larger part, is in [2^(e - 1), 2^e).
template <solver_element T>
int exponent_of(T value) {
  if constexpr (complex_element<T>) {
    return std::max(exponent_of(value.real()), exponent_of(value.imag()));
  } else {
    return unpacked(value).exponent;
  }
}

template <solver_element T>
bool is_zero(T value) {
  return exponent_of(value) == exponent_of_zero;
}

/// `value` times 2^`shift`, rounded once to a `To`, which may be subnormal or infinite. What is not
/// finite gives an infinity.
template <solver_element To, solver_element From>
  requires(complex_element<To> == complex_element<From>)
To shifted(From value, int shift) {
  if constexpr (complex_element<To>) {
    return {shifted<real_of<To>>(value.real(), shift), shifted<real_of<To>>(value.imag(), shift)};
  } else {
    using format = binary_format<To>;
    const unpacked parts(value);
    const auto significand = static_cast<double>(parts.significand);
    const int power = parts.power + shift;
    const int exponent = parts.significand == 0 ? exponent_of_zero : parts.exponent + shift;
    auto size = format::infinity;
    if (exponent < format::limits::min_exponent) {
      const double units = std::ldexp(significand, power - format::least_power);
      size = static_cast<typename format::bits>(std::llrint(units));
    } else if (exponent <= format::limits::max_exponent) {
      // The result is a normal double, so adding to its exponent does what the slower `ldexp`
      // would.
      const auto step = static_cast<std::uint64_t>(power) << binary_format<double>::fraction_width;
      const auto scaled = std::bit_cast<double>(std::bit_cast<std::uint64_t>(significand) + step);
      size = format::bits_of(static_cast<To>(scaled));
    }
    return format::value_of(size | (parts.negative ? format::sign : 0));
  }
}

/// The modulus of the finite `value`, times 2^`shift`.
template <solver_element T>
double modulus_of(T value, int shift = 0) {
  const auto real = shifted<double>(std::real(value), shift);
  if constexpr (complex_element<T>) {
    if (!is_zero(value.imag())) {
      return std::hypot(real, shifted<double>(value.imag(), shift));
    }
  }
  return std::abs(real);
}

/// The finite `value` over its modulus, and one for zero.
template <solver_element T>
T phase_of(T value) {
  if (is_zero(value)) {
    return 1;
  }
  if constexpr (complex_element<T>) {
    if (!is_zero(value.imag())) {
      const auto fraction = shifted<std::complex<double>>(value, -exponent_of(value));
      return static_cast<T>(fraction / std::abs(fraction));
    }
  }
  return unpacked(std::real(value)).negative ? T(-1) : T(1);
}

}  // namespace perch::detail::dense
