#include <cufft.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "peers/cuda.hpp"
#include "peers/fourier.hpp"

namespace bench {
namespace {

void succeed(cufftResult status) {
  if (status != CUFFT_SUCCESS) {
    throw std::runtime_error("cuFFT failed with status " + std::to_string(status));
  }
}

class cufft_plan {
 public:
  explicit cufft_plan(const fourier_problem& posed) {
    const auto rows = static_cast<int>(posed.rows);
    const auto cols = static_cast<int>(posed.cols);
    const cufftType type = posed.in_double ? CUFFT_Z2Z : CUFFT_C2C;
    succeed(posed.kind == fourier_task::plane ? cufftPlan2d(&handle_, rows, cols, type)
                                              : cufftPlan1d(&handle_, cols, type, rows));
  }
  cufft_plan(const cufft_plan&) = delete;
  cufft_plan& operator=(const cufft_plan&) = delete;
  ~cufft_plan() { cufftDestroy(handle_); }

  void run(cufftComplex* from, cufftComplex* to, int direction) const {
    succeed(cufftExecC2C(handle_, from, to, direction));
  }
  void run(cufftDoubleComplex* from, cufftDoubleComplex* to, int direction) const {
    succeed(cufftExecZ2Z(handle_, from, to, direction));
  }

 private:
  cufftHandle handle_ = 0;
};

/// \param scale_rows The `dgmm` of cuBLAS, which is the step between a filter's two transforms.
template <class Complex, class Scale>
transformer transform(const fourier_problem& posed, Scale scale_rows) {
  const auto upload = [](std::span<const std::byte> bytes) {
    return std::static_pointer_cast<Complex>(
        std::shared_ptr<void>(allocate(bytes.size(), bytes.data())));
  };
  cublasHandle_t created = nullptr;
  require(cublasCreate(&created));
  const std::shared_ptr<cublasContext> blas(created, cublasDestroy);
  const auto plan = std::make_shared<cufft_plan>(posed);
  const auto signal = upload(posed.signal);
  const auto spectrum = upload(posed.spectrum);
  const auto result = allocate<Complex>(posed.rows * posed.cols);
  const auto run = [=] {
    plan->run(signal.get(), result.get(), CUFFT_FORWARD);
    if (posed.kind == fourier_task::filter) {
      const auto cols = static_cast<int>(posed.cols);
      require(scale_rows(blas.get(), CUBLAS_SIDE_LEFT, cols, static_cast<int>(posed.rows),
                         result.get(), cols, spectrum.get(), 1, result.get(), cols));
      plan->run(result.get(), result.get(), CUFFT_INVERSE);
    }
  };
  return {{"cuFFT", run, [] { require(cudaDeviceSynchronize()); }},
          [=](std::size_t index, void* to) {
            require(cudaMemcpy(to, result.get() + index, sizeof(Complex), cudaMemcpyDeviceToHost));
          }};
}

}  // namespace

std::optional<transformer> cufft_transformer(const hardware& place, const fourier_problem& posed) {
  if (!select_card(place.device)) {
    return std::nullopt;
  }
  return posed.in_double ? transform<cufftDoubleComplex>(posed, cublasZdgmm)
                         : transform<cufftComplex>(posed, cublasCdgmm);
}

}  // namespace bench
