// ViennaCL's forms of the decompositions, and its other names, where `tests/porting` cannot compare
// them with ViennaCL itself.
#include <array>
#include <map>
#include <numbers>

#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("ported_forms");

TEST_CASE("inplace_qr leaves reflectors that recoverQ and inplace_qr_apply_trans_Q read") {
  for_each_setting([]<class T>(T, device place) {
    for (const auto& [m, n] : {std::pair{100, 70}, {33, 40}, {1, 1}, {0, 2}}) {
      INFO(m, " x ", n);
      matrix<T> A = on_device<T>(test_matrix(kind::random, m, n, facts_of<T>), place);
      const exact a = on_host(A);
      matrix<T> B = A;
      const std::vector<T> betas = inplace_qr(A);
      matrix<T> Q;
      matrix<T> R;
      recoverQ(A, betas, Q, R);
      inplace_qr_apply_trans_Q(A, betas, B);
      CHECK(is_upper(on_host(R)));
      CHECK(orthogonality_residual(on_host(Q), facts_of<T>) < most_residual);
      CHECK(factorization_residual(a, times(on_host(Q), on_host(R)), facts_of<T>) < most_residual);
      CHECK(factorization_residual(on_host(R), on_host(B), facts_of<T>) < most_residual);
    }
  });
}

TEST_CASE("svd and qr_method_sym leave their values on the diagonal") {
  const device cpu = kernel_devices().front();
  const precision_facts type = facts_of<double>;
  for (const auto& [m, n] : {std::pair{7, 4}, {4, 7}}) {
    const exact a = random_exact(m, n, type);
    matrix<double> A = on_device<double>(a, cpu);
    matrix<double> U;
    matrix<double> V(2, 2, cpu);
    CHECK(throws<perch::shape_error>([&] { svd(A, U, V); }));
    CHECK(on_host(A) == a);
    V = matrix<double>();
    svd(A, U, V);
    CHECK((is_upper(on_host(A)) && is_upper(adjoint_of(on_host(A)))));
    CHECK(orthogonality_residual(on_host(U), type) < most_residual);
    CHECK(orthogonality_residual(on_host(V), type) < most_residual);
    CHECK(factorization_residual(a, times(times(on_host(U), on_host(A)), adjoint_of(on_host(V))),
                                 type) < most_residual);
  }

  const exact a = test_matrix(kind::random, 5, 5, type, true);
  matrix<double> A = on_device<double>(a, cpu);
  matrix<double> Q;
  std::vector<double> values;
  qr_method_sym(A, Q, values);
  CHECK(values == values_of(diag(A)));
  CHECK(factorization_residual(a, times(times(on_host(Q), on_host(A)), adjoint_of(on_host(Q))),
                               type) < most_residual);
}

TEST_CASE("bisect and tql2 find the known eigenvalues of a chain, at any scale") {
  constexpr size_t n = 70;
  exact expected(n, 1);
  for (Index k = 0; k < expected.rows(); ++k) {
    expected(k) = 2 - 2 * std::cos(std::numbers::pi * static_cast<double>(k + 1) / (n + 1));
  }
  for (const device place : {kernel_devices().front(), solver_gpu()}) {
    for (const double scale : {1.0, 0x1p900, 0x1p-900}) {
      const vector<double> d = vector_of(std::vector(n, 2 * scale), place);
      const vector<double> e = vector_of(std::vector(n, -scale), place);
      CHECK(factorization_residual(scale * expected, on_host(vector_of(bisect(d, e))),
                                   facts_of<double>) < most_residual);
    }
  }

  std::vector<double> d(n, 2);
  std::vector<double> e(n, -1);
  matrix<double> Q = on_device<double>(identity(n), kernel_devices().front());
  tql2(Q, d, e);
  exact chain = 2 * identity(n);
  chain.diagonal(1).setConstant(-1);
  chain.diagonal(-1).setConstant(-1);
  CHECK(factorization_residual(expected, on_host(vector_of(d)), facts_of<double>) < most_residual);
  CHECK(factorization_residual(chain,
                               times(times_diagonal(on_host(Q), expected), adjoint_of(on_host(Q))),
                               facts_of<double>) < most_residual);

  CHECK(perch::bisect(e, e) == std::vector<double>(n, 0));
  CHECK(perch::bisect(std::vector<double>(), std::vector<double>()).empty());
  CHECK(throws<perch::shape_error>([&] { return perch::bisect(d, std::vector<double>(2)); }));
  d[3] = not_a_number<double>;
  CHECK(throws<perch::numerical_error>([&] { return perch::bisect(d, e); }));
}

TEST_CASE("transpose moves pairs of elements, as complex numbers") {
  matrix<double> A{{1, -1, 2, -2, 3, -3}, {4, -4, 5, -5, 6, -6}};
  perch::linalg::transpose(A);
  CHECK(values_of(A) == std::vector<double>{1, -1, 4, -4, 2, -2, 5, -5, 3, -3, 6, -6});
  matrix<double> odd(2, 3);
  CHECK(throws<perch::shape_error>([&] { perch::linalg::transpose(odd); }));
}

TEST_CASE("ViennaCL's constructors wrap the host's memory and buffers") {
  std::vector<double> elements{1, 2, 3, 4};
  {
    matrix<double> A(elements.data(), perch::MAIN_MEMORY, 2, 2);
    A(1, 0) = 7;
  }
  CHECK(elements == std::vector<double>{1, 2, 7, 4});
  CHECK(values_of(vector<double>(elements.data(), perch::MAIN_MEMORY, 3)) ==
        std::vector<double>{1, 2, 7});

  const cl::Buffer buffer(perch::default_device().context(), CL_MEM_COPY_HOST_PTR,
                          4 * sizeof(double), elements.data());
  CHECK(values_of(vector<double>(buffer(), 4)) == elements);
  CHECK(values_of(matrix<double>(buffer(), 2, 2)) == elements);
}

TEST_CASE(
    "sparse matrices are copied from CSR pointers, and tuples and adapters check their indices") {
  const std::array starts{0U, 1U, 2U};
  const std::array columns{2U, 0U};
  const std::array values{5.0, 6.0};
  perch::compressed_matrix<double> A;
  perch::copy(starts.data(), columns.data(), values.data(), 2, 3, 2, A);
  std::vector<std::map<unsigned, double>> maps;
  perch::tools::sparse_matrix_adapter<double> adapter(maps);
  perch::copy(A, adapter);
  CHECK(adapter.size2() == 3);
  CHECK(maps == decltype(maps){{{2, 5}}, {{0, 6}}});
  CHECK(throws<perch::shape_error>([&] { adapter(0, 3) = 1; }));

  const vector<double> x(2);
  const perch::vector_tuple<double> pair(x, x);
  CHECK(pair.const_at(1).size() == 2);
  CHECK(throws<perch::shape_error>([&] { return pair.const_at(2); }));
  CHECK(throws<perch::shape_error>([&] { return pair.at(0); }));
}

TEST_SUITE_END();
}  // namespace test
