/// \file
/// Preconditioners are built from a balanced matrix: one that a power of two has taken away from
/// the ends of the range. They multiply their argument by the same power.
#pragma once

#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace perch::detail::iterative {

/// The shift that makes a matrix's entries safe to factor. Huge ones come down only until they and
/// the least are equally far from 1, so that none is lost.
inline int balancing_shift(const any_expression& entries, std::size_t count) {
  static constexpr overloads unless_zero{cheap("a > (T)(0) ? a : b")};
  const element_type real = real_type(entries.type());
  const int exponent = count == 0 ? 0 : wide_norm_of(entries).exponent();
  if (const int shift = shift_to_one(exponent, real); shift >= 0) {
    return shift;
  }
  const double most =
      needs_double(real) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  const double least =
      real_value(min(apply_to_each(unless_zero, {element_abs(entries), constant_of(real, most)})));
  const int least_exponent = std::max(std::ilogb(least), 2 - max_exponent_of(real));
  return std::min(0, -(exponent + std::min(least_exponent, exponent)) / 2);
}

struct balanced_entries {
  tensor values;  ///< A copy of the originals, times two to the `shift`.
  int shift;
};

/// The device does the scaling, since the host may take subnormal numbers for zero.
inline balanced_entries balance(const any_sparse& a) {
  const int shift = balancing_shift(a.entries, a.pattern->nnz);
  return {evaluated(times_power_of_two(a.entries, shift), &context_of(a.home)).elements(), shift};
}

}  // namespace perch::detail::iterative
