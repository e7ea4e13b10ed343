/// \file
/// The bodies of `determinant.hpp`.
#pragma once

#include <perch/dense/determinant.hpp>
#include <perch/dense/exponents.hpp>

#include <cmath>
#include <numbers>

namespace perch::detail::dense {

PERCH_DECL void long_product::multiply(wide term, int shift) {
  fraction_ = normalized(fraction_ * normalized(term));
  exponent_ += shift;
}

PERCH_DECL signed_logarithm<wide> long_product::wide_logarithm() const {
  if (is_zero(fraction_)) {
    return {0, infinity_of<double>(true)};
  }
  return {phase_of(fraction_),
          std::log(modulus_of(fraction_)) + static_cast<double>(exponent_) * std::numbers::ln2};
}

PERCH_DECL wide long_product::normalized(wide value) {
  const int exponent = is_zero(value) ? 0 : exponent_of(value) - 1;
  exponent_ += exponent;
  return shifted<wide>(value, -exponent);
}

}  // namespace perch::detail::dense
