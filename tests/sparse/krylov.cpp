#include <perch/fuse.hpp>
#include <perch/io.hpp>

#include <complex>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

using perch::bicgstab_tag;
using perch::cg_tag;
using perch::gmres_tag;
using perch::minres_tag;
using perch::solve_status;

/// The iterations of CG as any textbook has it.
size_t textbook_iterations(const test_system<double>& system, double tolerance) {
  host<double> r = system.right;
  host<double> p = r;
  size_t count = 0;
  for (; r.norm() > tolerance * system.right.norm(); ++count) {
    const host<double> q = times(system.rows, p);
    const double rho = r.squaredNorm();
    r -= rho / p.cwiseProduct(q).sum() * q;
    p = r + r.squaredNorm() / rho * p;
  }
  return count;
}

template <class M>
void check_fused_sums(device place) {
  std::vector<size_t> lengths = lengths_up_to(3, 20011);
  lengths[7] = lengths[20010] = 9000;
  for (const auto& rows :
       {random_rows<double>(lengths, 20011), stencil<double>({150, 133}), stencil<double>({5})}) {
    const host<double> values = whole_numbers<double>(rows.rows);
    const host<double> product = times(rows, values);
    const vector<double> p = to_vector(values, place);
    vector<double> q(rows.rows, place);
    scalar<double> first(place);
    const M a(rows, place);
    perch::fuse([&] {
      q = prod(a, p);
      first = inner_prod(p, q);
    });
    CHECK((equals(q, product) && first == values.cwiseProduct(product).sum()));

    scalar<double> second(place);
    perch::fuse([&] {
      q -= p;
      first = inner_prod(q, q);
      second = inner_prod(p, q);
    });
    CHECK((equals(q, product - values) && first == (product - values).squaredNorm() &&
           second == values.cwiseProduct(product - values).sum()));
  }
}

}  // namespace

