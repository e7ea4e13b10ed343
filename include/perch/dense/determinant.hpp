/// \file
/// Determinants from the pivots of a factorization.
#pragma once

#include <perch/dense/typed.hpp>

#include <algorithm>

namespace perch {

/// The number `sign * exp(log_abs)`, which may lie far outside the range of `T`.
template <solver_element T>
struct signed_logarithm {
  T sign;                      ///< Of modulus one, or zero for zero.
  detail::real_of<T> log_abs;  ///< Minus infinity for zero.
};

namespace detail::dense {

/// A product that is kept as a fraction and a power of two, so that it cannot overflow on the way.
class long_product {
 public:
  /// Multiplies by `term` times 2^`shift`.
  PERCH_DECL void multiply(wide term, int shift = 0);

  template <solver_element T>
  [[nodiscard]] T value() const {
    return narrowed<T>(fraction_, static_cast<int>(std::clamp(exponent_, -9999L, 9999L)));
  }

  template <solver_element T>
  [[nodiscard]] signed_logarithm<T> logarithm() const {
    const signed_logarithm<wide> whole = wide_logarithm();
    return {narrowed<T>(whole.sign), narrowed<real_of<T>>(whole.log_abs)};
  }

 private:
  [[nodiscard]] PERCH_DECL signed_logarithm<wide> wide_logarithm() const;

  /// Moves a value's power of two into `exponent_`, and leaves its larger part between 1 and 2.
  PERCH_DECL wide normalized(wide value);

  wide fraction_ = 1;
  long exponent_ = 0;
};

}  // namespace detail::dense
}  // namespace perch
