/// \file
/// The bodies of `scaling.hpp`.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/preconditioners/balanced.hpp>
#include <perch/solvers/preconditioners/scaling.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch::detail::iterative {

PERCH_DECL int balance(any_vector& entries) {
  const int shift = balancing_shift(entries, entries.size());
  if (shift != 0) {
    entries = times_power_of_two(entries, shift);
  }
  return shift;
}

PERCH_DECL int invert_divisors(any_vector& divisors, int shift, const char* what) {
  if (divisors.size() == 0) {
    return 0;
  }
  const element_type type = divisors.type();
  const any_expression is_divisor =
      apply_to_each(functions::greater, {element_abs(divisors), constant_of(real_type(type), 0)});
  if (real_value(min(is_divisor)) == 0) {
    const auto row = read_element<std::uint64_t>(evaluated(index_min(is_divisor)).elements());
    fail<numerical_error>({"row ", row, " has ", what});
  }
  divisors = constant_of(type, power_of_two(shift - shift / 2, type)) / divisors;
  return shift / 2;
}

PERCH_DECL balanced_norms dense_row_norms(const any_expression& a, std::size_t count,
                                          unsigned norm) {
  const int shift = balancing_shift(a, count);
  const any_expression sizes = element_abs(times_power_of_two(a, shift));
  const operation* how = &operations::reduce<reducers::euclidean, false>;
  if (norm == 0) {
    how = &operations::reduce<reducers::max_size, false>;
  } else if (norm == 1) {
    how = &operations::reduce<reducers::sum, false>;
  }
  const any_expression norms = call(*how, {sizes.type(), 1}, {sizes});
  return {evaluated(element_cast(norms, a.type())).elements(), shift};
}

template <solver_element T>
balanced_norms sparse_row_norms(const any_sparse& a, unsigned norm) {
  const auto [values, shift] = balance(a);
  std::vector<T> norms(a.pattern->rows);
  for_each_entry(download_arrays<T, std::uint32_t>(*a.pattern, values),
                 [&](std::size_t i, std::size_t /*j*/, T value) {
                   const real_of<T> so_far = std::real(norms[i]);
                   const real_of<T> size = std::abs(value);
                   if (norm == 1 || is_nan(so_far) || is_nan(size)) {
                     norms[i] = so_far + size;
                   } else {
                     norms[i] = norm == 0 ? std::max(so_far, size) : std::hypot(so_far, size);
                   }
                 });
  return {uploaded(norms, a.home), shift};
}

#ifdef PERCH_SEPARATE_COMPILATION
template balanced_norms sparse_row_norms<float>(const any_sparse&, unsigned);
template balanced_norms sparse_row_norms<double>(const any_sparse&, unsigned);
template balanced_norms sparse_row_norms<std::complex<float>>(const any_sparse&, unsigned);
template balanced_norms sparse_row_norms<std::complex<double>>(const any_sparse&, unsigned);
#endif

}  // namespace perch::detail::iterative
