// The only file that knows which peers are installed.
#include "peers/peers.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "factor.hpp"
#include "peers/fourier.hpp"
#include "peers/market.hpp"
#include "peers/sparse.hpp"
#include "peers/sparse_algebra.hpp"

namespace bench {
namespace {

template <class Entrant>
void enter(std::vector<Entrant>& able, std::optional<Entrant> offered) {
  if (offered) {
    able.push_back(std::move(*offered));
  }
}

template <class Entrant>
void enter(std::vector<Entrant>& able, const std::vector<Entrant>& offered) {
  able.insert(able.end(), offered.begin(), offered.end());
}

/// All that some peers offer for a problem. Each gives an `Offer`: one entrant at most, or a list.
template <template <class...> class Offer, class Entrant, class Problem>
std::vector<Entrant> offers(
    const hardware& place, const Problem& posed,
    std::initializer_list<Offer<Entrant> (*)(const hardware&, const Problem&)> installed) {
  std::vector<Entrant> able;
  for (const auto offer : installed) {
    enter(able, offer(place, posed));
  }
  return able;
}

}  // namespace

std::vector<solver> vendor_solvers(const hardware& place, const any_problem& posed) {
  return offers<std::optional, solver>(place, posed,
                                       {
#ifdef PERCH_WITH_CUBLAS
                                           cublas_solver,
#endif
#ifdef PERCH_WITH_OPENBLAS
                                           openblas_solver,
#endif
                                       });
}

std::vector<solver> peer_solvers(const hardware& place, const any_problem& posed) {
  std::vector<solver> all = vendor_solvers(place, posed);
  const std::vector<solver> on_opencl = offers<std::optional, solver>(place, posed,
                                                                      {
#ifdef PERCH_WITH_CLBLAST
                                                                          clblast_solver,
#endif
#ifdef PERCH_WITH_VIENNACL
                                                                          viennacl_solver,
#endif
                                                                      });
  all.insert(all.end(), on_opencl.begin(), on_opencl.end());
  return all;
}

std::vector<factorizer> peer_factorizers(const hardware& place, const factor_problem& posed) {
  return offers<std::vector, factorizer>(place, posed,
                                         {
#ifdef PERCH_WITH_CUSOLVER
                                             cusolver_factorizers,
#endif
#ifdef PERCH_WITH_LAPACK
                                             openblas_factorizers,
#endif
#ifdef PERCH_WITH_VIENNACL
                                             viennacl_factorizers,
#endif
                                         });
}

std::vector<transformer> fourier_peers(const hardware& place, const fourier_problem& posed) {
  return offers<std::optional, transformer>(place, posed,
                                            {
#ifdef PERCH_WITH_CUFFT
                                                cufft_transformer,
#endif
#ifdef PERCH_WITH_VKFFT
                                                vkfft_transformer,
#endif
#ifdef PERCH_WITH_FFTW
                                                fftw_transformer,
#endif
                                            });
}

std::vector<sparse_solver> sparse_peers(const hardware& place, const sparse_problem& posed) {
  // Their indices are signed, and they cannot all take a matrix without entries.
  if (posed.matrix.nnz() == 0 ||
      std::max({posed.matrix.nnz(), posed.matrix.rows, posed.matrix.cols}) > INT32_MAX) {
    return {};
  }
  return offers<std::vector, sparse_solver>(place, posed,
                                            {
#ifdef PERCH_WITH_CUSPARSE
                                                cusparse_sparse,
#endif
#ifdef PERCH_WITH_EIGEN
                                                eigen_sparse,
#endif
#ifdef PERCH_WITH_VIENNACL
                                                viennacl_sparse,
#endif
                                            });
}

std::vector<algebra_peer> algebra_peers(const hardware& place, const algebra_problem& posed) {
  return offers<std::vector, algebra_peer>(place, posed,
                                           {
#ifdef PERCH_WITH_CUSPARSE
                                               cusparse_algebra,
#endif
                                           });
}

market_loader eigen_loader() {
#ifdef PERCH_WITH_EIGEN
  return eigen_load_market;
#else
  return nullptr;
#endif
}

}  // namespace bench
