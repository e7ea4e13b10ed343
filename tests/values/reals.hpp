// Real numbers from all over a type's range, and errors in units in the last place.
#pragma once

#include "support.hpp"

#include <numbers>

namespace test {

struct float_format {
  int digits;
  int least_exponent;  // Of a normal number.
  int most_exponent;

  [[nodiscard]] long double least() const { return std::ldexp(1.L, least_exponent - digits + 1); }
  [[nodiscard]] long double least_normal() const { return std::ldexp(1.L, least_exponent); }
  [[nodiscard]] long double epsilon() const { return std::ldexp(1.L, 1 - digits); }
  [[nodiscard]] long double overflow() const { return std::ldexp(2.L, most_exponent); }
  [[nodiscard]] long double most() const { return overflow() * (1 - epsilon() / 2); }

  [[nodiscard]] long double ulp(long double x) const {
    return std::ldexp(epsilon(), std::clamp(std::ilogb(x), least_exponent, most_exponent));
  }

  /// Infinity counts as the number after the greatest. A wrong NaN or sign of zero is infinitely
  /// far.
  [[nodiscard]] double ulps(long double got, long double wanted) const {
    if (std::isnan(got) || std::isnan(wanted)) {
      return std::isnan(got) && std::isnan(wanted) ? 0 : INFINITY;
    }
    if (got == 0 && wanted == 0 && std::signbit(got) != std::signbit(wanted)) {
      return INFINITY;
    }
    const auto limited = [&](long double x) { return std::clamp(x, -overflow(), overflow()); };
    return static_cast<double>(std::abs(limited(got) - limited(wanted)) / ulp(wanted));
  }
};

template <class T>
inline constexpr float_format format_of =
    std::same_as<T, double>        ? float_format{53, -1022, 1023}
    : std::same_as<T, float>       ? float_format{24, -126, 127}
    : std::same_as<T, perch::half> ? float_format{11, -14, 15}
                                   : float_format{8, -126, 127};

/// Each of the sizes with both signs, and NaN.
template <class T>
std::vector<T> with_both_signs(const std::vector<long double>& sizes) {
  std::vector<T> values{T(not_a_number<float>)};
  for (const long double size : sizes) {
    values.insert(values.end(), {T(size), T(-size)});
  }
  return values;
}

inline long double uniform(long double least, long double most) {
  return std::uniform_real_distribution(least, most)(generator());
}

/// A number of any size, or of a size at which some function changes its ways.
template <class T>
T any_real() {
  constexpr float_format format = format_of<T>;
  const long double sign = between(0, 1) == 0 ? 1 : -1;
  const long double nudge = uniform(-1, 1) * std::exp2(-uniform(0, format.digits));
  switch (between(0, 7)) {
    case 0:
    case 1:
      return T(sign *
               std::exp2(uniform(format.least_exponent - format.digits, format.most_exponent + 1)));
    case 2:
      return T(sign * std::exp2(uniform(-30, 60)));
    case 3:
      return T(uniform(-1.1L, 1.1L) * std::log(format.overflow()));
    case 4:
      return T(sign * (static_cast<long double>(between(0, 400)) / 2 + nudge));
    case 5:
      return T(sign * (1 + nudge) *
               (between(0, 1) == 0 ? 1 : std::numbers::pi_v<long double> / 2 * between(1, 1000)));
    case 6:
      return T(uniform(-30, 30));
    default:
      return T(uniform(-2, 2));
  }
}

}  // namespace test
