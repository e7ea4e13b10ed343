/// \file
/// Determinants from the pivots of a factorization.
#pragma once

#include <perch/dense/operands.hpp>

#include <cmath>
#include <complex>
#include <concepts>
#include <numbers>

namespace perch {

/// The number `sign * exp(log_abs)`, which may lie far outside the range of `T`.
template <solver_element T>
struct signed_logarithm {
  T sign;                      ///< Of modulus one, or zero for zero.
  detail::real_of<T> log_abs;  ///< Minus infinity for zero.
};

namespace detail::dense {

/// A product that is kept as a fraction and a power of two, so that it cannot overflow on the way.
template <solver_element T>
class long_product {
 public:
  void multiply(T term) { fraction_ = normalized(fraction_ * normalized(term)); }

  [[nodiscard]] T value() const {
    return static_cast<T>(
        shifted(fraction_, static_cast<int>(std::clamp(exponent_, -9999L, 9999L))));
  }

  [[nodiscard]] signed_logarithm<T> logarithm() const {
    const double size = std::abs(fraction_);
    return {static_cast<T>(size > 0 ? fraction_ / size : fraction_),
            static_cast<real_of<T>>(std::log(size) +
                                    static_cast<double>(exponent_) * std::numbers::ln2)};
  }

 private:
  using wide = double_of<T>;

  static wide shifted(wide value, int exponent) {
    if constexpr (complex_element<T>) {
      return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
    } else {
      return std::ldexp(value, exponent);
    }
  }

  /// Moves a value's power of two into `exponent_`.
  wide normalized(wide value) {
    const double size = std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
    const int exponent = size > 0 ? std::ilogb(size) : 0;
    exponent_ += exponent;
    return shifted(value, -exponent);
  }

  wide fraction_ = 1;
  long exponent_ = 0;
};

}  // namespace detail::dense
}  // namespace perch
