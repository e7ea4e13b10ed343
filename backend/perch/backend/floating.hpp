/// \file
/// Tests for NaN and infinity that hold under the user's `-ffast-math`, which removes those of
/// `<cmath>` and may turn any comparison with NaN round.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>

namespace perch::detail {

inline constexpr std::uint64_t infinity_bits = 0x7ffULL << 52;

/// `std::bit_cast`, by a way on which the compiler can assume nothing about the bits.
template <class Bits, class Real>
Bits hidden_bits(Real value) {
  const volatile auto bits = std::bit_cast<Bits>(value);
  return bits;
}

/// The bits of |value|.
inline std::uint64_t magnitude_bits(double value) {
  return hidden_bits<std::uint64_t>(value) & ~(1ULL << 63);
}

inline bool is_nan(double value) { return magnitude_bits(value) > infinity_bits; }
inline bool is_infinite(double value) { return magnitude_bits(value) == infinity_bits; }
inline bool is_finite(double value) { return magnitude_bits(value) < infinity_bits; }

template <class Real>
bool is_finite(std::complex<Real> value) {
  return is_finite(value.real()) && is_finite(value.imag());
}

}  // namespace perch::detail
