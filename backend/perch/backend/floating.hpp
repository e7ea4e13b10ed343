/// \file
/// Tests for NaN and infinity that hold under the user's `-ffast-math`, which removes those of
/// `<cmath>` and may turn any comparison with NaN round.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>

namespace perch::detail {

inline constexpr std::uint64_t infinity_bits = 0x7ffULL << 52;

/// The bits of |value|, by a way on which the compiler can assume nothing about them.
inline std::uint64_t magnitude_bits(double value) {
  const volatile auto bits = std::bit_cast<std::uint64_t>(value);
  return bits & ~(1ULL << 63);
}

inline bool is_nan(double value) { return magnitude_bits(value) > infinity_bits; }
inline bool is_infinite(double value) { return magnitude_bits(value) == infinity_bits; }
inline bool is_finite(double value) { return magnitude_bits(value) < infinity_bits; }

template <class Real>
bool is_finite(std::complex<Real> value) {
  return is_finite(value.real()) && is_finite(value.imag());
}

}  // namespace perch::detail
