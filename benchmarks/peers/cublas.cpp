#include <perch/half.hpp>

#include <cublas_v2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "peers/cuda.hpp"

namespace bench {
namespace {

/// cuBLAS is column-major, so it sees every matrix transposed. A split product meets its plain
/// one.
template <class T>
cublasStatus_t multiply(cublasHandle_t handle, const problem<T>& posed, const void* a,
                        const void* b, void* result) {
  const product_form& form = posed.form;
  const auto m = static_cast<int>(posed.rows);
  const auto n = static_cast<int>(posed.cols);
  const auto k = static_cast<int>(posed.depth);
  const bool of_bytes = form.numbers == arithmetic::int8;
  const std::array<T, 2> one{1, 0};
  const std::int32_t whole_one = 1;
  const std::array<T, 2> zero{0, 0};
  const cudaDataType type = form.numbers == arithmetic::half       ? CUDA_R_16F
                            : form.numbers == arithmetic::bfloat16 ? CUDA_R_16BF
                            : form.numbers == arithmetic::complex  ? CUDA_C_64F
                            : of_bytes                             ? CUDA_R_8I
                            : sizeof(T) == 4                       ? CUDA_R_32F
                                                                   : CUDA_R_64F;
  const cublasComputeType_t sums = form.numbers == arithmetic::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                   : of_bytes                       ? CUBLAS_COMPUTE_32I
                                   : sizeof(T) == 4                 ? CUBLAS_COMPUTE_32F
                                                                    : CUBLAS_COMPUTE_64F;
  return cublasGemmStridedBatchedEx(
      handle, form.right_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
      form.left_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, n, m, k,
      of_bytes ? static_cast<const void*>(&whole_one) : one.data(), b, type,
      static_cast<int>(posed.right_pitch()), std::int64_t{k} * n, a, type,
      static_cast<int>(posed.left_pitch()), std::int64_t{m} * k, zero.data(), result,
      of_bytes ? CUDA_R_32I : type, n, std::int64_t{m} * n, static_cast<int>(form.batches), sums,
      CUBLAS_GEMM_DEFAULT);
}

/// \tparam Stored The type on the card.
/// \return Nothing for a product that cuBLAS refuses, as it does some layouts of bytes.
template <class Stored, class T>
std::optional<solver> solve_as(const problem<T>& posed) {
  using Result = std::conditional_t<sizeof(Stored) == 1, std::int32_t, Stored>;
  cublasHandle_t created = nullptr;
  require(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  const auto upload = [offset = posed.form.offset](std::span<const T> values) {
    std::vector<Stored> stored(offset + values.size());
    std::ranges::transform(values, stored.data() + offset,
                           [](T value) { return static_cast<Stored>(value); });
    const std::shared_ptr<Stored> whole = allocate(stored.size(), stored.data());
    return std::shared_ptr<Stored>(whole, whole.get() + offset);
  };
  const auto a = upload(posed.inputs[0]);
  const auto b = upload(posed.inputs[1]);
  const auto result = allocate<Result>(posed.result_size);
  if (posed.kind == task::gemm && multiply(handle.get(), posed, a.get(), b.get(), result.get()) ==
                                      CUBLAS_STATUS_NOT_SUPPORTED) {
    return std::nullopt;
  }
  const auto run = [=] {
    if (posed.kind == task::gemm) {
      require(multiply(handle.get(), posed, a.get(), b.get(), result.get()));
    } else if constexpr (std::is_same_v<Stored, T>) {
      const auto n = static_cast<int>(posed.cols);
      const T one = 1;
      const T zero = 0;
      const auto gemv = std::get<sizeof(T) / 8>(std::pair(&cublasSgemv, &cublasDgemv));
      require(gemv(handle.get(), posed.kind == task::gemv ? CUBLAS_OP_T : CUBLAS_OP_N, n, n, &one,
                   a.get(), n, b.get(), 1, &zero, result.get(), 1));
    }
  };
  return solver{{"cuBLAS", run, [] { require(cudaDeviceSynchronize()); }}, [=](void* to) {
                  std::vector<Result> values(posed.result_size);
                  require(cudaMemcpy(values.data(), result.get(), values.size() * sizeof(Result),
                                     cudaMemcpyDeviceToHost));
                  std::ranges::transform(values, static_cast<T*>(to),
                                         [](Result value) { return static_cast<T>(value); });
                }};
}

template <class T>
std::optional<solver> solve(const problem<T>& posed) {
  if (posed.kind != task::gemm && posed.kind != task::gemv && posed.kind != task::gemv_transposed) {
    return std::nullopt;
  }
  if constexpr (sizeof(T) == 4) {
    if (posed.form.numbers == arithmetic::int8) {
      return solve_as<std::int8_t>(posed);
    }
    if (posed.form.numbers == arithmetic::half || posed.form.numbers == arithmetic::bfloat16) {
      return posed.form.numbers == arithmetic::half ? solve_as<perch::half>(posed)
                                                    : solve_as<perch::bfloat16>(posed);
    }
  }
  return solve_as<T>(posed);
}

}  // namespace

std::optional<solver> cublas_solver(const hardware& place, const any_problem& posed) {
  if (!select_card(place.device)) {
    return std::nullopt;
  }
  return std::visit([](const auto& typed) { return solve(typed); }, posed);
}

}  // namespace bench
