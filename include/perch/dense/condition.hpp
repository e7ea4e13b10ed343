/// \file
/// Estimates the 1-norm of a matrix that is known only by its products with vectors.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/dense/exponents.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace perch::detail::dense {

/// The 1-norm, or nothing if that is not finite.
template <solver_element T>
std::optional<double> length_of(const std::vector<T>& x) {
  double sum = 0;
  for (const T value : x) {
    if (!is_finite(value)) {
      return std::nullopt;
    }
    sum += modulus_of(value);
  }
  return is_finite(sum) ? std::optional(sum) : std::nullopt;
}

/// Hager's ascent from column to column, with Higham's extra probe for the matrices that mislead
/// it. \return A lower bound, or nothing if a product overflows.
/// \param apply Takes a vector and whether to use the adjoint, and gives the product. That with the
///   adjoint may have any positive factor.
template <solver_element T, class Apply>
std::optional<double> estimate_norm(std::size_t size, const Apply& apply) {
  using Real = real_of<T>;
  double estimate = 0;
  std::vector<T> x(size, T(1 / static_cast<Real>(size)));
  for (int round = 0; round < 5; ++round) {
    x = apply(x, false);
    const std::optional<double> length = length_of(x);
    if (!length) {
      return std::nullopt;
    }
    if (*length <= estimate) {
      break;
    }
    estimate = *length;
    std::transform(x.begin(), x.end(), x.begin(), phase_of<T>);
    const std::vector<T> slopes = apply(x, true);
    if (!length_of(slopes)) {
      return std::nullopt;
    }
    const auto steepest = std::max_element(slopes.begin(), slopes.end(),
                                           [](T a, T b) { return modulus_of(a) < modulus_of(b); });
    x.assign(size, T(0));
    x[static_cast<std::size_t>(steepest - slopes.begin())] = 1;
  }

  // This probe too is no longer than one, so that its product overflows only if the norm does.
  double probe_length = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Real rising = static_cast<Real>(size + i) / static_cast<Real>(2 * size * size);
    x[i] = i % 2 == 0 ? rising : -rising;
    probe_length += rising;
  }
  const std::optional<double> length = length_of(apply(x, false));
  return length ? std::optional(std::max(estimate, *length / probe_length)) : std::nullopt;
}

}  // namespace perch::detail::dense
