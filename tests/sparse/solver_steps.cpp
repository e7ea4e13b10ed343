// What the solvers do in an iteration, and methods of the user's own on the same logic.

#include <perch/fuse.hpp>

#include <cmath>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

using perch::solve_status;
using iteration = perch::iteration<vector<double>>;

/// A method that is given as a function.
struct own_tag : perch::solver_tag {
  explicit own_tag(std::function<void(iteration&)> steps, size_t most = 300)
      : solver_tag(1e-8, most), method(std::move(steps)) {}

  void run(iteration& system) const { method(system); }

  std::function<void(iteration&)> method;
};

void cg_on_device(iteration& system) {
  vector<double>& r = system.residual();
  vector<double> p = r;
  vector<double> q = r;
  scalar<double> rho(r.device());
  while (system.start_cycle()) {
    p = r;
    rho = inner_prod(r, r);
    system.repeat([&] {
      system.multiply(p, q);
      const auto alpha = rho / inner_prod(p, q);
      r -= alpha * q;
      const scalar<double> next_rho = inner_prod(r, r);
      system.take_step(alpha * p, next_rho);
      p = r + next_rho / rho * p;
      rho = next_rho;
    });
  }
}

void richardson_on_host(iteration& system) {
  vector<double>& r = system.residual();
  vector<double> z = r;
  vector<double> q = r;
  while (system.start_cycle()) {
    do {
      system.precondition(r, z);
      system.correct(z);
      system.multiply(z, q);
      r -= q;
    } while (system.advance(norm_2(r)));
  }
}

/// On a device whose pool is empty, so that no earlier solve has left it blocks.
template <class Tag, class M = perch::no_precond>
std::vector<std::uint64_t> allocations_by_iteration(const test_system<double>& system,
                                                    const Tag& tag, const M& m = {}) {
  const device place = system.b.device();
  place.trim_memory();
  vector<double> x(place);
  std::vector<std::uint64_t> seen;
  const auto watch = [&](size_t, double) { seen.push_back(place.stats().allocations); };
  CHECK(iterative_solve(system.a, system.b, x, tag, m, watch).converged());
  return seen;
}

template <class Tag, class M = perch::no_precond>
void check_allocates_nothing(const test_system<double>& system, const Tag& tag, const M& m = {}) {
  const auto seen = allocations_by_iteration(system, tag, m);
  INFO("a solve of ", seen.size(), " iterations on ", system.b.device().name());
  REQUIRE(seen.size() > 3);
  CHECK(seen.back() == seen.front());
}

}  // namespace

