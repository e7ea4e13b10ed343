#include <cblas.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "peers/peers.hpp"

namespace bench {
namespace {

template <class T>
std::optional<solver> solve(const problem<T>& posed) {
  if (posed.kind != task::gemm || posed.form.numbers != arithmetic::plain) {
    return std::nullopt;
  }
  const auto result = std::make_shared<std::vector<T>>(posed.result_size);
  const auto run = [=] {
    const auto m = static_cast<int>(posed.rows);
    const auto n = static_cast<int>(posed.cols);
    const auto k = static_cast<int>(posed.depth);
    const auto gemm = std::get<sizeof(T) / 8>(std::pair(&cblas_sgemm, &cblas_dgemm));
    for (std::size_t item = 0; item < posed.form.batches; ++item) {
      gemm(CblasRowMajor, posed.form.left_transposed ? CblasTrans : CblasNoTrans,
           posed.form.right_transposed ? CblasTrans : CblasNoTrans, m, n, k, 1,
           &posed.inputs[0][item * posed.rows * posed.depth], static_cast<int>(posed.left_pitch()),
           &posed.inputs[1][item * posed.depth * posed.cols], static_cast<int>(posed.right_pitch()),
           0, result->data() + item * posed.rows * posed.cols, n);
    }
  };
  return solver{
      {std::string("OpenBLAS (") + openblas_get_corename() + ")", run},
      [result](void* to) { std::copy(result->begin(), result->end(), static_cast<T*>(to)); }};
}

}  // namespace

std::optional<solver> openblas_solver(const hardware& place, const any_problem& posed) {
  if ((place.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0) {
    return std::nullopt;
  }
  return std::visit([](const auto& typed) { return solve(typed); }, posed);
}

}  // namespace bench
