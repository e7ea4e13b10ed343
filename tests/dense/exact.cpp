#include "exact.hpp"

namespace test {

exact times(const exact& a, const exact& b) { return a * b; }
exact adjoint_of(const exact& a) { return a.adjoint(); }
exact identity(Index size) { return exact::Identity(size, size); }

double norm_of(const exact& a) {
  return a.size() == 0 ? 0 : a.cwiseAbs().colwise().sum().maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace test
