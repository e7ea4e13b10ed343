// The solvers as parts of statements: their operands, devices, errors and memory.
#include <thread>

#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("solver_statements");

namespace {

using perch::numerical_error;
using perch::shape_error;
using numbers = std::vector<double>;

device host_cpu() { return kernel_devices().front(); }
matrix<double> small_matrix(const exact& values) { return on_device<double>(values, host_cpu()); }
vector<double> small_vector(const numbers& values) { return vector_of(values, host_cpu()); }

}  // namespace

TEST_CASE("solve pivots, and is an expression like any other") {
  const matrix<double> A = small_matrix(exact{{0, 1}, {1, 0}});
  vector<double> b = small_vector({3, 4});
  const auto later = 2 * solve(A, b) + b;
  CHECK(values_of(later) == numbers{11, 10});
  b = solve(A, b);
  CHECK(values_of(later) == numbers{10, 11});
  inplace_solve(2 * A, b);
  CHECK(values_of(b) == numbers{1.5, 2});
}

TEST_CASE("in-place solves write through views and transposes, and nothing else") {
  const matrix<double> A = small_matrix(exact{{2, 9}, {1, 4}});
  matrix<double> B = small_matrix(exact{{2, 5}, {4, 14}});
  inplace_solve(A, trans(B), perch::lower_tag());
  CHECK(values_of(B) == numbers{1, 1, 2, 3});
  inplace_solve(A, column(B, 1), perch::unit_upper_tag());
  CHECK(values_of(B) == numbers{1, -26, 2, 3});
  CHECK(throws<perch::error>([&] { inplace_solve(A, -B, perch::lower_tag()); }, {"trans"}));
  CHECK(throws<perch::error>([&] { inplace_solve(A, trans(std::as_const(B)), perch::lower_tag()); },
                             {"const"}));
  CHECK(values_of(B) == numbers{1, -26, 2, 3});
}

TEST_CASE("lu_factorize does not pivot, and lu_substitute uses what it leaves") {
  matrix<double> A = small_matrix(exact{{1, 2}, {3, 4}});
  vector<double> b = small_vector({5, 11});
  lu_factorize(A);
  lu_substitute(A, b);
  CHECK(values_of(A) == numbers{1, 2, 3, -2});
  CHECK(values_of(b) == numbers{1, 2});

  const exact dominant =
      test_matrix(kind::random, 100, 100, facts_of<double>) + 100 * identity(100);
  matrix<double> large = small_matrix(dominant);
  const matrix<double> B = sides_for<double>(dominant, host_cpu());
  matrix<double> X = B;
  lu_factorize(large);
  lu_substitute(large, X);
  CHECK(solution_residual(dominant, on_host(X), on_host(B), facts_of<double>) < most_residual);

  A = small_matrix(exact{{0, 1}, {1, 0}});
  CHECK(throws<numerical_error>([&] { lu_factorize(A); }, {"pivot 0", "solve"}));
  CHECK(values_of(A) == numbers{0, 1, 1, 0});
}

TEST_CASE("determinants have their sign, survive extreme pivots, and are zero if singular") {
  CHECK(determinant(small_matrix(exact{{0, 2}, {3, 0}})) == -6);
  CHECK(determinant(small_matrix(exact(0, 0))) == 1);
  CHECK(determinant(small_matrix(exact{{0x1p900, 0, 0}, {0, 0x1p900, 0}, {0, 0, 0x1p-1000}})) ==
        0x1p800);
  CHECK(perch::cholesky_factorization(small_matrix(exact{{4, 2}, {2, 10}})).determinant() == 36);

  const auto [sign, log_abs] = log_determinant(small_matrix(exact{{-1e300, 0}, {0, 1e300}}));
  CHECK(sign == -1);
  CHECK(log_abs == doctest::Approx(600 * std::log(10)));

  const matrix<double> singular = small_matrix(exact{{1, 2}, {2, 4}});
  CHECK(determinant(singular) == 0);
  CHECK(log_determinant(singular).sign == 0);
  CHECK(log_determinant(singular).log_abs == -INFINITY);
  CHECK(condition_estimate(singular) == INFINITY);
  CHECK(condition_estimate(small_matrix(exact{{1e-300, 0}, {0, 1e-310}})) == doctest::Approx(1e10));
}

