#include "peers/viennacl.hpp"
// After the header that chooses ViennaCL's back end.
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/norm_2.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/linalg/sum.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>
#include <viennacl/vector_proxy.hpp>

#include <algorithm>
#include <memory>

namespace bench {
namespace {

namespace linalg = viennacl::linalg;

template <class T>
auto make_vector(std::span<const T> values) {
  auto made = std::make_shared<viennacl::vector<T>>(values.size());
  viennacl::fast_copy(values.begin(), values.end(), made->begin());
  return made;
}

/// Its matrices are padded.
template <class T>
auto make_matrix(std::span<const T> values, std::size_t cols) {
  auto made = std::make_shared<viennacl::matrix<T>>(values.size() / cols, cols);
  std::vector<T> padded(made->internal_size());
  for (std::size_t i = 0; i < made->size1(); ++i) {
    std::copy_n(&values[i * cols], cols, &padded[i * made->internal_size2()]);
  }
  viennacl::backend::memory_write(made->handle(), 0, padded.size() * sizeof(T), padded.data());
  return made;
}

template <class T>
void fetch(const viennacl::matrix<T>& from, T* to) {
  std::vector<T> padded(from.internal_size());
  viennacl::fast_copy(from, padded.data());
  for (std::size_t i = 0; i < from.size1(); ++i) {
    std::copy_n(&padded[i * from.internal_size2()], from.size2(), to + i * from.size2());
  }
}

template <class T>
void fetch(const viennacl::vector<T>& from, T* to) {
  viennacl::fast_copy(from.begin(), from.end(), to);
}

template <class T>
void fetch(const viennacl::scalar<T>& from, T* to) {
  *to = from;
}

template <class T, class Result>
solver solver_of(const std::shared_ptr<Result>& result, std::function<void()> run) {
  return {{"ViennaCL", std::move(run), [] { viennacl::backend::finish(); }},
          [result](void* to) { fetch(*result, static_cast<T*>(to)); }};
}

template <class Matrix>
void multiply(const Matrix& a, const Matrix& b, Matrix& out, const product_form& form) {
  if (form.left_transposed && form.right_transposed) {
    out = linalg::prod(trans(a), trans(b));
  } else if (form.left_transposed) {
    out = linalg::prod(trans(a), b);
  } else if (form.right_transposed) {
    out = linalg::prod(a, trans(b));
  } else {
    out = linalg::prod(a, b);
  }
}

template <class T>
solver solve_with_matrices(const problem<T>& posed) {
  const auto a =
      make_matrix(posed.inputs[0], posed.kind == task::gemm ? posed.left_pitch() : posed.cols);
  if (posed.kind == task::gemm || posed.kind == task::transposed_sum) {
    const auto b = make_matrix(posed.inputs[1], posed.right_pitch());
    const auto out = std::make_shared<viennacl::matrix<T>>(posed.rows, posed.cols);
    return posed.kind == task::gemm ? solver_of<T>(out, [=] { multiply(*a, *b, *out, posed.form); })
                                    : solver_of<T>(out, [=] {
                                        *out = trans(*a);
                                        *out += *b;
                                      });
  }
  const auto out = std::make_shared<viennacl::vector<T>>(posed.result_size);
  if (posed.inputs.size() == 1) {
    return posed.kind == task::row_sums ? solver_of<T>(out, [=] { *out = linalg::row_sum(*a); })
                                        : solver_of<T>(out, [=] { *out = linalg::column_sum(*a); });
  }
  const auto x = make_vector(posed.inputs[1]);
  return posed.kind == task::gemv ? solver_of<T>(out, [=] { *out = linalg::prod(*a, *x); })
                                  : solver_of<T>(out, [=] { *out = linalg::prod(trans(*a), *x); });
}

template <class T>
solver solve_with_vectors(const problem<T>& posed) {
  const auto a = make_vector(posed.inputs[0]);
  const auto b = make_vector(posed.inputs[1]);
  if (posed.result_size == 1) {
    const auto out = std::make_shared<viennacl::scalar<T>>(T(0));
    return posed.kind == task::dot ? solver_of<T>(out, [=] { *out = linalg::inner_prod(*a, *b); })
                                   : solver_of<T>(out, [=] { *out = linalg::norm_2(*a - *b); });
  }
  const auto out = std::make_shared<viennacl::vector<T>>(posed.result_size);
  if (posed.kind == task::shifted_sum) {
    const viennacl::range rest(1, posed.rows);
    return solver_of<T>(out, [=] { project(*out, rest) = project(*a, rest) + project(*b, rest); });
  }
  const auto c = make_vector(posed.inputs[2]);
  const auto d = make_vector(posed.inputs[3]);
  return solver_of<T>(
      out, [=] { *out = T(2) * *a + linalg::element_prod(*b, *c) - linalg::element_exp(*d); });
}

}  // namespace

std::optional<solver> viennacl_solver(const hardware& place, const any_problem& posed) {
  const product_form form = std::visit([](const auto& typed) { return typed.form; }, posed);
  if (form.batches > 1 || form.numbers != arithmetic::plain) {
    return std::nullopt;
  }
  viennacl_queue<0>(place).finish();
  return std::visit(
      [](const auto& typed) {
        return typed.kind < task::fused ? solve_with_matrices(typed) : solve_with_vectors(typed);
      },
      posed);
}

}  // namespace bench
