#include <cublas_v2.h>
#include <cusparse.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "peers/cuda.hpp"
#include "peers/sparse.hpp"

namespace bench {
namespace {

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
  }
}

using bench::require;

/// The product `q = A p`, prepared as cuSPARSE advises, and CG over it with cuBLAS.
class cusparse_system {
 public:
  cusparse_system(const sparse_problem& posed, cusparseSpMVAlg_t algorithm)
      : algorithm_(algorithm),
        rows_(posed.matrix.rows),
        starts_(allocate(rows_ + 1, posed.matrix.row_starts.data())),
        columns_(allocate(posed.matrix.nnz(), posed.matrix.columns.data())),
        values_(allocate(posed.matrix.nnz(), posed.matrix.values.data())),
        b_(allocate(posed.vector.size(), posed.vector.data())),
        p_(allocate(posed.vector.size(), posed.vector.data())),
        q_(allocate<double>(rows_)),
        r_(allocate<double>(rows_)),
        x_(allocate<double>(rows_)) {
    const auto rows = static_cast<std::int64_t>(rows_);
    require(cusparseCreate(&sparse_));
    require(cublasCreate(&blas_));
    require(cusparseCreateCsr(&a_, rows, std::ssize(posed.vector), std::ssize(posed.matrix.values),
                              starts_.get(), columns_.get(), values_.get(), CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    require(cusparseCreateDnVec(&factor_, std::ssize(posed.vector), p_.get(), CUDA_R_64F));
    require(cusparseCreateDnVec(&product_, rows, q_.get(), CUDA_R_64F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    buffer_ = allocate<char>(bytes + 1);
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, buffer_.get());
#endif
  }

  cusparse_system(const cusparse_system&) = delete;
  cusparse_system& operator=(const cusparse_system&) = delete;

  ~cusparse_system() {
    cusparseDestroyDnVec(product_);
    cusparseDestroyDnVec(factor_);
    cusparseDestroySpMat(a_);
    cublasDestroy(blas_);
    cusparseDestroy(sparse_);
  }

  void multiply() { call(cusparseSpMV, buffer_.get()); }

  void solve(const sparse_problem& posed) {
    const auto n = static_cast<int>(rows_);
    const auto dot = [&](const auto& u, const auto& v) {
      double sum = 0;
      require(cublasDdot(blas_, n, u.get(), 1, v.get(), 1, &sum));
      return sum;
    };
    const auto add = [&](const auto& to, double factor, const auto& from) {
      require(cublasDaxpy(blas_, n, &factor, from.get(), 1, to.get(), 1));
    };
    require(cudaMemset(x_.get(), 0, rows_ * sizeof(double)));
    require(cublasDcopy(blas_, n, b_.get(), 1, r_.get(), 1));
    require(cublasDcopy(blas_, n, b_.get(), 1, p_.get(), 1));
    double rho = dot(r_, r_);
    const double goal = posed.tolerance * posed.tolerance * rho;
    for (iterations_ = 0; rho > goal && iterations_ < posed.max_iterations; ++iterations_) {
      multiply();
      const double alpha = rho / dot(p_, q_);
      add(x_, alpha, p_);
      add(r_, -alpha, q_);
      const double last_rho = std::exchange(rho, dot(r_, r_));
      const double beta = rho / last_rho;
      require(cublasDscal(blas_, n, &beta, p_.get(), 1));
      add(p_, 1, r_);
    }
  }

  void fetch(void* to, bool solution) const {
    require(
        cudaMemcpy(to, (solution ? x_ : q_).get(), rows_ * sizeof(double), cudaMemcpyDeviceToHost));
  }

  [[nodiscard]] std::size_t iterations() const { return iterations_; }

 private:
  template <class Function, class Last>
  void call(Function function, Last last) {
    const double one = 1;
    const double zero = 0;
    require(function(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, factor_, &zero, product_,
                     CUDA_R_64F, algorithm_, last));
  }

  cusparseSpMVAlg_t algorithm_;
  std::size_t rows_;
  std::shared_ptr<std::uint32_t> starts_, columns_;
  std::shared_ptr<double> values_, b_, p_, q_, r_, x_;
  std::shared_ptr<char> buffer_;
  cusparseHandle_t sparse_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  cusparseDnVecDescr_t factor_ = nullptr;
  cusparseDnVecDescr_t product_ = nullptr;
  std::size_t iterations_ = 0;
};

sparse_solver on_cusparse(const char* name, const sparse_problem& posed,
                          cusparseSpMVAlg_t algorithm) {
  const auto held = std::make_shared<cusparse_system>(posed, algorithm);
  const bool solves = posed.kind == sparse_task::cg;
  return {{{name, [=] { solves ? held->solve(posed) : held->multiply(); },
            [] { require(cudaDeviceSynchronize()); }},
           [=](void* to) { held->fetch(to, solves); }},
          [held] { return held->iterations(); }};
}

}  // namespace

std::vector<sparse_solver> cusparse_sparse(const hardware& place, const sparse_problem& posed) {
  if (posed.kind > sparse_task::cg || !select_card(place.device)) {
    return {};
  }
  if (posed.kind == sparse_task::cg) {
    return {on_cusparse("cuSPARSE with cuBLAS", posed, CUSPARSE_SPMV_ALG_DEFAULT)};
  }
  return {on_cusparse("cuSPARSE", posed, CUSPARSE_SPMV_ALG_DEFAULT),
          on_cusparse("cuSPARSE, deterministic", posed, CUSPARSE_SPMV_CSR_ALG2)};
}

}  // namespace bench
