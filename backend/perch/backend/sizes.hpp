/// \file
/// Arithmetic on sizes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace perch::detail {

/// Whether a size or an index was negative before it became unsigned.
constexpr bool is_negative(std::size_t value) { return static_cast<std::ptrdiff_t>(value) < 0; }

constexpr std::size_t divide_up(std::size_t value, std::size_t step) {
  return value / step + (value % step != 0 ? 1 : 0);
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

/// The exponent of a power of two.
constexpr std::size_t exponent(std::size_t power) {
  return static_cast<std::size_t>(std::countr_zero(power));
}

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Sizes come in classes, so that a freed block fits later requests: eight classes between powers
/// of two, and never more than a huge page apart.
constexpr std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 256, huge_page_bytes);
  return round_up(std::max<std::size_t>(bytes, 1), step);
}

}  // namespace perch::detail
