/// \file
/// Preconditioners are built from a balanced matrix: one that a power of two has taken away from
/// the ends of the range. They multiply their argument by the same power.
#pragma once

#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/preconditioners/kept_matrix.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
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

/// \param shift Gets that of the entries.
template <solver_element T>
csr_arrays<T> download_balanced(const any_sparse& a, int& shift) {
  const balanced_entries balanced = balance(a);
  shift = balanced.shift;
  return download_arrays<T, std::uint32_t>(*a.pattern, balanced.values);
}

/// It shares the arrays of the pattern, but leaves no transposes or plans with the user's matrix.
/// \param shift Gets that of the entries.
template <solver_element T>
kept_matrix keep_balanced(const any_sparse& a, int& shift) {
  a.pattern->require_narrow("a preconditioner");
  const balanced_entries balanced = balance(a);
  shift = balanced.shift;
  return kept_matrix(stored_rows<T>{bare_pattern(*a.pattern), as_vector<T>(balanced.values)});
}

}  // namespace perch::detail::iterative
