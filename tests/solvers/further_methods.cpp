#include <Eigen/QR>

#include "problems.hpp"

namespace test {
TEST_SUITE_BEGIN("further_methods");

namespace {

/// A few steps of another solver, which are no linear map.
struct inner_iteration {
  const compressed_matrix<double>& a;

  void apply(vector<double>& x) const { x = solve(a, x, perch::gmres_tag(1e-1, 5, 5)); }
};

/// The differences of neighbours, with no matrix.
struct differences {
  size_t points;

  [[nodiscard]] size_t size1() const { return points - 1; }
  [[nodiscard]] size_t size2() const { return points; }

  void apply(const vector<double>& x, vector<double>& y) const {
    y = project(x, range(1, points)) - project(x, range(0, points - 1));
  }

  void apply_adjoint(const vector<double>& y, vector<double>& x) const {
    x.clear();
    project(x, range(1, points)) += y;
    project(x, range(0, points - 1)) -= y;
  }
};

template <class T>
host<T> shortest_fit(const host<T>& a, const host<T>& b) {
  return a.completeOrthogonalDecomposition().solve(b);
}

}  // namespace

TEST_CASE("flexible GMRES takes a preconditioner that varies, and else agrees with GMRES") {
  const test_system<double> system(stencil<double>({25, 25}, 0.2));
  const perch::fgmres_tag flexible(1e-9, 100, 40);
  CHECK(iterations_with(system, flexible, inner_iteration{system.a}) < 30);
  const perch::ilu0_precond fixed(system.a);
  CHECK(iterations_with(system, flexible, fixed) ==
        iterations_with(system, perch::gmres_tag(1e-9, 100, 40), fixed));
  CHECK(iterations_with(system, perch::fgmres_tag(1e-9, 900, 7), fixed) > 7);
}

TEST_CASE_TEMPLATE("LSQR gives the shortest solution with the least residual", T, double, complex) {
  const auto tall = random_rows<T>(std::vector<size_t>(90, 5), 40);
  const auto deficient = times(tall, random_rows<T>(std::vector<size_t>(40, 9), 60));
  for (const auto& rows : {tall, transposed(tall), deficient}) {
    const host<T> b = random_host<T>(rows.rows);
    const perch::lsqr_tag tag(1e-12, 5000);
    const vector<T> x = solve(compressed_matrix<T>(rows), to_vector(b), tag);
    CHECK((tag.report().converged() && tag.error() <= 1e-12));
    CHECK(fetch(x).isApprox(shortest_fit(dense_of(rows), b), 1e-7));
  }
}

TEST_CASE("LSQR takes damping, a guess, a monitor, any scale and any operator") {
  const host<double> a = random_host<double>(30, 12);
  const host<double> b = random_host<double>(30);
  const host<double> damped =
      (a.transpose() * a + 4 * host<double>::Identity(12, 12)).ldlt().solve(a.transpose() * b);
  vector<double> x = to_vector(random_host<double>(12));
  CHECK(iterative_solve(to_matrix(a), to_vector(b), x, perch::lsqr_tag(1e-12, 100, 2)).converged());
  CHECK(fetch(x).isApprox(damped, 1e-10));

  const perch::lsqr_tag tag(1e-12);
  x = solve(to_matrix(host<double>(0x1p-700 * a)), to_vector(host<double>(0x1p-600 * b)), tag);
  CHECK((0x1p-100 * fetch(x)).isApprox(shortest_fit(a, b), 1e-10));

  const vector<double> line = solve(differences{9}, perch::one_vector<double>(8), tag);
  CHECK(fetch(line).isApprox(Eigen::VectorXd::LinSpaced(9, -4, 4), 1e-10));

  x.clear();
  const auto stopped = iterative_solve(to_matrix(a), to_vector(b), x, tag, {},
                                       [](size_t done, double) { return done == 3; });
  CHECK((stopped.status == perch::solve_status::stopped && stopped.iterations == 3));
}

TEST_CASE("LSQR tells of failure, and of sizes that do not fit") {
  const matrix<double> a = to_matrix(random_host<double>(30, 12));
  const vector<double> b = to_vector(random_host<double>(30));
  const auto status_of = [](const auto& matrix, const auto& right, const perch::lsqr_tag& tag) {
    const vector<double> x = solve(matrix, right, tag);
    CHECK(fetch(x).allFinite());
    return tag.report().status;
  };
  using enum perch::solve_status;
  CHECK(status_of(a, b, perch::lsqr_tag(1e-12, 2)) == out_of_iterations);
  CHECK(status_of(a, b, perch::lsqr_tag(0)) == stagnated);
  CHECK(status_of(a, NAN * b, perch::lsqr_tag()) == broke_down);
  CHECK(status_of(a, 0.0 * b, perch::lsqr_tag()) == converged);
  CHECK(status_of(matrix<double>(30, 12), b, perch::lsqr_tag()) == converged);
  vector<double> x(5);
  CHECK(throws<perch::shape_error>([&] { iterative_solve(a, b, x, perch::lsqr_tag()); },
                                   {"5", "12"}));
  CHECK(throws<perch::shape_error>([&] { iterative_solve(a, x, x, perch::lsqr_tag()); },
                                   {"30x12", "size 5"}));
  CHECK(throws<perch::error>([] { perch::lsqr_tag(1e-8, 9, -1); }, {"damping"}));
}

TEST_CASE("every one of several right sides meets the tolerance, whatever its size") {
  const test_system<double> system(stencil<double>({20, 15}));
  host<double> b = random_host<double>(300, 4);
  b.col(1) *= 1e-200;
  b.col(2) *= 0;
  const auto check = [&](const auto& a, const auto& tag, const auto& m) {
    const matrix<double, column_major> x = solve(a, to_matrix(b), tag, m);
    const host<double> residuals = b - times(system.rows, fetch(x));
    double worst = 0;
    for (const int j : {0, 1, 3}) {
      worst = std::max(worst, residuals.col(j).stableNorm() / b.col(j).stableNorm());
    }
    CHECK((tag.report().converged() && worst <= 1e-8 && std::abs(worst - tag.error()) < 1e-13));
    CHECK(fetch(x).col(2).isZero(0));
    return tag.iters();
  };
  const size_t plain = check(system.a, perch::cg_tag(), perch::no_precond());
  CHECK(plain < iterations_with(system, perch::cg_tag(), perch::no_precond()) * 5 / 4);
  CHECK(check(system.a, perch::cg_tag(), perch::amg_precond(system.a)) < 15);
  const auto matrix_free = [&](const vector<double>& x) { return prod(system.a, x); };
  check(matrix_free, perch::gmres_tag(1e-8, 300, 50), perch::ilu0_precond(system.a));
}

TEST_CASE("several right sides take a guess, and tell of failure") {
  const test_system<double> system(stencil<double>({20, 15}));
  const matrix<double> b = to_matrix(random_host<double>(300, 3));
  matrix<double> x;
  CHECK(iterative_solve(system.a, b, x, perch::cg_tag(1e-10, 5)).status ==
        perch::solve_status::out_of_iterations);
  CHECK(iterative_solve(system.a, b, x, perch::cg_tag(1e-10)).converged());
  CHECK(iterative_solve(system.a, b, x, perch::cg_tag(1e-8)).iterations == 0);
  CHECK(iterative_solve(system.a, NAN * b, x, perch::cg_tag()).status ==
        perch::solve_status::broke_down);
  CHECK(throws<perch::shape_error>(
      [&] { iterative_solve(system.a, matrix<double>(300, 2), x, perch::cg_tag()); },
      {"300x3", "300x2"}));
  CHECK(throws<perch::shape_error>(
      [&] { iterative_solve(system.a, matrix<double>(7, 3), x, perch::cg_tag()); }));
}

TEST_SUITE_END();
}  // namespace test
