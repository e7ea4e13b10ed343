#include "peers/sparse.hpp"
#include "peers/viennacl.hpp"
// After the header that chooses ViennaCL's back end.
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/vector.hpp>

#include <memory>

namespace bench {
namespace {

/// A context of ViennaCL's for the sparse problems, beside its default one.
viennacl::ocl::context& sparse_context(const hardware& place) {
  constexpr long number = 8;
  viennacl_queue<number>(place).finish();
  return viennacl::ocl::get_context(number);
}

/// ViennaCL's pipelined solvers abort the kernel compiler of PoCL 5, though not that of PoCL 3.
bool can_pipeline(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  return platform.getInfo<CL_PLATFORM_NAME>() != "Portable Computing Language" ||
         device.getInfo<CL_DRIVER_VERSION>().starts_with("3.");
}

/// With any preconditioner, ViennaCL takes its plain solvers instead.
struct unchanged {
  template <class Vector>
  void apply(Vector& /*x*/) const {}
};

struct viennacl_system {
  viennacl_system(const viennacl::context& where, const sparse_problem& posed)
      : a(where), given(posed.vector.size(), where), result(posed.matrix.rows, where) {
    const perch::csr_arrays<double>& rows = posed.matrix;
    a.set(rows.row_starts.data(), rows.columns.data(), rows.values.data(), rows.rows, rows.cols,
          rows.nnz());
    viennacl::fast_copy(posed.vector.begin(), posed.vector.end(), given.begin());
  }

  template <class Tag>
  void solve(const Tag& tag) {
    result = pipelined ? viennacl::linalg::solve(a, given, tag)
                       : viennacl::linalg::solve(a, given, tag, unchanged());
    iterations = tag.iters();
  }

  viennacl::compressed_matrix<double> a;
  viennacl::vector<double> given;
  viennacl::vector<double> result;
  bool pipelined = true;
  std::size_t iterations = 0;
};

}  // namespace

std::vector<sparse_solver> viennacl_sparse(const hardware& place, const sparse_problem& posed) {
  if (posed.kind == sparse_task::minres) {
    return {};
  }
  viennacl::ocl::context& context = sparse_context(place);
  const auto held = std::make_shared<viennacl_system>(context, posed);
  held->pipelined = posed.kind == sparse_task::product || can_pipeline(place.device);
  const auto run = [held, posed] {
    const auto most = static_cast<unsigned>(posed.max_iterations);
    if (posed.kind == sparse_task::product) {
      held->result = viennacl::linalg::prod(held->a, held->given);
    } else if (posed.kind == sparse_task::cg) {
      held->solve(viennacl::linalg::cg_tag(posed.tolerance, most));
    } else if (posed.kind == sparse_task::bicgstab) {
      held->solve(viennacl::linalg::bicgstab_tag(posed.tolerance, most));
    } else {
      held->solve(viennacl::linalg::gmres_tag(posed.tolerance, most,
                                              static_cast<unsigned>(posed.krylov_dim)));
    }
  };
  const auto fetch_result = [held](void* to) {
    viennacl::fast_copy(held->result.begin(), held->result.end(), static_cast<double*>(to));
  };
  return {{{{held->pipelined ? "ViennaCL" : "ViennaCL, not pipelined", run,
             [&context] { context.get_queue().finish(); }},
            fetch_result},
           [held] { return held->iterations; }}};
}

}  // namespace bench
