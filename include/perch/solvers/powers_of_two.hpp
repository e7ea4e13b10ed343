/// \file
/// Scaling by powers of two, which is exact. It takes a problem from either end of its type's range
/// to the middle, where squares and quotients are safe. A shift is the exponent of such a factor.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/expression.hpp>
#include <perch/reductions.hpp>
#include <perch/scalar.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstdlib>
#include <limits>

namespace perch::detail {

template <element T>
inline constexpr int max_exponent_of = std::numeric_limits<real_of<T>>::max_exponent;

template <element T>
inline constexpr double epsilon_of = std::numeric_limits<real_of<T>>::epsilon();

/// Waits for a device scalar that is real but for rounding.
template <element T>
double real_value(const scalar<T>& number) {
  return static_cast<double>(std::real(static_cast<T>(number)));
}

/// Two to the `shift`, or the nearest to that whose reciprocal is a normal number of `T` too.
template <element T>
double power_of_two(int shift) {
  return std::ldexp(1.0, std::clamp(shift, 2 - max_exponent_of<T>, max_exponent_of<T> - 2));
}

/// A power of two as factors for before and after a linear map. Only a large one needs the first:
/// without it, the map itself would leave the range.
template <element T>
struct split_power {
  explicit split_power(int shift) {
    const int first = std::abs(shift) > max_exponent_of<T> / 2 ? shift / 2 : 0;
    before = power_of_two<T>(first);
    after = power_of_two<T>(shift - first);
  }

  double before;
  double after;
};

/// `x` times two to the `shift`, which need not itself be representable.
template <perch::operand X>
auto times_power_of_two(const X& x, int shift) {
  const split_power<value_of<X>> power(shift);
  return power.after * (power.before * x);
}

/// The shift that takes a size with this exponent to 1, or none if it is safe as it is. There is
/// less room below, because residuals shrink.
template <element T>
int shift_to_one(int exponent) {
  const bool is_safe = exponent >= -max_exponent_of<T> / 6 && exponent <= max_exponent_of<T> / 4;
  return is_safe ? 0 : -exponent;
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
template <element T, std::invocable<int> Norm>
wide_norm measure(const Norm& norm_with) {
  const double plain = norm_with(0);
  if (is_finite(plain) && plain >= power_of_two<T>(-max_exponent_of<T> * 3 / 4)) {
    return {plain};
  }
  const int shift = is_finite(plain) ? max_exponent_of<T> : -max_exponent_of<T>;
  const double shifted = norm_with(shift);
  return is_finite(shifted) && shifted > 0 ? wide_norm{shifted, shift} : wide_norm{plain};
}

/// The Euclidean norm of all the elements.
template <array_operand X>
wide_norm wide_norm_of(const X& x) {
  return measure<value_of<X>>([&](int shift) {
    return real_value(shift == 0 ? norm_frobenius(x)
                                 : norm_frobenius(times_power_of_two(x, shift)));
  });
}

/// The shift that makes a matrix's entries safe to factor. Huge ones come down only until they and
/// the least are equally far from 1, so that none is lost.
template <array_operand X>
int balancing_shift(const X& entries) {
  using limits = std::numeric_limits<real_of<value_of<X>>>;
  const int exponent = entries.size() == 0 ? 0 : wide_norm_of(entries).exponent();
  if (const int shift = shift_to_one<value_of<X>>(exponent); shift >= 0) {
    return shift;
  }
  const auto sizes = element_abs(entries);
  const double least = real_value(min(where(sizes > 0, sizes, limits::max())));
  const int least_exponent = std::min(std::ilogb(std::max<double>(least, limits::min())), exponent);
  return std::min(0, -(exponent + least_exponent) / 2);
}

}  // namespace perch::detail
