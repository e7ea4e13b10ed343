#include "peers/peers.hpp"
#include "peers/raw.hpp"
// After the headers that choose the version of OpenCL.
#include <clblast.h>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

void succeed(clblast::StatusCode status) {
  if (status != clblast::StatusCode::kSuccess) {
    throw std::runtime_error("CLBlast failed with status " +
                             std::to_string(static_cast<int>(status)));
  }
}

/// What BLAS has no routine for is made of those it has. Sums are products with a vector of ones.
template <class T>
void enqueue(const problem<T>& posed, cl_mem a, cl_mem b, cl_mem result, cl_mem scratch,
             cl_command_queue* queue) {
  constexpr auto by_rows = clblast::Layout::kRowMajor;
  constexpr auto plain = clblast::Transpose::kNo;
  constexpr auto transposed = clblast::Transpose::kYes;
  const std::size_t m = posed.rows;
  const std::size_t n = posed.cols;
  const std::size_t k = posed.depth;
  switch (posed.kind) {
    case task::gemm: {
      const auto left = posed.form.left_transposed ? transposed : plain;
      const auto right = posed.form.right_transposed ? transposed : plain;
      succeed(posed.form.batches == 1
                  ? clblast::Gemm<T>(by_rows, left, right, m, n, k, 1, a, 0, posed.left_pitch(), b,
                                     0, posed.right_pitch(), 0, result, 0, n, queue)
                  : clblast::GemmStridedBatched<T>(by_rows, left, right, m, n, k, 1, a, 0, k, m * k,
                                                   b, 0, n, k * n, 0, result, 0, n, m * n,
                                                   posed.form.batches, queue));
      break;
    }
    case task::gemv:
    case task::row_sums:
      succeed(clblast::Gemv<T>(by_rows, plain, m, n, 1, a, 0, n, b, 0, 1, 0, result, 0, 1, queue));
      break;
    case task::gemv_transposed:
    case task::column_sums:
      succeed(
          clblast::Gemv<T>(by_rows, transposed, m, n, 1, a, 0, n, b, 0, 1, 0, result, 0, 1, queue));
      break;
    case task::transposed_sum:
      succeed(clblast::Omatcopy<T>(by_rows, transposed, m, n, 1, a, 0, n, result, 0, m, queue));
      succeed(clblast::Axpy<T>(m * n, 1, b, 0, 1, result, 0, 1, queue));
      break;
    case task::dot:
      succeed(clblast::Dot<T>(m, result, 0, a, 0, 1, b, 0, 1, queue));
      break;
    case task::distance:
      succeed(clblast::Copy<T>(m, a, 0, 1, scratch, 0, 1, queue));
      succeed(clblast::Axpy<T>(m, -1, b, 0, 1, scratch, 0, 1, queue));
      succeed(clblast::Nrm2<T>(m, result, 0, scratch, 0, 1, queue));
      break;
    case task::shifted_sum:
      succeed(clblast::Copy<T>(m - 1, a, 1, 1, result, 1, 1, queue));
      succeed(clblast::Axpy<T>(m - 1, 1, b, 1, 1, result, 1, 1, queue));
      break;
    case task::fused:
      break;
  }
}

template <class T>
std::optional<solver> solve(const hardware& place, const problem<T>& posed) {
  if (posed.kind == task::fused || posed.form.numbers != arithmetic::plain) {
    return std::nullopt;
  }
  const auto upload = [&](std::span<const T> values) {
    return make_buffer(place, values.size_bytes(), values.data());
  };
  const cl::Buffer a = upload(posed.inputs[0]);
  const cl::Buffer b = posed.inputs.size() > 1
                           ? upload(posed.inputs[1])
                           : upload(std::vector<T>(std::max(posed.rows, posed.cols), 1));
  const cl::Buffer result = upload(std::vector<T>(posed.result_size));
  const cl::Buffer scratch = posed.kind == task::distance ? upload(posed.inputs[0]) : cl::Buffer();
  cl::CommandQueue queue(place.context, place.device);
  return solver{
      {"CLBlast", [=]() mutable { enqueue(posed, a(), b(), result(), scratch(), &queue()); },
       [=] { queue.finish(); }},
      [=](void* to) {
        require(queue.enqueueReadBuffer(result, CL_TRUE, 0, posed.result_size * sizeof(T), to),
                "reading CLBlast's result");
      }};
}

}  // namespace

std::optional<solver> clblast_solver(const hardware& place, const any_problem& posed) {
  return std::visit([&](const auto& typed) { return solve(place, typed); }, posed);
}

}  // namespace bench