TEST_CASE("a singular or indefinite matrix is an error that names the pivot") {
  for_each_setting([]<class T>(T, device place) {
    exact values = test_matrix(kind::random, 70, 70, facts_of<T>, true);
    values.row(40).setZero();
    values.col(40).setZero();
    matrix<T> A = on_device<T>(values, place);
    const matrix<T> B = sides_for<T>(values, place);
    matrix<T> X = B;
    CHECK(throws<numerical_error>([&] { X = solve(A, B); }, {"singular", "pivot 40"}));
    CHECK(throws<numerical_error>([&] { inplace_solve(A, X, perch::upper_tag()); }, {"pivot 40"}));
    CHECK(throws<numerical_error>([&] { X = least_squares(A, B); }, {"pivot 40", "cutoff"}));
    CHECK(throws<numerical_error>([&] { perch::lu_factorization{A}; }, {"pivot 40"}));
    CHECK(throws<numerical_error>([&] { X = batched_solve(A, B, 1); }, {"matrix 0", "pivot 40"}));
    A(40, 40) = -1;
    CHECK(throws<numerical_error>([&] { perch::cholesky_factorization{A}; },
                                  {"definite", "pivot 40"}));
    CHECK(on_host(X) == on_host(B));

    values = random_exact(70, 70, facts_of<T>);
    values.col(50) = values.col(3);
    A = on_device<T>(values, place);
    CHECK(throws<numerical_error>([&] { X = least_squares(A, B); }, {"pivot 50"}));

    const matrix<T> stack = on_device<T>(exact{{2, 0}, {0, 2}, {1, 2}, {2, 1}}, place);
    CHECK(
        throws<numerical_error>([&] { return values_of(batched_cholesky_solve(stack, stack, 2)); },
                                {"matrix 1", "definite", "pivot 1"}));
  });
}

TEST_CASE(
    "a matrix that only rounding keeps from being singular is refused, but a badly scaled one is "
    "not") {
  const vector<double> b = small_vector({1, 2, 4});
  const matrix<double> counting = small_matrix(exact{{.1, .2, .3}, {.4, .5, .6}, {.7, .8, .9}});
  CHECK(throws<numerical_error>([&] { return values_of(solve(counting, b)); },
                                {"singular", "pivot 2"}));
  const matrix<double> last_bit = small_matrix(exact{{1, 0, 1}, {0, 1, -1}, {1, 1, 0x1p-52}});
  CHECK(throws<numerical_error>([&] { return values_of(solve(last_bit, b)); },
                                {"rounding", "pivot 2"}));
  const matrix<double> scaled =
      small_matrix(exact{{1, 0, 0}, {0x1p-200, 0x1p-200, 0}, {0, 0, 0x1p100}});
  CHECK(values_of(solve(scaled, small_vector({1, 0, 1}))) == numbers{1, -1, 0x1p-100});
}

TEST_CASE("a NaN or an infinity is an error in every solver") {
  for_each_setting([]<class T>(T, device place) {
    for (const double bad : {not_a_number<double>, std::numeric_limits<double>::infinity()}) {
      exact values = test_matrix(kind::random, 70, 70, facts_of<T>, true);
      const matrix<T> good = on_device<T>(values, place);
      values(50, 3) = bad;
      const matrix<T> A = on_device<T>(values, place);
      const auto refuses = [](auto action) {
        return throws<numerical_error>(action, {"not finite"});
      };
      CHECK(refuses([&] { return values_of(solve(A, good)); }));
      CHECK(refuses([&] { return values_of(solve(good, A)); }));
      CHECK(refuses([&] { return values_of(solve(A, good, perch::lower_tag())); }));
      CHECK(refuses([&] { return values_of(batched_solve(A, good, 1)); }));
      CHECK(refuses([&] { return determinant(trans(A)); }));
      CHECK(refuses([&] { return perch::cholesky_factorization(A); }));
      CHECK(refuses([&] { return perch::qr_factorization(A); }));
      CHECK(refuses([&] { return symmetric_eigen(A); }));
      CHECK(refuses([&] { return svd(A); }));
    }
  });
}

