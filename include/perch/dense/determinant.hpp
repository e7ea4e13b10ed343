/// \file
/// Determinants from the pivots of a factorization.
#pragma once

#include <perch/dense/exponents.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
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
  /// Multiplies by `term` times 2^`shift`.
  void multiply(T term, int shift = 0) {
    fraction_ = normalized(fraction_ * normalized(term));
    exponent_ += shift;
  }

  [[nodiscard]] T value() const {
    return shifted<T>(fraction_, static_cast<int>(std::clamp(exponent_, -9999L, 9999L)));
  }

  [[nodiscard]] signed_logarithm<T> logarithm() const {
    if (is_zero(fraction_)) {
      return {0, infinity_of<real_of<T>>(true)};
    }
    const double log_abs =
        std::log(std::abs(fraction_)) + static_cast<double>(exponent_) * std::numbers::ln2;
    return {static_cast<T>(phase_of(fraction_)), static_cast<real_of<T>>(log_abs)};
  }

 private:
  using wide = double_of<T>;

  /// Moves a value's power of two into `exponent_`, and leaves its larger part between 1 and 2.
  template <solver_element Term>
  wide normalized(Term value) {
    const int exponent = is_zero(value) ? 0 : exponent_of(value) - 1;
    exponent_ += exponent;
    return shifted<wide>(value, -exponent);
  }

  wide fraction_ = 1;
  long exponent_ = 0;
};

}  // namespace detail::dense
}  // namespace perch
