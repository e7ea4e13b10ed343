/// \file
/// Scaling by powers of two, which is exact. It takes a problem from either end of its type's range
/// to the middle, where squares and quotients are safe. A shift is the exponent of such a factor.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <limits>

namespace perch::detail::iterative {

constexpr int max_exponent_of(element_type type) {
  return needs_double(type) ? std::numeric_limits<double>::max_exponent
                            : std::numeric_limits<float>::max_exponent;
}

constexpr double epsilon_of(element_type type) {
  return needs_double(type) ? std::numeric_limits<double>::epsilon()
                            : std::numeric_limits<float>::epsilon();
}

/// `value` times two to the `shift`, rounded to the precision and range of `type`.
inline double shifted_number(double value, int shift, element_type type) {
  return needs_double(type) ? std::ldexp(value, shift)
                            : std::ldexp(static_cast<float>(value), shift);
}

inline number shifted_number(number value, int shift, element_type type) {
  return {shifted_number(value.real(), shift, type), shifted_number(value.imag(), shift, type)};
}

/// Two to the `shift`, or the nearest to that whose reciprocal is a normal number of `type` too.
inline double power_of_two(int shift, element_type type) {
  return std::ldexp(1.0, std::clamp(shift, 2 - max_exponent_of(type), max_exponent_of(type) - 2));
}

/// A power of two as factors for before and after a linear map. Only a large one needs the first:
/// without it, the map itself would leave the range.
struct split_power {
  split_power(int shift, element_type type) {
    const int first = std::abs(shift) > max_exponent_of(type) / 2 ? shift / 2 : 0;
    before = power_of_two(first, type);
    after = power_of_two(shift - first, type);
  }

  double before;
  double after;
};

/// `x` times two to the `shift`, which need not itself be representable.
inline any_expression times_power_of_two(const any_expression& x, int shift) {
  const split_power power(shift, x.type());
  return shift == 0 ? x : power.after * (power.before * x);
}

/// The shift that takes a size with this exponent to 1, or none if it is safe as it is. There is
/// less room below, because residuals shrink.
inline int shift_to_one(int exponent, element_type type) {
  const int most = max_exponent_of(type);
  return exponent >= -most / 6 && exponent <= most / 4 ? 0 : -exponent;
}

/// A norm that may lie beyond the range of its type.
struct wide_norm {
  double shifted;  ///< The norm times two to the `shift`.
  int shift = 0;

  /// It is 0 for a norm of zero, infinity or NaN, which no scaling helps.
  [[nodiscard]] int exponent() const {
    return is_finite(shifted) && shifted > 0 ? std::ilogb(shifted) - shift : 0;
  }
};

/// \param norm_with Computes the norm after a shift. Only an extreme norm takes a second call.
template <std::invocable<int> Norm>
wide_norm measure(element_type type, const Norm& norm_with) {
  const int most = max_exponent_of(type);
  const double plain = norm_with(0);
  if (is_finite(plain) && plain >= power_of_two(-most * 3 / 4, type)) {
    return {plain};
  }
  const int shift = is_finite(plain) ? most : -most;
  const double shifted = norm_with(shift);
  return is_finite(shifted) && shifted > 0 ? wide_norm{shifted, shift} : wide_norm{plain};
}

/// The Euclidean norm of all the elements.
inline wide_norm wide_norm_of(const any_expression& x) {
  return measure(x.type(),
                 [&](int shift) { return real_value(norm_2(times_power_of_two(x, shift))); });
}

}  // namespace perch::detail::iterative
