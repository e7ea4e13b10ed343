#include <cblas.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "factor.hpp"

// Fortran passes the length of each character argument after the others.
extern "C" {
void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* pivots, int* info);
void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info, std::size_t);
void dgeqrf_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
             const int* work_size, int* info);
void dsyevd_(const char* job, const char* triangle, const int* n, double* a, const int* lda,
             double* values, double* work, const int* work_size, int* integers,
             const int* integers_size, int* info, std::size_t, std::size_t);
void dgesdd_(const char* job, const int* m, const int* n, double* a, const int* lda, double* values,
             double* u, const int* ldu, double* vt, const int* ldvt, double* work,
             const int* work_size, int* integers, int* info, std::size_t);
void dgeev_(const char* left_job, const char* right_job, const int* n, double* a, const int* lda,
            double* real, double* imaginary, double* left, const int* ldl, double* right,
            const int* ldr, double* work, const int* work_size, int* info, std::size_t,
            std::size_t);
}

namespace bench {
namespace {

struct lapack_run {
  factor_problem posed;
  lapack_factors out = {};
  std::vector<double> work = {0};
  std::vector<int> integers = {};

  void load() {
    out.packed.assign(posed.columns.begin(), posed.columns.end());
    out.values.resize(posed.size);
    out.pivots.resize(posed.size);
    out.imaginary.resize(posed.size);
    const bool has_right =
        posed.kind == decomposition::svd || posed.kind == decomposition::general_eigen;
    out.right.resize(has_right ? posed.columns.size() : 0);
    integers.resize(8 * posed.size);
  }

  /// With a `work_size` of -1, it only puts the size that it wants in `work`.
  void call(int work_size) {
    const auto n = static_cast<int>(posed.size);
    const int integers_size = 8 * n;
    double* const a = out.packed.data();
    int info = 0;
    switch (posed.kind) {
      case decomposition::lu:
        dgetrf_(&n, &n, a, &n, out.pivots.data(), &info);
        break;
      case decomposition::cholesky:
        dpotrf_("L", &n, a, &n, &info, 1);
        break;
      case decomposition::qr:
        dgeqrf_(&n, &n, a, &n, out.values.data(), work.data(), &work_size, &info);
        break;
      case decomposition::eigen:
        dsyevd_("V", "L", &n, a, &n, out.values.data(), work.data(), &work_size, integers.data(),
                &integers_size, &info, 1, 1);
        break;
      case decomposition::svd:
        dgesdd_("O", &n, &n, a, &n, out.values.data(), nullptr, &n, out.right.data(), &n,
                work.data(), &work_size, integers.data(), &info, 1);
        break;
      case decomposition::general_eigen:
        dgeev_("N", "V", &n, a, &n, out.values.data(), out.imaginary.data(), nullptr, &n,
               out.right.data(), &n, work.data(), &work_size, &info, 1, 1);
        break;
    }
    if (info != 0) {
      throw std::runtime_error("LAPACK: info is " + std::to_string(info));
    }
  }
};

}  // namespace

std::vector<factorizer> openblas_factorizers(const hardware& place, const factor_problem& posed) {
  // For general eigenvectors, a GPU too is compared with the host's cores.
  const bool is_general = posed.kind == decomposition::general_eigen;
  if (!is_general && (place.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0) {
    return {};
  }
  const auto state = std::make_shared<lapack_run>(lapack_run{posed});
  state->load();
  state->call(-1);
  state->work.resize(static_cast<std::size_t>(state->work.front()));
  return {{{std::string("OpenBLAS (") + openblas_get_corename() + ")",
            [state] { state->call(static_cast<int>(state->work.size())); }, [] {},
            [state] { state->load(); }},
           [state](probe_vector x) { return state->out.apply(state->posed.kind, std::move(x)); },
           [state, is_general](const probe_vector& x) {
             return is_general ? whole_product(state->out.right, false, x) : x;
           }}};
}

}  // namespace bench
