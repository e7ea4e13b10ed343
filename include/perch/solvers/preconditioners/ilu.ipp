/// \file
/// The bodies of `ilu.hpp`.
#pragma once

#include <perch/solvers/preconditioners/balanced.hpp>
#include <perch/solvers/preconditioners/ilu.hpp>
#include <perch/solvers/preconditioners/incomplete_factors.hpp>

#include <complex>
#include <cstdint>
#include <memory>
#include <utility>

namespace perch::detail::iterative {

template <solver_element T>
csr_arrays<T> factored(csr_arrays<T> a, const factoring& how) {
  if (how.method == factoring::kind::ilu0) {
    return factor_ilu0(std::move(a));
  }
  return how.method == factoring::kind::ichol0
             ? factor_ichol0(a)
             : factor_ilut(a, how.entries_per_row, how.drop_tolerance);
}

template <solver_element T>
incomplete_factors<T>::incomplete_factors(const any_sparse& a, const factoring& how) {
  csr_arrays<T> rows;
  {
    const balanced_entries balanced = balance(a);
    rows = download_arrays<T, std::uint32_t>(*a.pattern, balanced.values);
    shift_ = balanced.shift;
  }
  const csr_arrays<T> both = factored(std::move(rows), how);
  lower_ = std::make_shared<const level_schedule<T>>(both, true, true, a.home);
  upper_ = std::make_shared<const level_schedule<T>>(both, false, false, a.home);
}

template <solver_element T>
tensor incomplete_factors<T>::solved(const any_expression& b, device place) const {
  vector<T> x =
      as_vector<T>(evaluated(times_power_of_two(b, shift_), &context_of(place)).elements());
  return tensor_of(upper_->solved(lower_->solved(std::move(x))));
}

#ifdef PERCH_SEPARATE_COMPILATION
template class incomplete_factors<float>;
template class incomplete_factors<double>;
template class incomplete_factors<std::complex<float>>;
template class incomplete_factors<std::complex<double>>;
#endif

}  // namespace perch::detail::iterative