TEST_CASE("shapes that do not fit are errors that name them") {
  matrix<double> A = small_matrix(exact::Ones(2, 3));
  const matrix<double> square = small_matrix(identity(3));
  const vector<double> b = small_vector({1, 2});
  const auto refuses = [](auto action) { return throws<shape_error>(action, {"2x3"}); };
  CHECK(refuses([&] { return solve(A, b); }));
  CHECK(refuses([&] { return solve(A, b, perch::upper_tag()); }));
  CHECK(refuses([&] { return inverse(A); }));
  CHECK(refuses([&] { return determinant(A); }));
  CHECK(refuses([&] { return perch::lu_factorization(A); }));
  CHECK(refuses([&] { return perch::cholesky_factorization(A); }));
  CHECK(refuses([&] { return perch::qr_factorization(A).solve(b); }));
  CHECK(refuses([&] { return symmetric_eigen(A); }));
  CHECK(refuses([&] { return batched_solve(A, b, 1); }));
  CHECK(refuses([&] { lu_factorize(A); }));
  CHECK(throws<shape_error>([&] { return solve(square, b); }, {"3x3", "size 2"}));
  CHECK(throws<perch::error>([&] { return least_squares(A, b, -1); }, {"cutoff"}));
}

TEST_CASE("a factorization stays with its matrix, and a solve runs where its left side is") {
  const device home = solver_gpu();
  const device away = host_cpu();
  using T = std::complex<float>;
  const matrix<T> A = on_device<T>(test_matrix(kind::random, 20, 20, facts_of<T>, true), home);
  CHECK(perch::lu_factorization(A).device() == home);
  CHECK(svd(A).U.device() == home);
  CHECK(matrix<T>(solve(A, A)).device() == home);
  const auto check_away = [&](const auto& factors) {
    const counter at_home(home);
    const matrix<T> X(factors.solve(A), away);
    CHECK(at_home.launches() == 0);
    CHECK(solution_residual(on_host(A), on_host(X), on_host(A), facts_of<T>) < most_residual);
  };
  check_away(perch::lu_factorization(A));
  check_away(perch::cholesky_factorization(A));
  check_away(perch::qr_factorization(A));

  const exact a = test_matrix(kind::random, 70, 70, facts_of<double>, true);
  const matrix<double> B = sides_for<double>(a, away);
  matrix<double> far = small_matrix(a);
  far.migrate(discrete_device(0));
  matrix<double> X = B;
  const counter there(far.device());
  const counter here(away);
  X = solve(far, B);
  CHECK(solution_residual(a, on_host(X), on_host(B), facts_of<double>) < most_residual);
  X = solve(far, B, perch::lower_tag());
  CHECK(there.launches() == 0);
  CHECK(here.migrations() == 1);
  CHECK(X.device() == away);
}

TEST_CASE("threads share a factorization, and its solutions outlive it") {
  const exact a = test_matrix(kind::random, 70, 70, facts_of<double>);
  const matrix<double> B = sides_for<double>(a, host_cpu());
  const auto lazy = perch::lu_factorization(small_matrix(a)).solve(B);
  std::array<matrix<double>, 3> results;
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (matrix<double>& X : results) {
    threads.emplace_back([&] { X = lazy; });
  }
  threads.clear();
  for (const matrix<double>& X : results) {
    CHECK(solution_residual(a, on_host(X), on_host(B), facts_of<double>) < most_residual);
  }
}

TEST_CASE("a factorization needs at most half its matrix's size beyond the factors") {
  // Each core of a CPU has scratch memory of its own, so more of them need a larger matrix.
  const bool large = is_wide_sweep() || context_of(host_cpu()).link.can.compute_units > 2;
  const device place = is_wide_sweep() ? perch::default_device() : host_cpu();
  const matrix<double> A = on_device<double>(identity(large ? 2048 : 1024), place);
  const size_t budget = place.memory_budget();
  place.set_memory_budget(place.stats().bytes_in_use + A.size() * sizeof(double) * 3 / 2);
  CHECK_NOTHROW(perch::lu_factorization{A});
  CHECK_NOTHROW(perch::cholesky_factorization{A});
  CHECK_NOTHROW(perch::qr_factorization{A});
  place.set_memory_budget(budget);
}

TEST_SUITE_END();
}  // namespace test
