#include <perch/multi_device.hpp>

#include <Eigen/QR>

#include "problems.hpp"

namespace test {
TEST_SUITE_BEGIN("divided_multigrid");

namespace {

using split_matrix = perch::partitioned_compressed_matrix<double>;
using split_vector = perch::partitioned_vector<double>;

/// Uneven shares, one of them empty, on two devices.
perch::partition uneven_shares() {
  const device first = perch::default_device();
  return {{first, first, first, first, real_device(1)}, {3, 0, 2, 4, 2}};
}

/// The iterations on several parts, over those on one.
template <class Tag>
double ratio_of_iterations(const csr_arrays<double>& rows, const Tag& tag,
                           const perch::amg_tag& settings = {},
                           const perch::partition& shares = uneven_shares()) {
  const test_system<double> system(rows);
  const size_t alone = iterations_with(system, tag, perch::amg_precond(system.a, settings));
  const split_matrix a(rows, shares);
  const perch::amg_precond amg(a, settings);
  CHECK((amg.size(0) == rows.rows && amg.size(amg.levels() - 1) <= 128));
  const split_vector x = solve(a, split_vector(system.b, shares), tag, amg);
  CHECK(system.is_solved(x, tag));
  return static_cast<double>(tag.iters()) / static_cast<double>(alone);
}

}  // namespace

TEST_CASE("more parts do not mean more iterations") {
  CHECK(ratio_of_iterations(stencil<double>({200, 210}), perch::cg_tag()) <= 1.3);
  const perch::partition eight(std::vector(8, perch::default_device()));
  CHECK(ratio_of_iterations(stencil<double>({22, 23, 40}), perch::cg_tag(), {}, eight) <= 1.3);
}

TEST_CASE("nodes may straddle the bounds of a partition") {
  const element_grid body{{44, 7, 7}};
  CHECK(ratio_of_iterations(bench::stiffness_matrix(body), perch::cg_tag(),
                            with_rigid_motions(body)) <= 1.3);
}

TEST_CASE("convection and hubs cross the parts") {
  CHECK(ratio_of_iterations(windy({90, 80, 1}, {-20, 7, 0}), perch::gmres_tag(1e-8, 100, 30)) <=
        1.3);
  CHECK(ratio_of_iterations(with_hub(stencil<double>({80, 80}), 3000, 1e-3), perch::cg_tag()) <=
        1.3);
}

TEST_CASE("a small or a scattered matrix is gathered") {
  CHECK(ratio_of_iterations(stencil<double>({30, 30}), perch::cg_tag()) == 1);
  CHECK(ratio_of_iterations(bench::scale_free_matrix(6000, 3), perch::cg_tag()) == 1);
}

TEST_CASE("a partitioned preconditioner takes any vector, a refresh, and names a bad row") {
  const auto rows = stencil<double>({80, 80});
  const vector<double> b = to_vector(random_host<double>(rows.rows));
  perch::amg_precond amg(split_matrix(rows, uneven_shares()));
  const host<double> before = applied(amg, b);
  amg.refresh(
      split_matrix(changed(rows, [](size_t, size_t, double value) { return 0x1p-600 * value; }),
                   uneven_shares()));
  CHECK((0x1p-600 * applied(amg, b)).isApprox(before, 1e-12));
  const auto broken = changed(
      rows, [](size_t i, size_t j, double value) { return i == 5000 && j == i ? 0 : value; });
  CHECK(throws<perch::numerical_error>([&] { amg.refresh(split_matrix(broken, uneven_shares())); },
                                       {"row 5000"}));
  vector<double> wrong(7);
  CHECK(throws<perch::shape_error>([&] { amg.apply(wrong); }));
}

TEST_CASE("the further methods take partitioned operators") {
  const test_system<double> system(stencil<double>({9, 8}, 0.3));
  const split_matrix a(system.rows, uneven_shares());
  const split_vector b(system.b, uneven_shares());
  const perch::fgmres_tag flexible(1e-8, 100, 30);
  CHECK(system.is_solved(solve(a, b, flexible, perch::jacobi_precond(a)), flexible));

  const csr_arrays<double> tall = random_rows<double>(std::vector<size_t>(72, 6), 30);
  const split_vector fit = solve(split_matrix(tall, uneven_shares()), b, perch::lsqr_tag(1e-12));
  CHECK(fetch(fit).isApprox(dense_of(tall).completeOrthogonalDecomposition().solve(system.right),
                            1e-9));

  const host<double> sides = random_host<double>(72, 2);
  const matrix<double> x = solve(a, to_matrix(sides), perch::gmres_tag(1e-9, 300, 50));
  CHECK(times(system.rows, fetch(x)).isApprox(sides, 1e-9));
}

TEST_SUITE_END();
}  // namespace test