TEST_SUITE("krylov") {
  TEST_CASE("sums that join a product or an update are exact") {
    for (const device place : kernel_devices()) {
      check_fused_sums<compressed_matrix<double>>(place);
    }
    for (const device place : usual_devices()) {
      check_fused_sums<sliced_ell_matrix<double>>(place);
    }
  }

  TEST_CASE("every method solves a definite system, whatever the size of its right side") {
    for (const device place : usual_devices()) {
      test_system<double> system(stencil<double>({12, 11}), place);
      for (const double scale : {1.0, 1e-200, 1e200}) {
        system.right = scale * random_host<double>(132);
        perch::copy(system.right, system.b);
        for_each_method(1e-9, 500, [&](const auto& tag) {
          CHECK(system.is_solved(solve(system.a, system.b, tag), tag));
        });
      }
    }
  }

  TEST_CASE("CG takes the textbook's iterations, five kernels each, and allocates in none") {
    const test_system<double> system(stencil<double>({30, 30, 30}));
    vector<double> x;
    std::vector<perch::device_stats> seen;
    const auto report =
        iterative_solve(system.a, system.b, x, cg_tag(), perch::no_precond(),
                        [&](size_t, double) { seen.push_back(x.device().stats()); });
    CHECK(report.iterations == textbook_iterations(system, 1e-8));
    REQUIRE(seen.size() == report.iterations);
    CHECK(seen.back().allocations == seen.front().allocations);
    CHECK(seen[1].kernel_launches - seen[0].kernel_launches <= 5);
    CHECK(seen[1].bytes_downloaded - seen[0].bytes_downloaded == sizeof(double));

    const cg_tag unwatched;
    const counter since;
    x = solve(system.a, system.b, unwatched);
    CHECK(unwatched.iters() == report.iterations);
    CHECK(since.downloaded() < report.iterations * sizeof(double) / 2);
  }

  TEST_CASE("the methods for indefinite and unsymmetric matrices solve those") {
    const test_system<double> indefinite(shifted(stencil<double>({12, 11}), -1.1));
    const minres_tag minres(1e-9, 500);
    CHECK(indefinite.is_solved(solve(indefinite.a, indefinite.b, minres), minres));

    const test_system<double> drifting(stencil<double>({20, 15}, 0.4));
    for (const size_t length : {7U, 400U}) {
      const bicgstab_tag bicgstab(1e-9, 900, length);
      const gmres_tag gmres(1e-9, 900, length);
      CHECK(drifting.is_solved(solve(drifting.a, drifting.b, bicgstab), bicgstab));
      CHECK(drifting.is_solved(solve(drifting.a, drifting.b, gmres), gmres));
    }
  }

  TEST_CASE("complex systems are solved") {
    using complex = std::complex<double>;
    for (const device place : usual_devices()) {
      const test_system<complex> hermitian(
          shifted(stencil<complex>({9, 8}, {0, 0.2}), complex(0.1)), place);
      const test_system<complex> general(shifted(stencil<complex>({9, 8}, {0.3, 0.2}), {0, 1}),
                                         place);
      const cg_tag cg;
      const bicgstab_tag bicgstab;
      CHECK(hermitian.is_solved(solve(hermitian.a, hermitian.b, cg), cg));
      CHECK(general.is_solved(solve(general.a, general.b, bicgstab), bicgstab));
#ifdef PERCH_TEST_EVERY_TYPE
      const gmres_tag gmres;
      const minres_tag minres;
      const perch::mixed_precision_cg_tag mixed;
      CHECK(general.is_solved(solve(general.a, general.b, gmres, perch::ilu0_precond(general.a)),
                              gmres));
      CHECK(general.is_solved(solve(general.a, general.b, gmres, perch::ilut_precond(general.a)),
                              gmres));
      CHECK(general.is_solved(solve(general.a, general.b, gmres, perch::row_scaling(general.a)),
                              gmres));
      CHECK(hermitian.is_solved(solve(hermitian.a, hermitian.b, mixed), mixed));
      CHECK(hermitian.is_solved(
          solve(hermitian.a, hermitian.b, minres, perch::ichol0_precond(hermitian.a)), minres));
      perch::amg_tag small;
      small.set_coarsening_cutoff(5);
      CHECK(hermitian.is_solved(
          solve(hermitian.a, hermitian.b, cg, perch::amg_precond(hermitian.a, small)), cg));
      const test_system<float> single(stencil<float>({20, 20}), place);
      for_each_method(1e-4, 500, [&](const auto& tag) {
        CHECK(single.is_solved(solve(single.a, single.b, tag), tag));
        CHECK(single.is_solved(solve(single.a, single.b, tag, perch::amg_precond(single.a)), tag));
      });
#endif
    }
  }

  TEST_CASE("mixed precision reaches double's accuracy sooner than by restarts") {
    const test_system<double> system(stencil<double>({40, 40}));
    const perch::mixed_precision_cg_tag tag(1e-12, 1000);
    CHECK(system.is_solved(solve(system.a, system.b, tag), tag));

    vector<double> x;
    size_t restarted = 0;
    for (const double tolerance : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12}) {
      restarted += iterative_solve(system.a, system.b, x, cg_tag(tolerance)).iterations;
    }
    CHECK(tag.iters() < restarted);

    const size_t plain = tag.iters();
    CHECK(system.is_solved(solve(system.a, system.b, tag, perch::ichol0_precond(system.a)), tag));
    CHECK(2 * tag.iters() < plain);
    if (is_thorough()) {
      CHECK(system.is_solved(solve(system.a, system.b, tag, perch::jacobi_precond(system.a)), tag));
    }
  }

  TEST_CASE("dense and matrix-free operators give the same solution") {
    const test_system<double> system(stencil<double>({8, 7}));
    const cg_tag tag;
    const auto dense = to_matrix(times<double>(system.rows, host<double>::Identity(56, 56)));
    CHECK(system.is_solved(solve(dense, system.b, tag), tag));

    struct with_apply {
      const compressed_matrix<double>& a;
      void apply(const vector<double>& x, vector<double>& y) const { y = prod(a, x); }
      [[nodiscard]] size_t size1() const { return a.size1(); }
    };
    CHECK(system.is_solved(solve(with_apply{system.a}, system.b, tag), tag));
    const auto function = [&](const vector<double>& x) { return prod(system.a, x); };
    CHECK(system.is_solved(solve(function, system.b, tag), tag));
  }

  TEST_CASE("a solve is lazy, keeps its operands, and runs on the left side's device") {
    const auto rows = stencil<double>({8, 7});
    const device other = discrete_device(0);
    const cg_tag tag;
    test_system<double> system(rows);
    const auto lazy = [&] {
      const compressed_matrix<double> a(rows, other);
      const vector<double> b = to_vector(system.right, other);
      return solve(a, b, tag);
    }();
    CHECK((tag.iters() == 0 && tag.error() > 1));
    const counter elsewhere(other);
    system.b = lazy;
    CHECK(elsewhere.launches() == 0);
    CHECK(system.is_solved(system.b, tag));
  }

  TEST_CASE("trivial systems converge without NaN") {
    const test_system<double> identity(
        csr_arrays<double>{3, 3, {0, 1, 2, 3}, {0, 1, 2}, {1, 1, 1}});
    for_each_method(1e-12, 9, [&](const auto& tag) {
      CHECK((identity.is_solved(solve(identity.a, identity.b, tag), tag) && tag.iters() == 1));

      vector<double> x = identity.b;
      CHECK((iterative_solve(identity.a, identity.b, x, tag).converged() && tag.iters() == 0));
      CHECK(equals(x, identity.right));
      CHECK(iterative_solve(identity.a, vector<double>(3), x, tag).converged());
      CHECK(values_of(x) == std::vector<double>(3));
      CHECK(values_of(solve(compressed_matrix<double>(), vector<double>(), tag)).empty());
    });
  }

  TEST_CASE("a failure is told truthfully, and leaves a finite solution") {
    const test_system<double> system(stencil<double>({12, 11}));
    const auto ends = [](const test_system<double>& posed, const auto& tag, solve_status status) {
      const vector<double> x = solve(posed.a, posed.b, tag);
      return tag.report().status == status && fetch(x).allFinite() &&
             std::abs(posed.residual(x) - tag.error()) < 1e-14;
    };
    for (const size_t most : {0U, 5U}) {
      for_each_method(1e-8, most, [&](const auto& tag) {
        CHECK((ends(system, tag, solve_status::out_of_iterations) && tag.iters() == most));
      });
    }
    for_each_method(1e-19, 400, [&](const auto& tag) {
      const vector<double> x = solve(system.a, system.b, tag);
      CHECK((!tag.report().converged() && system.residual(x) < 1e-14));
    });
    CHECK(ends(system, cg_tag(1e-19, 5000), solve_status::stagnated));

    const test_system<double> zero(csr_arrays<double>{2, 2, {0, 1, 2}, {0, 1}, {0, 0}});
    const compressed_matrix<double> spoiled(2, 2, {{0, 0, not_a_number<double>}, {1, 1, 1.0}});
    for_each_method(1e-8, 9, [&](const auto& tag) {
      CHECK(ends(zero, tag, solve_status::broke_down));
      CHECK(fetch(solve(spoiled, zero.b, tag)).allFinite());
      CHECK(tag.report().status == solve_status::broke_down);
    });
  }

  TEST_CASE("a system with no solution leaves MINRES and GMRES no worse than the guess") {
    test_system<double> system(neumann_stencil({20}));
    for (const double excess : {1e-6, 1.0}) {
      system.right.array() += excess - system.right.mean();
      perch::copy(system.right, system.b);
      const auto check = [&](const auto& tag) {
        const vector<double> x = solve(system.a, system.b, tag);
        CHECK(!tag.report().converged());
        CHECK((tag.error() <= 2 && system.residual(x) <= 2));
      };
      check(minres_tag());
      check(gmres_tag());
    }
  }

  TEST_CASE("a monitor stops the solver, and a guess lets it go on") {
    const test_system<double> system(stencil<double>({12, 11}));
    const cg_tag tag;
    vector<double> x(132);
    double estimate = 0;
    const auto report =
        iterative_solve(system.a, system.b, x, tag, perch::no_precond(),
                        [&](size_t, double residual) { return (estimate = residual) < 1e-4; });
    CHECK(report.status == solve_status::stopped);
    CHECK(std::abs(system.residual(x) - estimate) < 1e-14);

    perch::cg_solver<vector<double>> solver(tag);
    double first = 0;
    solver.set_initial_guess(x);
    solver.set_monitor(
        [](const vector<double>&, double residual, void* data) {
          double& largest = *static_cast<double*>(data);
          largest = std::max(largest, residual);
          return false;
        },
        &first);
    CHECK(system.is_solved(solver(system.a, system.b), tag));
    CHECK((first > 0 && first < 1e-3));

    cg_tag absolute(0);
    absolute.abs_tolerance(1e-3);
    x = system.b;
    CHECK(iterative_solve(system.a, x, project(x, range(0, 132)), absolute).iterations > 0);
    const std::function<bool(size_t, double)> none;
    CHECK(iterative_solve(system.a, system.b, vector<double>(132), tag, perch::no_precond(), none)
              .converged());
    CHECK((absolute.report().converged() && system.residual(x) * system.right.norm() <= 1e-3));
  }

  TEST_CASE("bad shapes and settings are refused") {
    const compressed_matrix<double> a(stencil<double>({4}));
    vector<double> x = vector_of<double>({1, 2, 3, 4});
    CHECK(throws<perch::shape_error>(
        [&] { x = solve(compressed_matrix<double>(4, 5), x, cg_tag()); }, {"square", "4x5"}));
    CHECK(throws<perch::shape_error>(
        [&] { x = solve(compressed_matrix<double>(5, 5), x, cg_tag()); }, {"5x5", "size 4"}));
    CHECK(throws<perch::shape_error>([&] { iterative_solve(a, x, vector<double>(3), cg_tag()); },
                                     {"size 3", "size 4"}));
    CHECK(values_of(x) == std::vector<double>{1, 2, 3, 4});
    CHECK(throws<perch::error>([] { cg_tag(-1); }, {"tolerance"}));
    CHECK(throws<perch::error>([] { gmres_tag(1e-8, 10, 0); }, {"Krylov"}));
  }

  TEST_CASE("every system of the collection converges, or says that it did not" *
            needs_matrices()) {
    const char* const folder = matrices_folder();
    const auto load = [&]<class T>(const std::string& name, T /*type*/) {
      csr_arrays<T> rows;
      perch::io::read_matrix_market_file(rows, folder + ("/" + name + ".mtx"));
      return test_system<T>(rows);
    };
    const auto converges = [](const auto& system, const auto& tag, const auto& m) {
      const decltype(system.b) x = solve(system.a, system.b, tag, m);
      const double actual = system.residual(x);
      // Each side rounds the product, which counts where x has grown along a null vector.
      const double rounding = 4 * Eigen::NumTraits<double>::epsilon() *
                              fetch(system.a.values()).norm() * fetch(x).norm() /
                              system.right.norm();
      CHECK(std::abs(actual - tag.error()) <= 1e-12 * actual + rounding);
      CHECK(tag.report().converged() == (actual <= tag.tolerance()));
      return tag.report().converged();
    };
    for (const std::string name : {"bcsstk01", "bcsstk13", "494_bus", "gr_30_30", "orsirr_1",
                                   "jpwh_991", "west0067", "plskz362", "karate"}) {
      CAPTURE(name);
      const auto system = load(name, double());
      for_each_method(1e-8, 100,
                      [&](const auto& tag) { converges(system, tag, perch::no_precond()); });
      const bool with_ilut =
          converges(system, gmres_tag(1e-8, 200, 100), perch::ilut_precond(system.a, {200, 1e-9}));
      CHECK(
          (with_ilut || name == "plskz362" || name == "karate"));  // Those are singular, or nearly.
    }
    CHECK(converges(load("west0067", double()), gmres_tag(1e-8, 200, 67), perch::no_precond()));
    CHECK(converges(load("young1c", std::complex<double>()), bicgstab_tag(1e-8, 2000, 2000),
                    perch::no_precond()));
  }
}

}  // namespace test
