/// \file
/// Preconditioners are built from a balanced matrix: one that a power of two has taken away from
/// the ends of the range. They multiply their argument by the same power.
#pragma once

#include <perch/solvers/powers_of_two.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/vector.hpp>

#include <utility>

namespace perch::detail {

template <class X>
struct balanced {
  X value;  ///< The original times two to the `shift`.
  int shift;
};

template <vector_operand Vector>
balanced<Vector> balance(Vector entries) {
  const int shift = balancing_shift(entries);
  if (shift != 0) {
    entries = times_power_of_two(entries, shift);
  }
  return {std::move(entries), shift};
}

/// A copy on the device of `a`.
template <sparse_operand X>
balanced<stored_rows<value_of<X>>> balanced_snapshot(const X& a) {
  stored_rows<value_of<X>> rows = snapshot(a, a.device());
  auto [values, shift] = balance(std::move(rows.values));
  return {{rows.pattern, std::move(values)}, shift};
}

/// The device does the scaling, since the host may take subnormal numbers for zero.
template <sparse_operand X>
balanced<csr_arrays<value_of<X>>> download_balanced(const X& a) {
  const auto& rows = by_rows(a);
  const int shift = balancing_shift(rows.entries);
  if (shift == 0) {
    return {download_rows(rows), 0};
  }
  return {download_rows(sparse_expression(rows.pattern, times_power_of_two(rows.entries, shift))),
          shift};
}

/// `x` times two to the `shift`, on `place`.
template <element T, vector_operand X>
vector<T> shifted_copy(const X& x, int shift, device place) {
  return shift == 0 ? vector<T>(x, place) : vector<T>(times_power_of_two(x, shift), place);
}

}  // namespace perch::detail
