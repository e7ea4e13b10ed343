/// \file
/// The two 16-bit floating-point types. They are for storage: arithmetic on them is in float.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace perch {
namespace detail {

template <class Number>
concept arithmetic = std::is_arithmetic_v<Number>;

/// A real number that lies among the floats just where `value` does.
template <arithmetic Number>
constexpr auto comparable_to_floats(Number value) noexcept {
  if constexpr (std::is_floating_point_v<Number>) {
    return value;
  } else if constexpr (sizeof(Number) < sizeof(double)) {
    return static_cast<double>(value);
  } else {
    // Where long double is double, it cannot hold every integer. So the lowest bits become one.
    constexpr Number low_bits = 0xfff;
    const auto plain = static_cast<double>(value);
    const bool is_exact = (plain > -0x1p53 && plain < 0x1p53) || (value & low_bits) == 0;
    return is_exact ? plain : static_cast<double>((value & ~low_bits) | 0x800);
  }
}

/// The float beside `value` whose last bit is set, unless `value` is a float. Rounding that to a
/// narrower type is like rounding `value` itself, where the nearest float might fall on a tie.
template <arithmetic Number>
constexpr float rounded_to_odd(Number value) noexcept {
  const auto exact = comparable_to_floats(value);
  const auto nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<std::uint32_t>(nearest);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  if (is_nan || nearest == exact) {
    return nearest;
  }
  const bool is_too_large = exact < 0 ? nearest < exact : nearest > exact;
  return std::bit_cast<float>((is_too_large ? bits - 1 : bits) | 1U);
}

}  // namespace detail

/// IEEE 754 binary16: 11 significant bits, up to 65504. Conversion rounds to the nearest even.
class half {
 public:
  half() = default;

  constexpr half(float value) noexcept {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = bits & 0x7fffffffU;
    std::uint32_t narrow = 0x7e00;  // NaN
    if (size < 0x38800000U) {
      // Below 2^-14 the spacing is that of floats near a half, so an addition does the rounding.
      narrow = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7ffU;
    } else if (size < 0x47800000U) {
      narrow = (size - exponent_shift + 0xfffU + (size >> 13 & 1U)) >> 13;
    } else if (size <= 0x7f800000U) {
      narrow = 0x7c00;  // Infinity
    }
    bits_ = static_cast<std::uint16_t>((bits >> 16 & 0x8000U) | narrow);
  }

  template <detail::arithmetic Number>
  constexpr half(Number value) noexcept : half(detail::rounded_to_odd(value)) {}

  constexpr operator float() const noexcept {
    const std::uint32_t size = bits_ & 0x7fffU;
    const float magnitude = size < 0x400U    ? static_cast<float>(size) * 0x1p-24F
                            : size < 0x7c00U ? std::bit_cast<float>((size << 13) + exponent_shift)
                                             : std::bit_cast<float>(size << 13 | 0x7f800000U);
    return (bits_ & 0x8000U) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr std::uint32_t exponent_shift = (127U - 15U) << 23;

  std::uint16_t bits_ = 0;
};

/// The upper half of a float: 8 significant bits, and float's range. Conversion rounds to the
/// nearest even.
class bfloat16 {
 public:
  bfloat16() = default;

  constexpr bfloat16(float value) noexcept {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
    bits_ = static_cast<std::uint16_t>(
        (is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
  }

  template <detail::arithmetic Number>
  constexpr bfloat16(Number value) noexcept : bfloat16(detail::rounded_to_odd(value)) {}

  constexpr operator float() const noexcept {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits_) << 16);
  }

 private:
  std::uint16_t bits_ = 0;
};

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
