#include <Eigen/LU>

#include "problems.hpp"

namespace test {
TEST_SUITE_BEGIN("multigrid");

namespace {

const perch::cg_tag cg(1e-8, 100);
const perch::gmres_tag gmres(1e-8, 100, 30);

/// The memory of the levels over that of the matrix.
double memory_share(const test_system<double>& system, const perch::amg_tag& tag = {}) {
  const device place = system.a.device();
  const auto before = static_cast<double>(place.stats().bytes_in_use);
  const perch::amg_precond amg(system.a, tag);
  return (static_cast<double>(place.stats().bytes_in_use) - before) /
         static_cast<double>(12 * system.rows.nnz() + 4 * system.rows.rows);
}

}  // namespace

TEST_CASE("rigid motions strain nothing") {
  const element_grid body{{3, 4, 2}, 0};
  matrix<double> points(body.nodes(), 3);
  perch::copy(body.coordinates(), points);
  const host<double> motions = fetch(rigid_motions(points));
  CHECK(motions.fullPivLu().rank() == 6);
  CHECK(times(bench::stiffness_matrix(body), motions).norm() < 1e-13);
  CHECK(fetch(rigid_motions(to_matrix(host<double>{{2, 5}}))) ==
        host<double>{{1, 0, -5}, {0, 1, 2}});
  CHECK(throws<perch::shape_error>([] { return rigid_motions(matrix<double>(4, 1)); }, {"2 or 3"}));
}

TEST_CASE("with rigid motions, elasticity takes few iterations at any size") {
  for (const device place : usual_devices()) {
    for (const element_grid& body : {element_grid{{41, 4, 5}}, {{13, 12, 11}}}) {
      const test_system<double> system(bench::stiffness_matrix(body), place);
      const perch::amg_tag tag = with_rigid_motions(body);
      CHECK(iterations_with(system, cg, perch::amg_precond(system.a, tag)) <= 24);
      CHECK(memory_share(system, tag) < 2.5);
    }
  }
}

TEST_CASE("CG applies one cycle in each step, and takes the steps of any other preconditioner") {
  struct opaque {
    const perch::amg_precond<compressed_matrix<double>>& amg;
    void apply(vector<double>& x) const { amg.apply(x); }
  };
  const test_system<double> system(stencil<double>({24, 23, 22}));
  const perch::amg_precond amg(system.a);
  for (const size_t steps : {1, 2, 5}) {
    const perch::cg_tag few(1e-30, steps);
    const host<double> expected =
        fetch(vector<double>(solve(system.a, system.b, few, opaque{amg})));
    const host<double> x = fetch(vector<double>(solve(system.a, system.b, few, amg)));
    CHECK(few.iters() == steps);
    CHECK((x - expected).norm() <= 1e-12 * expected.norm());
  }

  const auto launches_for = [&](size_t steps) {
    const counter counted;
    const vector<double> x = solve(system.a, system.b, perch::cg_tag(1e-30, steps), amg);
    return counted.launches();
  };
  const auto each_step = launches_for(2) - launches_for(1);
  CHECK(launches_for(1) < 2 * each_step);
}

TEST_CASE("a block size alone stands for translations") {
  const test_system<double> system(bench::stiffness_matrix({{10, 9, 9}}));
  perch::amg_tag tag;
  tag.set_block_size(3);
  const perch::amg_precond amg(system.a, tag);
  CHECK(amg.size(1) % 3 == 0);
  CHECK(2 * iterations_with(system, cg, amg) <
        iterations_with(system, cg, perch::amg_precond(system.a)));
}

TEST_CASE("a near-null vector may be complex, and far from constant") {
  const test_system<complex> system(with_phases(stencil<double>({40, 40})));
  host<complex> smooth(1600, 1);
  for (size_t i = 0; i < 1600; ++i) {
    at(smooth, i) = std::polar(1.0, static_cast<double>(i));
  }
  perch::amg_tag tag;
  tag.set_near_nullspace(to_matrix(smooth));
  CHECK(iterations_with(system, cg, perch::amg_precond(system.a, tag)) <= 12);
  CHECK(throws<perch::error>(
      [&] { return perch::amg_precond(compressed_matrix<double>(stencil<double>({1600})), tag); },
      {"complex"}));
}

TEST_CASE("nodes that do not fit the matrix are refused") {
  const compressed_matrix<double> a(stencil<double>({10}));
  perch::amg_tag tag;
  CHECK(throws<perch::error>([&] { tag.set_block_size(0); }, {"from 1 to 64"}));
  CHECK(throws<perch::error>([&] { tag.set_near_nullspace(matrix<double>(10, 65)); }, {"not 65"}));
  CHECK(throws<perch::numerical_error>(
      [&] { tag.set_near_nullspace(to_matrix(host<double>{{NAN}})); }));
  tag.set_block_size(3);
  CHECK(
      throws<perch::shape_error>([&] { return perch::amg_precond(a, tag); }, {"10 rows", "of 3"}));
  tag.set_block_size(2);
  tag.set_near_nullspace(matrix<double>(9, 2));
  CHECK(
      throws<perch::shape_error>([&] { return perch::amg_precond(a, tag); }, {"9 rows", "has 10"}));
}

TEST_CASE("anisotropy of 1000 needs no settings") {
  const auto differences = changed(stencil<double>({90, 70}), [](size_t i, size_t j, double value) {
    return i == j ? 2.002 : value * (i == j + 1 || j == i + 1 ? 1 : 1e-3);
  });
  for (const auto& rows : {differences, bench::diffusion_matrix({{80, 90, 1}}, {1, 1e-3, 0}),
                           bench::diffusion_matrix({{19, 17, 18}}, {1, 1e-3, 1e-3}),
                           bench::diffusion_matrix({{19, 17, 18}}, {1, 1e-3, 1})}) {
    const test_system<double> system(rows);
    CHECK(iterations_with(system, cg, perch::amg_precond(system.a)) <= 30);
  }
}

TEST_CASE("convection needs no settings") {
  const auto whirl = bench::convection_matrix({70, 70, 1}, [](const grid_point& p, size_t axis) {
    return axis == 0 ? static_cast<double>(p[1]) - 35 : 35 - static_cast<double>(p[0]);
  });
  for (const device place : usual_devices()) {
    for (const auto& rows : {windy({60, 60, 1}, {0, 20, 0}), windy({110, 90, 1}, {-900, 400, 0}),
                             windy({18, 20, 22}, {3, -2, 0.1}), whirl}) {
      const test_system<double> system(rows, place);
      const perch::amg_precond amg(system.a);
      CHECK(iterations_with(system, gmres, amg) <= 25);
      CHECK(amg.summary().find("unsymmetric") != std::string::npos);
    }
  }
}

TEST_CASE("an unsymmetric matrix may have nodes") {
  const compressed_matrix<double> flow(windy({40, 30, 1}, {5, 2, 0}));
  const compressed_matrix<double> mixing(2, 2,
                                         {{0, 0, 2.0}, {0, 1, 1.0}, {1, 0, -0.5}, {1, 1, 1.0}});
  const test_system<double> system(rows_of(kron(flow, mixing)));
  perch::amg_tag tag;
  tag.set_block_size(2);
  CHECK(iterations_with(system, gmres, perch::amg_precond(system.a, tag)) <= 25);
}

TEST_CASE("rows that fix a value do not make a matrix unsymmetric") {
  test_system<double> system(
      changed(stencil<double>({30, 30}), [](size_t i, size_t j, double value) {
        return i >= 30 ? value : static_cast<double>(i == j);
      }));
  system.right.topRows(30).setZero();
  perch::copy(system.right, system.b);
  const perch::amg_precond amg(system.a);
  CHECK(amg.summary().find("Hermitian") != std::string::npos);
  CHECK(iterations_with(system, cg, amg) <= 15);
}

TEST_CASE("hubs and scale-free graphs keep the levels small") {
  const auto grid = stencil<double>({100, 100});
  for (const auto& rows :
       {with_hub(grid, 0, 1), with_hub(grid, 7000, 1e-4), bench::scale_free_matrix(20000, 2),
        bench::scale_free_matrix(20000, 6)}) {
    const test_system<double> system(rows);
    CHECK(iterations_with(system, cg, perch::amg_precond(system.a)) <= 30);
    CHECK(memory_share(system) < 2.5);
  }
}

TEST_CASE("a cycle that amplifies is never worse than no preconditioner, or else refused") {
  size_t refusals = 0;
  for (const auto& rows :
       {stencil<double>({50, 50}, 1.5), stencil<double>({50, 50}, 4), stencil<double>({50, 50}, 30),
        shifted(stencil<double>({50, 50}), -0.03), shifted(stencil<double>({50, 50}), -3.0)}) {
    const test_system<double> system(rows);
    try {
      const perch::amg_precond amg(system.a);
      const double with = system.residual(solve(system.a, system.b, gmres, amg));
      CHECK(with < system.residual(solve(system.a, system.b, gmres)));
    } catch (const perch::numerical_error& refusal) {
      CHECK(std::string(refusal.what()).find("amplifies") != std::string::npos);
      ++refusals;
    }
  }
  CHECK((refusals >= 1 && refusals <= 3));
}

TEST_CASE("singular systems that have a solution converge") {
  const perch::cg_tag strict(1e-12, 100);
  for (const element_grid& body : {element_grid{{9, 9, 9}, 0}, {{30, 3, 3}, 0}}) {
    const auto system = consistent(test_system<double>(bench::stiffness_matrix(body)));
    CHECK(iterations_with(system, strict, perch::amg_precond(system.a, with_rigid_motions(body))) <=
          25);
  }
  // Many small parts, each of which ends as one unknown that has only rounding on its diagonal.
  const compressed_matrix<double> part(bench::diffusion_matrix({{4, 5, 1}, 0}, {0.7, 0.7, 0}));
  for (const auto& rows : {bench::diffusion_matrix({{150, 140, 1}, 0}, {0.7, 0.7, 0}),
                           rows_of(kron(perch::sparse_identity<double>(400), part))}) {
    const auto system = consistent(test_system<double>(rows));
    CHECK(iterations_with(system, strict, perch::amg_precond(system.a)) <= 25);
  }
}

TEST_CASE("a refresh takes new values, and leaves copies alone") {
  const auto rows = stencil<double>({50, 60});
  const test_system<double> first(rows);
  const test_system<double> second(changed(rows, [](size_t i, size_t j, double value) {
    return 1e6 * (value + (i == j ? 0.01 * static_cast<double>(i % 7) : 0));
  }));
  perch::amg_precond amg(first.a);
  const auto copy = amg;
  const host<double> before = applied(amg, first.b);
  for (int round = 0; round < 2; ++round) {
    amg.refresh(second.a);
    CHECK((second.right - times(second.rows, applied(amg, second.b))).norm() <
          0.5 * second.right.norm());
    CHECK(iterations_with(second, cg, amg) <= 14);
    amg.refresh(first.a);
    CHECK(applied(amg, first.b).isApprox(before, 1e-12));
  }
  CHECK(applied(copy, first.b) == before);

  CHECK(
      throws<perch::shape_error>([&] { amg.refresh(compressed_matrix<double>(3, 3)); }, {"3000"}));
  CHECK(throws<perch::numerical_error>([&] { amg.refresh(0.0 * first.a); }, {"row 0"}));
  CHECK(applied(amg, first.b).isApprox(before, 1e-12));

  const test_system<double> flow(windy({60, 50, 1}, {30, 10, 0}));
  amg.refresh(flow.a);
  CHECK(iterations_with(flow, gmres, amg) <= 20);
}

TEST_CASE("a refresh adds no memory, and follows a new pattern") {
  for (const device place : kernel_devices()) {
    const test_system<double> cube(stencil<double>({20, 20, 20}), place);
    perch::amg_precond amg(cube.a);
    const host<double> before = applied(amg, cube.b);
    const size_t built = place.stats().bytes_in_use;
    amg.refresh(cube.a);
    CHECK(applied(amg, cube.b).isApprox(before, 1e-12));
    CHECK(place.stats().bytes_in_use <= built);

    // The refreshed levels depend on the values alone, and not on which zeros are stored.
    const test_system<double> other(stencil<double>({400, 20}), place);
    amg.refresh(compressed_matrix<double>(cube.a + 0.0 * other.a, place));
    CHECK(applied(amg, cube.b).isApprox(before, 1e-10));
  }
}

TEST_CASE("levels whose products have very long rows stay small, and can be refreshed" *
          needs_thorough()) {
  const element_grid body{{20, 20, 20}};
  const auto check = [](const test_system<double>& system, const perch::amg_tag& tag) {
    CHECK(memory_share(system, tag) < 2.5);
    const device place = system.a.device();
    const size_t usual = place.memory_budget();
    place.set_memory_budget(place.stats().bytes_in_use + size_t{6} * 12 * system.rows.nnz());
    perch::amg_precond amg(system.a, tag);
    place.set_memory_budget(usual);
    const host<double> before = applied(amg, system.b);
    amg.refresh(4.0 * system.a);
    CHECK(applied(amg, system.b).isApprox(before / 4, 1e-10));
  };
  const device gpu = kernel_devices().back();
  check(test_system<double>(bench::stiffness_matrix(body), gpu), with_rigid_motions(body));
  check(test_system<double>(with_hub(stencil<double>({150, 150}), 0, 1), gpu), {});
}

TEST_CASE("a refresh keeps nodes") {
  const element_grid body{{12, 8, 8}};
  const test_system<double> system(bench::stiffness_matrix(body));
  perch::amg_precond amg(system.a, with_rigid_motions(body));
  const host<double> before = applied(amg, system.b);
  amg.refresh(4.0 * system.a);
  CHECK(applied(amg, system.b).isApprox(before / 4, 1e-10));
}

TEST_CASE("levels in single precision serve a solver in double") {
  const test_system<double> system(stencil<double>({60, 60}));
  const perch::amg_precond single(perch::element_cast<float>(system.a));
  const perch::cg_tag strict(1e-11);
  CHECK(iterations_with(system, strict, single) <=
        iterations_with(system, strict, perch::amg_precond(system.a)) + 2);
}

TEST_CASE("the summary lists the levels") {
  const compressed_matrix<double> a(stencil<double>({40, 40}));
  const perch::amg_precond amg(a);
  const std::string summary = amg.summary();
  CHECK(summary.find("    0         1600         7840\n") != std::string::npos);
  CHECK(std::cmp_equal(std::ranges::count(summary, '\n'), amg.levels() + 3));
}

TEST_SUITE_END();
}  // namespace test
