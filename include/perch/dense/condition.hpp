/// \file
/// Estimates the 1-norm of a matrix that is known only by its products with vectors.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/dense/numbers.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace perch::detail::dense {

/// The 1-norm, or nothing if that is not finite.
inline std::optional<double> length_of(const numbers& x) {
  double sum = 0;
  for (const wide value : x) {
    if (!is_finite(value)) {
      return std::nullopt;
    }
    sum += modulus_of(value);
  }
  return is_finite(sum) ? std::optional(sum) : std::nullopt;
}

inline std::size_t index_of_largest(const numbers& x) {
  std::size_t found = 0;
  for (std::size_t i = 1; i < x.size(); ++i) {
    found = modulus_of(x[i]) > modulus_of(x[found]) ? i : found;
  }
  return found;
}

/// Hager's ascent from column to column, with Higham's extra probe for the matrices that mislead
/// it. \return A lower bound, or nothing if a product overflows.
/// \param apply Takes a vector and whether to use the adjoint, and gives the product. That with the
///   adjoint may have any positive factor.
template <class Apply>
std::optional<double> estimate_norm(std::size_t size, const Apply& apply) {
  double estimate = 0;
  numbers x(size, 1 / static_cast<double>(size));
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
    for (wide& value : x) {
      value = phase_of(value);
    }
    const numbers slopes = apply(x, true);
    if (!length_of(slopes)) {
      return std::nullopt;
    }
    x.assign(size, 0);
    x[index_of_largest(slopes)] = 1;
  }

  // This probe too is no longer than one, so that its product overflows only if the norm does.
  double probe_length = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double rising = static_cast<double>(size + i) / static_cast<double>(2 * size * size);
    x[i] = i % 2 == 0 ? rising : -rising;
    probe_length += rising;
  }
  const std::optional<double> length = length_of(apply(x, false));
  return length ? std::optional(std::max(estimate, *length / probe_length)) : std::nullopt;
}

}  // namespace perch::detail::dense