TEST_SUITE("solver_steps") {
  TEST_CASE("no method allocates after its first iteration, not even across restarts") {
    for (const device place : usual_devices()) {
      const test_system<double> system(stencil<double>({21, 20, 19}), place);
      check_allocates_nothing(system, perch::cg_tag());
      check_allocates_nothing(system, perch::minres_tag());
      check_allocates_nothing(system, perch::bicgstab_tag(1e-8, 400, 15));
      check_allocates_nothing(system, perch::gmres_tag(1e-8, 900, 30));
      check_allocates_nothing(system, perch::mixed_precision_cg_tag());
      check_allocates_nothing(system, own_tag(cg_on_device));
      check_allocates_nothing(system, perch::cg_tag(), perch::amg_precond(system.a));
      check_allocates_nothing(system, perch::minres_tag(), perch::ichol0_precond(system.a));
    }
  }

  TEST_CASE("GMRES allocates nothing as its basis of long vectors grows") {
    std::vector<double> values(200'003);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = 1 + static_cast<double>(i % 101) / 4;
    }
    for (const device place : usual_devices()) {
      check_allocates_nothing(test_system<double>(diagonal_rows(values), place),
                              perch::gmres_tag(1e-8, 900, 40));
    }
  }

  TEST_CASE("GMRES with a large basis allocates nothing once that is full") {
    constexpr size_t dimension = 150;
    for (const device place : usual_devices()) {
      const auto seen =
          allocations_by_iteration(test_system<double>(stencil<double>({61, 59}), place),
                                   perch::gmres_tag(1e-8, 900, dimension));
      REQUIRE(seen.size() > dimension);
      CHECK(seen.back() == seen[dimension - 1]);
    }
  }

  TEST_CASE("steps that the host has enqueued beyond the goal change nothing") {
    // With five distinct eigenvalues, convergence comes at once.
    std::vector<double> values(300);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = std::pow(3.0, static_cast<double>(i % 5));
    }
    for (const device place : usual_devices()) {
      for (const auto& rows : {diagonal_rows(values), stencil<double>({17, 13})}) {
        const test_system<double> system(rows, place);
        const auto check = [&](const auto& tag) {
          vector<double> watched(place);
          const auto report = iterative_solve(system.a, system.b, watched, tag, perch::no_precond(),
                                              [](size_t, double) {});
          const vector<double> x = solve(system.a, system.b, tag);
          CHECK((system.is_solved(x, tag) && tag.iters() == report.iterations));
          CHECK(equals(x, fetch(watched)));
        };
        check(perch::cg_tag(1e-6));
        check(perch::bicgstab_tag(1e-6));
      }
    }
  }

  TEST_CASE("the user's operator and preconditioner are called for each use, with current data") {
    const test_system<double> system(stencil<double>({9, 8}));
    size_t products = 0;
    const auto in_another_thread = [&](const vector<double>& x, vector<double>& y) {
      ++products;
      const vector<double> doubled = x + x;
      std::thread([&] { y = 0.5 * prod(system.a, doubled); }).join();
    };
    const perch::cg_tag tag;
    CHECK(system.is_solved(solve(in_another_thread, system.b, tag), tag));
    CHECK(products == tag.iters() + 2);  // One measures the operator, and one checks the result.

    struct counting : perch::ilu0_precond<compressed_matrix<double>> {
      using ilu0_precond::ilu0_precond;
      mutable size_t uses = 0;

      void apply(vector<double>& x) const {
        ++uses;
        ilu0_precond::apply(x);
      }
    };
    const counting m(system.a);
    vector<double> x;
    iterative_solve(system.a, system.b, x, tag, m);
    CHECK((system.is_solved(x, tag) && m.uses == tag.iters() + 1));
  }

  TEST_CASE("a solve works inside fuse, and a preconditioner inside record") {
    const test_system<double> system(stencil<double>({17, 13}));
    const perch::amg_precond amg(system.a);
    const perch::cg_tag tag;
    vector<double> x(221);
    perch::fuse([&] {
      x = system.b;
      x = solve(system.a, x, tag, amg);
    });
    CHECK(system.is_solved(x, tag));

    vector<double> twice = system.b;
    amg.apply(twice);
    amg.apply(twice);
    x = system.b;
    const perch::recording cycle = perch::record([&] { amg.apply(x); });
    cycle();
    cycle();
    CHECK((fetch(x) - fetch(twice)).norm() <= 1e-13 * fetch(twice).norm());
  }

  TEST_CASE("a method of the user's own gets guesses, monitors, scaling and the report") {
    test_system<double> system(stencil<double>({12, 11}));
    const perch::cg_tag built_in;
    const own_tag cg(cg_on_device);
    CHECK(system.is_solved(solve(system.a, system.b, built_in), built_in));
    CHECK((system.is_solved(solve(system.a, system.b, cg), cg) && cg.iters() == built_in.iters()));
    const auto function = [&](const vector<double>& x) { return prod(system.a, x); };
    CHECK((system.is_solved(solve(function, system.b, cg), cg) && cg.iters() == built_in.iters()));

    const own_tag richardson(richardson_on_host);
    const perch::ichol0_precond ichol(system.a);
    vector<double> x;
    CHECK(iterative_solve(system.a, system.b, x, richardson, ichol, [](size_t done, double) {
            return done == 3;
          }).status == solve_status::stopped);
    CHECK((richardson.iters() == 3 && std::abs(richardson.error() - system.residual(x)) < 1e-14));
    iterative_solve(system.a, system.b, x, richardson, ichol);
    CHECK(system.is_solved(x, richardson));

    system.right *= 1e-200;
    perch::copy(system.right, system.b);
    CHECK((system.is_solved(solve(system.a, system.b, cg), cg) && cg.iters() == built_in.iters()));
  }

  TEST_CASE("a method of the user's own that fails is reported truthfully") {
    const test_system<double> system(stencil<double>({12, 11}));
    const auto ending = [&](const own_tag& tag) {
      CHECK(fetch(solve(system.a, system.b, tag)).isZero(0));
      CHECK(std::abs(tag.error() - 1) < 1e-15);
      return tag.report().status;
    };
    CHECK(ending(own_tag(richardson_on_host, 40)) == solve_status::stagnated);
    CHECK(ending(own_tag([](iteration&) {})) == solve_status::stopped);
    CHECK(ending(own_tag([](iteration& it) { CHECK(it.start_cycle()); })) == solve_status::stopped);
    CHECK(ending(own_tag([](iteration& it) {
            while (it.start_cycle()) {
            }
          })) == solve_status::broke_down);
    CHECK(ending(own_tag([](iteration& it) {
            while (it.start_cycle()) {
              CHECK(!it.advance(not_a_number<double>));
            }
          })) == solve_status::broke_down);
  }

  TEST_CASE("calls in a wrong order are refused") {
    const test_system<double> system(stencil<double>({5}));
    const auto is_refused = [&](const std::function<void(iteration&)>& in_cycle, const char* word) {
      const own_tag tag([&](iteration& it) {
        while (it.start_cycle()) {
          in_cycle(it);
        }
      });
      return throws<perch::error>([&] { return fetch(solve(system.a, system.b, tag)); }, {word});
    };
    CHECK(is_refused([](iteration& it) { it.repeat([] {}); }, "take_step"));
    CHECK(is_refused([](iteration& it) { it.take_step(it.residual(), scalar<double>(1)); },
                     "repeat"));
    CHECK(is_refused([](iteration& it) { it.repeat([&] { it.correct(it.residual()); }); },
                     "correct"));
    CHECK(is_refused([](iteration& it) { return it.advance(0) || it.advance(0); }, "advance"));
  }
}

}  // namespace test
