#include <cmath>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

/// The relative residual of taking a preconditioner's result for the solution.
template <class M>
double residual_of_applying(const test_system<double>& system, const M& m) {
  vector<double> x = system.b;
  m.apply(x);
  return system.residual(x);
}

/// The iterations to a solution, which is checked.
template <class Tag, class M>
size_t iterations_with(const test_system<double>& system, const Tag& tag, const M& m) {
  CHECK(system.is_solved(solve(system.a, system.b, tag, m), tag));
  return tag.iters();
}

/// Scales rows and columns alike, by up to `spread` either way.
csr_arrays<double> badly_scaled(csr_arrays<double> a, double spread) {
  const host<double> powers = random_host<double>(a.rows);
  size_t k = 0;
  perch::detail::for_each_entry(a, [&](size_t i, size_t j, double value) {
    a.values[k++] =
        value * std::pow(spread, powers(static_cast<int>(i)) + powers(static_cast<int>(j)));
  });
  return a;
}

}  // namespace

TEST_SUITE("preconditioners") {
  TEST_CASE("Jacobi and row scaling divide by the diagonal and the norms") {
    const compressed_matrix<double> a(2, 2, {{0, 0, -4.0}, {0, 1, 3.0}, {1, 1, 2.0}});
    const auto applied = [](const auto& m) {
      vector<double> x = vector_of<double>({140, 2});
      m.apply(x);
      return values_of(x);
    };
    CHECK(applied(perch::jacobi_precond<compressed_matrix<double>>(a, perch::jacobi_tag())) ==
          std::vector<double>{-35, 1});
    CHECK(applied(perch::row_scaling(a, 0)) == std::vector<double>{35, 1});
    CHECK(applied(perch::row_scaling(a, 1)) == std::vector<double>{20, 1});
    CHECK(applied(perch::row_scaling(a, 2)) == std::vector<double>{28, 1});
  }

  TEST_CASE("Jacobi undoes bad scaling") {
    const test_system<double> system(badly_scaled(stencil<double>({12, 11}), 10));
    const perch::jacobi_precond jacobi(system.a);
    const perch::cg_tag cg(1e-6, 2000);
    CHECK(iterations_with(system, cg, jacobi) < 60);
    CHECK(iterations_with(system, cg, perch::no_precond()) > 300);
  }

  TEST_CASE("incomplete factors are exact where nothing is dropped") {
    const test_system<double> tridiagonal(stencil<double>({50}));
    const test_system<double> drifting(stencil<double>({50}, 0.3));
    const test_system<double> grid(stencil<double>({9, 8}, 0.3));
    CHECK(residual_of_applying(tridiagonal, perch::ichol0_precond(tridiagonal.a)) < 1e-12);
    CHECK(residual_of_applying(drifting, perch::ilu0_precond(drifting.a)) < 1e-12);
    CHECK(residual_of_applying(grid, perch::ilut_precond(grid.a, {72, 0})) < 1e-12);
    CHECK(residual_of_applying(grid, perch::ilut_precond(grid.a, {3, 0})) > 1e-3);
  }

  TEST_CASE("incomplete factors at least halve the iterations of every method") {
    const test_system<double> symmetric(stencil<double>({30, 30}));
    const test_system<double> drifting(stencil<double>({30, 30}, 0.2));
    const auto halves = [](const test_system<double>& system, const auto& tag, const auto& m) {
      return 2 * iterations_with(system, tag, m) <=
             iterations_with(system, tag, perch::no_precond());
    };
    const perch::ichol0_precond ichol(symmetric.a);
    CHECK(halves(symmetric, perch::cg_tag(), ichol));
    CHECK(halves(symmetric, perch::minres_tag(), ichol));
    CHECK(halves(drifting, perch::bicgstab_tag(), perch::ilu0_precond(drifting.a)));
    CHECK(halves(drifting, perch::gmres_tag(1e-8, 900), perch::ilut_precond(drifting.a)));
  }

  TEST_CASE("a matrix that a preconditioner cannot take is refused, with its row") {
    const compressed_matrix<double> gap(3, 3, {{0, 0, 1.0}, {1, 1, 1.0}, {2, 1, 1.0}});
    const compressed_matrix<double> singular(2, 2,
                                             {{0, 0, 1.0}, {0, 1, 2.0}, {1, 0, 2.0}, {1, 1, 4.0}});
    const compressed_matrix<double> empty_row(2, 2, {{0, 0, 1.0}});
    using perch::numerical_error;
    CHECK(throws<numerical_error>([&] { return perch::ilu0_precond(gap); }, {"row 2"}));
    CHECK(throws<numerical_error>([&] { return perch::ichol0_precond(gap); }, {"row 2"}));
    CHECK(throws<numerical_error>([&] { return perch::jacobi_precond(gap); }, {"row 2"}));
    CHECK(
        throws<numerical_error>([&] { return perch::ilu0_precond(singular); }, {"pivot", "row 1"}));
    CHECK(throws<numerical_error>([&] { return perch::ichol0_precond(singular); },
                                  {"positive", "row 1"}));
    CHECK(throws<numerical_error>([&] { return perch::ilut_precond(empty_row); }, {"row 1"}));
    CHECK(throws<numerical_error>([&] { return perch::row_scaling(empty_row); }, {"row 1"}));
    const compressed_matrix<double> oblong(2, 3);
    CHECK(throws<perch::shape_error>([&] { return perch::ilu0_precond(oblong); }, {"2x3"}));
    CHECK(throws<perch::shape_error>([&] { return perch::amg_precond(oblong); }, {"2x3"}));
    vector<double> x(3);
    CHECK(throws<perch::shape_error>([&] { perch::ilut_precond(singular).apply(x); },
                                     {"2x2", "size 3"}));
  }

  TEST_CASE("AMG needs few iterations at any size") {
    for (const device place : usual_devices()) {
      for (const std::vector<size_t>& sides :
           {std::vector<size_t>{3000}, {40, 40}, {150, 150}, {30, 30, 30}}) {
        const test_system<double> system(stencil<double>(sides), place);
        perch::amg_precond<compressed_matrix<double>> amg(system.a, perch::amg_tag());
        amg.setup();
        CHECK((amg.levels() >= 3 && amg.size(0) == system.rows.rows &&
               amg.size(amg.levels() - 1) <= 128));
        CHECK(iterations_with(system, perch::cg_tag(1e-7), amg) <= 20);
      }
    }
  }

  TEST_CASE("AMG does not take a matrix with one huge row for singular") {
    auto rows = stencil<double>({50});
    std::vector<double> right(50, 1);
    for (size_t k = rows.row_starts[10]; k < rows.row_starts[11]; ++k) {
      rows.values[k] *= 1e13;
    }
    right[10] *= 1e13;
    vector<double> x = vector_of<double>(right);
    perch::amg_precond(compressed_matrix<double>(rows)).apply(x);
    CHECK(std::abs(fetch(x).maxCoeff() - 325) < 1e-9);
  }

  TEST_CASE("AMG copes with singular, diagonal and tiny matrices") {
    test_system<double> floating(neumann_stencil({30, 30}));
    floating.right.array() -= floating.right.mean();
    perch::copy(floating.right, floating.b);
    CHECK(iterations_with(floating, perch::cg_tag(), perch::amg_precond(floating.a)) <= 20);

    std::vector<triplet<double>> entries(2000);
    for (size_t i = 0; i < 2000; ++i) {
      entries[i] = {i, i, 1.0 + static_cast<double>(i)};
    }
    for (const auto& rows : {perch::to_csr(2000, 2000, entries), stencil<double>({5, 4})}) {
      const test_system<double> system(rows);
      const perch::amg_precond amg(system.a);
      CHECK((amg.levels() == 1 && iterations_with(system, perch::cg_tag(), amg) == 1));
    }
  }
}

}  // namespace test
