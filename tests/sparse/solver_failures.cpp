// What a solver leaves, and what it says, when it cannot solve.

#include <cmath>
#include <limits>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

using perch::solve_status;

test_system<double> system_of(const csr_arrays<double>& rows, const host<double>& right) {
  test_system<double> system(rows);
  system.right = right;
  perch::copy(right, system.b);
  return system;
}

/// Checks that the solver fails, tells its true residual, and does no worse than the guess.
template <class Tag>
vector<double> check_failure(const test_system<double>& system, const Tag& tag,
                             const host<double>& guess) {
  vector<double> x = to_vector(guess);
  const double before = system.residual(x);
  const perch::solve_report report = iterative_solve(system.a, system.b, x, tag);
  // The product is rounded differently here, which counts where x has grown along a null vector.
  const auto rounding = [&](const host<double>& at_point) {
    return 1e-14 * (1 + at_point.norm() / system.right.norm());
  };
  CHECK(!report.converged());
  CHECK(std::abs(system.residual(x) - report.residual) <= rounding(fetch(x)));
  CHECK(report.residual <= before + rounding(guess));
  return x;
}

}  // namespace

TEST_SUITE("solver_failures") {
  TEST_CASE("MINRES and GMRES stagnate at the least residual of a system with no solution") {
    const auto check = [](const test_system<double>& system, double least) {
      const auto with = [&](const auto& tag) {
        const vector<double> x = check_failure(system, tag, 0 * system.right);
        CHECK(tag.report().status == solve_status::stagnated);
        CHECK(tag.error() <= 1.01 * least);
        CHECK(fetch(x).norm() < 1e9);
        check_failure(system, tag, fetch(x));
        CHECK(tag.report().status == solve_status::stagnated);
      };
      with(perch::minres_tag());
      with(perch::gmres_tag(1e-10, 300, 100));
    };
    check(system_of(diagonal_rows<double>({1, 0}), Eigen::Vector2d(2, 1)), 1 / std::sqrt(5.0));
    for (const auto& rows : {neumann_stencil({20}), neumann_stencil({12, 11})}) {
      for (const double excess : {1e-5, 1.0}) {
        host<double> right = random_host<double>(rows.rows);
        right.array() += excess - right.mean();
        check(system_of(rows, right), excess * std::sqrt(rows.rows) / right.norm());
      }
    }
  }

  TEST_CASE("no method returns anything worse than its guess") {
    for (const auto& rows : {diagonal_rows<double>({1, 0}), diagonal_rows<double>({3, -2, 0, 1e-3}),
                             neumann_stencil({12, 11}), shifted(stencil<double>({20, 20}), -3.3),
                             shifted(stencil<double>({15, 15}, 5.0), -4.0)}) {
      const test_system<double> system(rows);
      for (const host<double>& guess :
           {host<double>(0 * system.right), random_host<double>(rows.rows)}) {
        for (const size_t most : {1U, 7U, 60U}) {
          const auto check = [&](const auto& tag) { check_failure(system, tag, guess); };
          for_each_method(1e-10, most, check);
          check(perch::mixed_precision_cg_tag(1e-10, most));
        }
      }
    }
  }

  TEST_CASE("a method that diverges or cannot gain does not ask for more iterations") {
    const auto floating =
        system_of(neumann_stencil({12, 11}), random_host<double>(132).array() + 1);
    const perch::cg_tag cg;
    check_failure(floating, cg, 0 * floating.right);
    CHECK(cg.report().status == solve_status::stagnated);

    std::vector<triplet<double>> cycle(30);
    for (size_t i = 0; i < 30; ++i) {
      cycle[i] = {i, (i + 1) % 30, 1.0};
    }
    const auto rotating = system_of(perch::to_csr(30, 30, cycle), host<double>::Identity(30, 1));
    const perch::gmres_tag gmres(1e-10, 300, 10);
    check_failure(rotating, gmres, 0 * rotating.right);
    CHECK(gmres.report().status == solve_status::stagnated);
  }

  TEST_CASE("CG keeps what it had reached on a singular system that is nearly consistent") {
    host<double> right = random_host<double>(400);
    right.array() += 1e-9 - right.mean();
    const perch::cg_tag tag(1e-12, 400);
    const auto system = system_of(neumann_stencil({20, 20}), right);
    vector<double> x;
    iterative_solve(system.a, system.b, x, tag, perch::no_precond(), [](size_t, double) {});
    CHECK(system.residual(x) < 1e-4);

    // Without a monitor, the turn can be noticed up to 15 iterations late.
    check_failure(system, tag, 0 * right);
    CHECK(tag.error() < 0.1);
  }

  TEST_CASE("an infinity or NaN is a breakdown, and leaves the guess") {
    const auto rows = stencil<double>({5, 4});
    const host<double> ones = host<double>::Ones(20, 1);
    for (const double bad : {not_a_number<double>, std::numeric_limits<double>::infinity()}) {
      host<double> bad_right = ones;
      bad_right(3) = bad;
      auto bad_rows = rows;
      bad_rows.values[5] = bad;
      for (const auto& system : {system_of(rows, bad_right), system_of(bad_rows, ones)}) {
        for_each_method(1e-8, 9, [&](const auto& tag) {
          vector<double> x = to_vector(ones);
          CHECK(iterative_solve(system.a, system.b, x, tag).status == solve_status::broke_down);
          CHECK((equals(x, ones) && !std::isfinite(tag.error())));
        });
      }
    }
  }
}

}  // namespace test
