#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "peers/peers.hpp"

namespace bench {
namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
  }
}

/// Makes the card behind the OpenCL device current, if CUDA knows it.
bool select_card(const cl::Device& device) {
  constexpr cl_device_info pci_bus_id_nv = 0x4008;
  cl_uint bus = 0;
  int count = 0;
  if (device.getInfo(pci_bus_id_nv, &bus) != CL_SUCCESS ||
      cudaGetDeviceCount(&count) != cudaSuccess) {
    return false;
  }
  for (int card = 0; card < count; ++card) {
    int card_bus = 0;
    require(cudaDeviceGetAttribute(&card_bus, cudaDevAttrPciBusId, card));
    if (std::cmp_equal(card_bus, bus)) {
      require(cudaSetDevice(card));
      return true;
    }
  }
  return false;
}

template <class T>
std::shared_ptr<T> allocate(std::size_t size, const T* contents = nullptr) {
  T* memory = nullptr;
  require(cudaMalloc(&memory, size * sizeof(T)));
  std::shared_ptr<T> owned(memory, cudaFree);
  if (contents != nullptr) {
    require(cudaMemcpy(memory, contents, size * sizeof(T), cudaMemcpyHostToDevice));
  }
  return owned;
}

/// cuBLAS is column-major, so it sees every matrix transposed. Its default math mode keeps float
/// products off the tensor cores.
template <class T>
std::optional<solver> solve(const problem<T>& posed) {
  if (posed.kind != task::gemm && posed.kind != task::gemv && posed.kind != task::gemv_transposed) {
    return std::nullopt;
  }
  cublasHandle_t created = nullptr;
  require(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  const auto a = allocate(posed.inputs[0].size(), posed.inputs[0].data());
  const auto b = allocate(posed.inputs[1].size(), posed.inputs[1].data());
  const auto result = allocate<T>(posed.result_size);
  const auto run = [=] {
    const auto m = static_cast<int>(posed.rows);
    const auto n = static_cast<int>(posed.cols);
    const auto k = static_cast<int>(posed.depth);
    const T one = 1;
    const T zero = 0;
    const auto gemm = std::get<sizeof(T) / 8>(std::pair(&cublasSgemm, &cublasDgemm));
    const auto gemv = std::get<sizeof(T) / 8>(std::pair(&cublasSgemv, &cublasDgemv));
    require(posed.kind == task::gemm
                ? gemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.get(), n, a.get(),
                       k, &zero, result.get(), n)
                : gemv(handle.get(), posed.kind == task::gemv ? CUBLAS_OP_T : CUBLAS_OP_N, n, m,
                       &one, a.get(), n, b.get(), 1, &zero, result.get(), 1));
  };
  return solver{{"cuBLAS", run, [] { require(cudaDeviceSynchronize()); }}, [=](void* to) {
                  require(cudaMemcpy(to, result.get(), posed.result_size * sizeof(T),
                                     cudaMemcpyDeviceToHost));
                }};
}

}  // namespace

std::optional<solver> cublas_solver(const hardware& place, const any_problem& posed) {
  if (!select_card(place.device)) {
    return std::nullopt;
  }
  return std::visit([](const auto& typed) { return solve(typed); }, posed);
}

}  // namespace bench
