/// \file
/// Estimates the 1-norm of a matrix that is known only by its products with vectors.
#pragma once

#include <perch/dense/operands.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace perch::detail::dense {

/// Hager's ascent from column to column, with Higham's extra probe for the matrices that mislead
/// it. The estimate is a lower bound, and infinite if a product overflows.
/// \param apply Takes a vector and whether to use the adjoint, and gives the product.
template <solver_element T, class Apply>
real_of<T> estimate_norm(std::size_t size, const Apply& apply) {
  using Real = real_of<T>;
  const auto length_of = [](const std::vector<T>& x) {
    Real sum = 0;
    for (const T value : x) {
      sum += is_finite(value) ? std::abs(value) : std::numeric_limits<Real>::infinity();
    }
    return sum;
  };

  Real estimate = 0;
  std::vector<T> x(size, T(1 / static_cast<Real>(size)));
  for (int round = 0; round < 5; ++round) {
    x = apply(x, false);
    if (length_of(x) <= estimate) {
      break;
    }
    estimate = length_of(x);
    std::transform(x.begin(), x.end(), x.begin(), phase_of<T>);
    const std::vector<T> slopes = apply(x, true);
    const auto steepest = std::max_element(slopes.begin(), slopes.end(),
                                           [](T a, T b) { return std::abs(a) < std::abs(b); });
    x.assign(size, T(0));
    x[static_cast<std::size_t>(steepest - slopes.begin())] = 1;
  }

  for (std::size_t i = 0; i < size; ++i) {
    const Real rising = static_cast<Real>(size + i) / static_cast<Real>(2 * size);
    x[i] = i % 2 == 0 ? rising : -rising;
  }
  return std::max(estimate, length_of(apply(x, false)) / length_of(x));
}

}  // namespace perch::detail::dense
