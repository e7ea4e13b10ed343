#include "factor.hpp"
#include "peers/viennacl.hpp"
// After the header that chooses ViennaCL's back end.
#include <viennacl/linalg/lu.hpp>
#include <viennacl/matrix.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace bench {
namespace {

/// ViennaCL's current context is global. For as long as this lives, it is one that only
/// factorizations use.
struct factor_context {
  static constexpr long id = 100;

  factor_context() { viennacl::ocl::switch_context(id); }
  factor_context(const factor_context&) = delete;
  factor_context& operator=(const factor_context&) = delete;
  ~factor_context() { viennacl::ocl::switch_context(0); }
};

}  // namespace

/// Only LU, which does not pivot, and only at sizes that take it seconds at most.
std::vector<factorizer> viennacl_factorizers(const hardware& place, const factor_problem& posed) {
  const bool on_gpu = (place.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  const std::size_t n = posed.size;
  if (posed.kind != decomposition::lu || n > (on_gpu ? 4096U : 2048U)) {
    return {};
  }
  const cl::CommandQueue* const queue = &viennacl_queue<factor_context::id>(place);
  const factor_context creating;
  using matrix = viennacl::matrix<double>;
  const auto original = std::make_shared<matrix>(n, n);
  const auto a = std::make_shared<matrix>(n, n);
  const std::size_t pitch = a->internal_size2();
  std::vector<double> padded(a->internal_size());
  for (std::size_t at = 0; at < n * n; ++at) {
    padded[at % n * pitch + at / n] = posed.columns[at];
  }
  viennacl::backend::memory_write(original->handle(), 0, padded.size() * sizeof(double),
                                  padded.data());

  const auto load = [=] {
    const factor_context loading;
    *a = *original;
    queue->finish();
  };
  const auto apply = [=](probe_vector x) {
    std::vector<double> rows(a->internal_size());
    viennacl::fast_copy(*a, rows.data());
    lapack_factors out;
    for (std::size_t at = 0; at < n * n; ++at) {
      out.packed.push_back(rows[at % n * pitch + at / n]);
    }
    return out.apply(decomposition::lu, std::move(x));
  };
  return {{{"ViennaCL, without pivoting",
            [a] {
              const factor_context running;
              viennacl::linalg::lu_factorize(*a);
            },
            [queue] { queue->finish(); }, load},
           apply}};
}

}  // namespace bench
