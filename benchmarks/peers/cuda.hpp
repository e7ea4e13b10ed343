/// \file
/// What the peers on CUDA share.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "peers/peers.hpp"

namespace bench {

inline void require(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

inline void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
  }
}

/// Makes the card behind the OpenCL device current, if CUDA knows it.
inline bool select_card(const cl::Device& device) {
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

}  // namespace bench
