// Small problems that reach every branch of the solvers' portable kernels. They are run under
// Oclgrind, which reports accesses out of bounds and races.
#include "general_residuals.hpp"
#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("solver_safety");

namespace {

template <class T>
void check_small_problems(device place) {
  const precision_facts type = facts_of<T>;
  check_lu<T>(test_matrix(kind::random, 66, 66, type), place);
  check_cholesky<T>(test_matrix(kind::random, 36, 36, type, true), place);
  check_qr<T>(test_matrix(kind::random, 136, 4, type), place);
  check_pivoted_qr<T>(test_matrix(kind::random, 3, 4, type), place);
  const matrix<T> tall = on_device<T>(test_matrix(kind::random, 290, 2, type), place);
  CHECK(std::abs(T(vector<T>(least_squares(tall, column(tall, 1)))(1)) - T(1)) < 1e-5);
  check_eigen<T>(exact::Ones(4, 4) + identity(4), place);
  check_svd<T>(test_matrix(kind::random, 6, 4, type), place);

  // So small that each solver makes a second, scaled attempt.
  const exact a = test_matrix(kind::tiny, 4, 4, type, true);
  check_lu<T>(a, place);
  check_cholesky<T>(a, place);
  const matrix<T> A = on_device<T>(a.rowwise().reverse(), place);
  const matrix<T> definite = on_device<T>(a, place);
  CHECK(solution_residual(on_host(A), on_host(matrix<T>(batched_solve(A, A, 1))), on_host(A),
                          type) < most_residual);
  CHECK(solution_residual(a, on_host(matrix<T>(batched_cholesky_solve(definite, A, 1))), on_host(A),
                          type) < most_residual);
}

}  // namespace

TEST_CASE("the solvers' kernels stay in bounds") {
  check_small_problems<double>(kernel_devices().front());
  check_small_problems<std::complex<float>>(solver_gpu());

  for (const device place : {kernel_devices().front(), solver_gpu()}) {
    const std::vector<float> values =
        bisect(vector_of<float>({2, 2}, place), vector_of<float>({0, 1}, place));
    CHECK(values.front() == doctest::Approx(1));
    CHECK(values.back() == doctest::Approx(3));
  }
}

TEST_CASE("the kernels for general eigenproblems stay in bounds") {
  const auto check = []<class T>(T, device place) {
    const exact a = random_exact(7, 7, facts_of<T>);
    check_hessenberg<T>(a, place);
    check_general_eigen<T>(a, place);
  };
  check(double(), kernel_devices().front());
  check(std::complex<float>(), solver_gpu());
}

TEST_CASE("the sweeps of the QR iteration stay in bounds" * needs_thorough()) {
  const auto check = []<class T>(T, device place) {
    const Index size = swept_size(facts_of<T>);
    check_general_eigen<T>(random_exact(size, size, facts_of<T>), place);
  };
  check(double(), kernel_devices().front());
  check(std::complex<float>(), solver_gpu());
}

TEST_SUITE_END();
}  // namespace test
