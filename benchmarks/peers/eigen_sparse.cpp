#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>

#include <algorithm>
#include <memory>

#include "peers/sparse.hpp"

namespace bench {
namespace {

struct eigen_system {
  using matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

  explicit eigen_system(const sparse_problem& posed)
      : a(static_cast<Eigen::Index>(posed.matrix.rows),
          static_cast<Eigen::Index>(posed.matrix.cols)),
        given(Eigen::VectorXd::Map(posed.vector.data(), std::ssize(posed.vector))) {
    a.resizeNonZeros(std::ssize(posed.matrix.values));
    std::copy(posed.matrix.row_starts.begin(), posed.matrix.row_starts.end(), a.outerIndexPtr());
    std::copy(posed.matrix.columns.begin(), posed.matrix.columns.end(), a.innerIndexPtr());
    std::copy(posed.matrix.values.begin(), posed.matrix.values.end(), a.valuePtr());
  }

  template <class Method>
  void solve(const sparse_problem& posed) {
    Method method(a);
    method.setTolerance(posed.tolerance);
    method.setMaxIterations(static_cast<Eigen::Index>(posed.max_iterations));
    result = method.solve(given);
    iterations = static_cast<std::size_t>(method.iterations());
  }

  matrix a;
  Eigen::VectorXd given;
  Eigen::VectorXd result;
  std::size_t iterations = 0;
};

}  // namespace

std::vector<sparse_solver> eigen_sparse(const hardware& place, const sparse_problem& posed) {
  if ((place.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0 ||
      posed.kind > sparse_task::bicgstab) {
    return {};
  }
  const auto held = std::make_shared<eigen_system>(posed);
  const auto run = [held, posed] {
    using matrix = eigen_system::matrix;
    using none = Eigen::IdentityPreconditioner;
    if (posed.kind == sparse_task::product) {
      held->result.noalias() = held->a * held->given;
    } else if (posed.kind == sparse_task::cg) {
      held->solve<Eigen::ConjugateGradient<matrix, Eigen::Lower | Eigen::Upper, none>>(posed);
    } else {
      held->solve<Eigen::BiCGSTAB<matrix, none>>(posed);
    }
  };
  const auto fetch_result = [held](void* to) {
    std::copy(held->result.begin(), held->result.end(), static_cast<double*>(to));
  };
  return {{{{"Eigen, one thread", run}, fetch_result}, [held] { return held->iterations; }}};
}

}  // namespace bench
