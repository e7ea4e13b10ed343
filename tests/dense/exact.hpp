// The host's side of the dense solvers' tests. It holds everything as complex double, so that Eigen
// is compiled for one type. The arithmetic is a unit of its own, which is optimised.
#pragma once

#include <Eigen/Core>

#include <complex>

namespace test {

using exact = Eigen::MatrixXcd;
using Eigen::Index;

exact times(const exact& a, const exact& b);
exact adjoint_of(const exact& a);
exact identity(Index size);

/// NaN if any element is.
double norm_of(const exact& a);

}  // namespace test
