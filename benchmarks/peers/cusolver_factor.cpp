#include <cusolverDn.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "factor.hpp"
#include "peers/cuda.hpp"

namespace bench {
namespace {

void require_solved(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw std::runtime_error("cuSOLVER: status " + std::to_string(status));
  }
}

template <class T>
std::vector<T> from_card(const std::shared_ptr<T>& memory, std::size_t size) {
  std::vector<T> values(size);
  require(cudaMemcpy(values.data(), memory.get(), size * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

class cusolver_run {
 public:
  /// \param polar Whether the SVD is `gesvdp`, by the polar decomposition, rather than `gesvd`.
  cusolver_run(const factor_problem& posed, bool polar) : posed_(posed), polar_(polar) {
    cusolverDnHandle_t created = nullptr;
    require_solved(cusolverDnCreate(&created));
    handle_.reset(created, cusolverDnDestroy);
    std::size_t host_bytes = 0;
    require_solved(ask_sizes(host_bytes));
    work_ =
        allocate<double>(static_cast<std::size_t>(work_size_) + work_bytes_ / sizeof(double) + 1);
    host_work_.resize(host_bytes);
  }

  void load() const {
    require(cudaMemcpy(a_.get(), original_.get(), elements_ * sizeof(double),
                       cudaMemcpyDeviceToDevice));
    require(cudaDeviceSynchronize());
  }

  cusolverStatus_t call() {
    cusolverDnContext* const handle = handle_.get();
    double* const a = a_.get();
    double* const work = work_.get();
    switch (posed_.kind) {
      case decomposition::lu:
        return cusolverDnDgetrf(handle, n_, n_, a, n_, work, pivots_.get(), info_.get());
      case decomposition::cholesky:
        return cusolverDnDpotrf(handle, lower, n_, a, n_, work, work_size_, info_.get());
      case decomposition::qr:
        return cusolverDnDgeqrf(handle, n_, n_, a, n_, values_.get(), work, work_size_,
                                info_.get());
      case decomposition::eigen:
        return cusolverDnDsyevd(handle, vectors, lower, n_, a, n_, values_.get(), work, work_size_,
                                info_.get());
      case decomposition::svd:
      case decomposition::general_eigen:
        break;
    }
    double perturbation = 0;
    return polar_ ? cusolverDnXgesvdp(handle, nullptr, vectors, 1, n_, n_, real, a, n_, real,
                                      values_.get(), real, u_.get(), n_, real, v_.get(), n_, real,
                                      work, work_bytes_, host_work_.data(), host_work_.size(),
                                      info_.get(), &perturbation)
                  : cusolverDnDgesvd(handle, 'S', 'S', n_, n_, a, n_, values_.get(), u_.get(), n_,
                                     v_.get(), n_, work, work_size_, nullptr, info_.get());
  }

  [[nodiscard]] probe_vector apply(probe_vector x) const {
    const lapack_factors out{from_card(vector_elements_ > 0 ? u_ : a_, elements_),
                             from_card(values_, posed_.size), from_card(v_, vector_elements_),
                             from_card(pivots_, posed_.size), !polar_};
    return out.apply(posed_.kind, std::move(x));
  }

 private:
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  static constexpr cusolverEigMode_t vectors = CUSOLVER_EIG_MODE_VECTOR;
  static constexpr cudaDataType real = CUDA_R_64F;

  cusolverStatus_t ask_sizes(std::size_t& host_bytes) {
    cusolverDnContext* const handle = handle_.get();
    double* const a = a_.get();
    switch (posed_.kind) {
      case decomposition::lu:
        return cusolverDnDgetrf_bufferSize(handle, n_, n_, a, n_, &work_size_);
      case decomposition::cholesky:
        return cusolverDnDpotrf_bufferSize(handle, lower, n_, a, n_, &work_size_);
      case decomposition::qr:
        return cusolverDnDgeqrf_bufferSize(handle, n_, n_, a, n_, &work_size_);
      case decomposition::eigen:
        return cusolverDnDsyevd_bufferSize(handle, vectors, lower, n_, a, n_, values_.get(),
                                           &work_size_);
      case decomposition::svd:
      case decomposition::general_eigen:
        break;
    }
    return polar_ ? cusolverDnXgesvdp_bufferSize(handle, nullptr, vectors, 1, n_, n_, real, a, n_,
                                                 real, values_.get(), real, u_.get(), n_, real,
                                                 v_.get(), n_, real, &work_bytes_, &host_bytes)
                  : cusolverDnDgesvd_bufferSize(handle, n_, n_, &work_size_);
  }

  factor_problem posed_;
  bool polar_;
  int n_ = static_cast<int>(posed_.size);
  std::size_t elements_ = posed_.columns.size();
  std::size_t vector_elements_ = posed_.kind == decomposition::svd ? elements_ : 0;
  std::shared_ptr<double> original_ = allocate(elements_, posed_.columns.data());
  std::shared_ptr<double> a_ = allocate<double>(elements_);
  std::shared_ptr<double> u_ = allocate<double>(vector_elements_);
  std::shared_ptr<double> v_ = allocate<double>(vector_elements_);
  std::shared_ptr<double> values_ = allocate<double>(posed_.size);
  std::shared_ptr<int> pivots_ = allocate<int>(posed_.size);
  std::shared_ptr<int> info_ = allocate<int>(1);
  std::shared_ptr<cusolverDnContext> handle_;
  std::shared_ptr<double> work_;
  int work_size_ = 0;
  std::size_t work_bytes_ = 0;
  std::vector<std::byte> host_work_;
};

factorizer cusolver_factorizer(const char* name, const factor_problem& posed, bool polar) {
  const auto state = std::make_shared<cusolver_run>(posed, polar);
  return {{name, [state] { require_solved(state->call()); },
           [] { require(cudaDeviceSynchronize()); }, [state] { state->load(); }},
          [state](probe_vector x) { return state->apply(std::move(x)); }};
}

}  // namespace

std::vector<factorizer> cusolver_factorizers(const hardware& place, const factor_problem& posed) {
  if (posed.kind == decomposition::general_eigen || !select_card(place.device)) {
    return {};
  }
  if (posed.kind == decomposition::svd) {
    return {cusolver_factorizer("cuSOLVER gesvd", posed, false),
            cusolver_factorizer("cuSOLVER gesvdp", posed, true)};
  }
  return {cusolver_factorizer("cuSOLVER", posed, false)};
}

}  // namespace bench
