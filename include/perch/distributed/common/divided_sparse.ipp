/// \file
/// The bodies of `divided_sparse.hpp`.
#pragma once

#include <perch/distributed/common/divided_sparse.hpp>
#include <perch/distributed/common/sparse_on_hosts.hpp>

#include <complex>

namespace perch::detail {

template <solver_element T>
shared_sparse<T> adjoint_shares(const sparse_shares<T>& a) {
  return on_devices(adjoint_rows(on_hosts(a)));
}

#define PERCH_INSTANTIATE(T) template shared_sparse<T> adjoint_shares(const sparse_shares<T>&);
PERCH_FOR_SOLVER_ELEMENTS(PERCH_INSTANTIATE)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail
