#include <perch/io.hpp>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "problems.hpp"

namespace test {
TEST_SUITE_BEGIN("approximate_inverses");

namespace {

const perch::cg_tag definite(1e-8, 900);
const perch::gmres_tag general(1e-8, 900, 30);

template <class T>
bool is_positive_definite(const host<T>& m) {
  return m.isApprox(m.adjoint(), 1e-12) && m.llt().info() == Eigen::Success;
}

/// A definite matrix on which IC(0) meets a negative pivot.
compressed_matrix<double> twisted_ring() {
  return compressed_matrix<double>(
      to_matrix(host<double>{{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}}));
}

}  // namespace

TEST_CASE("IC(0) finds a shift, or takes one") {
  const compressed_matrix<double> ring = twisted_ring();
  const perch::ichol0_precond found(ring);
  CHECK((found.shift() > 0 && found.shift() < 1));
  CHECK(is_positive_definite(matrix_of<double>(found, 4)));
  CHECK(perch::ichol0_precond(ring, {.shift = 2}).shift() == 2);
  CHECK(perch::ichol0_precond(compressed_matrix<double>(stencil<double>({5}))).shift() == 0);
  CHECK(throws<perch::numerical_error>(
      [&] { return perch::ichol0_precond(ring, {.raises_shift = false}); }, {"row 3"}));
  CHECK(
      throws<perch::error>([&] { return perch::ichol0_precond(ring, {.shift = -1}); }, {"shift"}));
}

TEST_CASE("a dense row and column give the factors that elimination in the pattern does") {
  for (const size_t hub : {0, 70, 144}) {
    const auto rows = with_hub(stencil<double>({12, 12}, 0.2), hub, 0.5);
    host<double> factors = dense_of(rows);
    const host<double> pattern = factors.cwiseAbs().cwiseSign();
    for (Eigen::Index k = 0, rest = 144; rest > 0; ++k, --rest) {
      factors.col(k).tail(rest) /= factors(k, k);
      factors.bottomRightCorner(rest, rest) -=
          factors.col(k).tail(rest) * factors.row(k).tail(rest);
      factors = factors.cwiseProduct(pattern);
    }
    const test_system<double> system(rows);
    const host<double> expected = factors.triangularView<Eigen::Upper>().solve(
        factors.triangularView<Eigen::UnitLower>().solve(system.right));
    CHECK(applied(perch::ilu0_precond(system.a), system.b).isApprox(expected, 1e-12));
    CHECK(applied(perch::chow_patel_ilu_precond(system.a, {50, 30}), system.b)
              .isApprox(expected, 1e-9));
  }
}

TEST_CASE("ILUT finds a diagonal for any order and scale of the rows") {
  const auto grid = stencil<double>({20, 20});
  const host<double> powers = 8 * random_host<double>(400);
  for (const double base : {1, 10}) {
    const test_system<double> system(
        perch::detail::assemble<double>(400, 400, [&](const auto& add) {
          perch::detail::for_each_entry(grid, [&](size_t i, size_t j, double value) {
            add((i + 7) % 400, j, value * std::pow(base, powers(static_cast<Eigen::Index>(j))));
          });
        }));
    CHECK(iterations_with(system, general, perch::ilut_precond(system.a)) <= 5);
  }
  const compressed_matrix<double> swapped(2, 2, {{0, 1, 2.0}, {1, 0, 4.0}});
  CHECK(matrix_of<double>(perch::ilut_precond(swapped), 2) == host<double>{{0, 0.25}, {0.5, 0}});
  perch::ilut_tag plain;
  plain.use_matching(false);
  CHECK(matrix_of<double>(perch::ilut_precond(swapped, plain), 2)(1, 1) != 0);
  const compressed_matrix<double> unmatchable(3, 3, {{0, 1, 1.0}, {1, 1, 2.0}, {2, 0, 1.0}});
  CHECK(matrix_of<double>(perch::ilut_precond(unmatchable), 3).allFinite());
}

TEST_CASE("ILUT solves the collection's matrices that have zeros on the diagonal" *
          needs_matrices()) {
  for (const auto& [name, most] :
       {std::pair("bp_1200", 5U), {"hangGlider_2", 21U}, {"west0067", 5U}}) {
    csr_arrays<double> rows;
    perch::io::read_matrix_market_file(rows,
                                       matrices_folder() + ("/" + std::string(name) + ".mtx"));
    test_system<double> system(rows);
    system.right.setOnes();
    system = consistent(system);
    CHECK(iterations_with(system, general, perch::ilut_precond(system.a)) <= most);
  }
}

TEST_CASE("block ILU and block Jacobi invert the diagonal blocks") {
  const auto rows = changed(stencil<double>({12}, 0.3), [](size_t i, size_t j, double value) {
    return i == j && i % 4 == 0 ? 1e-3 : value;
  });
  const compressed_matrix<double> a(rows);
  host<double> expected = host<double>::Zero(12, 12);
  for (const int first : {0, 4, 8}) {
    expected.block(first, first, 4, 4) = dense_of(rows).block(first, first, 4, 4).inverse();
  }
  CHECK(matrix_of<double>(perch::block_jacobi_precond(a, 4), 12).isApprox(expected, 1e-13));
  CHECK(matrix_of<double>(perch::block_ilu_precond(a, perch::ilu0_tag(), 3), 12)
            .isApprox(expected, 1e-11));
  using by_threshold = perch::block_ilu_precond<compressed_matrix<double>, perch::ilut_tag>;
  CHECK(matrix_of<double>(by_threshold(a, {20, 0}, {{0, 4}, {4, 8}, {8, 12}}), 12)
            .isApprox(expected, 1e-11));

  CHECK(throws<perch::shape_error>([&] { return by_threshold(a, {}, {{0, 4}, {5, 12}}); },
                                   {"row 5"}));
  CHECK(throws<perch::shape_error>([&] { return by_threshold(a, {}, {{0, 4}, {4, 11}}); },
                                   {"11 rows"}));
  CHECK(throws<perch::shape_error>([&] { return perch::block_jacobi_precond(a, 5); }, {"of 5"}));
  CHECK(throws<perch::error>([&] { return perch::block_jacobi_precond(a, 0); }, {"not 0"}));
  const compressed_matrix<double> gap(4, 4, {{0, 0, 1.0}, {1, 1, 1.0}, {2, 3, 1.0}});
  CHECK(throws<perch::numerical_error>([&] { return perch::block_jacobi_precond(gap, 2); },
                                       {"row 2"}));
}

TEST_CASE("the preconditioners by products save iterations") {
  for (const device place : usual_devices()) {
    const test_system<double> symmetric(stencil<double>({30, 30}), place);
    const size_t plain = iterations_with(symmetric, definite, perch::no_precond());
    CHECK(2 * iterations_with(symmetric, definite, perch::chow_patel_icc_precond(symmetric.a)) <
          plain);
    const size_t fixed =
        iterations_with(symmetric, definite, perch::fspai_precond(symmetric.a, {1e-3, 5, true}));
    CHECK(fixed < plain);
    CHECK(iterations_with(symmetric, definite, perch::fspai_precond(symmetric.a)) < 2 * fixed / 3);

    const test_system<double> flow(windy({30, 30, 1}, {2, -1, 0}), place);
    const size_t slow = iterations_with(flow, general, perch::no_precond());
    CHECK(2 * iterations_with(flow, general, perch::chow_patel_ilu_precond(flow.a)) < slow);
    CHECK(2 * iterations_with(flow, general, perch::spai_precond(flow.a)) < slow);
  }
}

TEST_CASE("sparse inverses become exact as their patterns fill, and definite ones stay so") {
  const auto hermitian = with_phases(stencil<double>({4, 3}));
  const auto skewed = changed(stencil<double>({4, 3}, 0.4), [](size_t i, size_t j, double value) {
    return i == j && i % 5 == 0 ? complex() : complex(value, 0.1 * static_cast<double>(j));
  });
  const compressed_matrix<complex> h(hermitian);
  const compressed_matrix<complex> s(skewed);
  CHECK(matrix_of<complex>(perch::fspai_precond(tril(h), {0, 20}), 12)
            .isApprox(dense_of(hermitian).inverse(), 1e-10));
  for (const bool is_right : {false, true}) {
    CHECK(matrix_of<complex>(perch::spai_precond(s, {0, 20, 0, false, is_right}), 12)
              .isApprox(dense_of(skewed).inverse(), 1e-8));
  }
  CHECK(is_positive_definite(matrix_of<complex>(perch::fspai_precond(h, {0.1, 1}), 12)));
  CHECK(
      is_positive_definite(matrix_of<complex>(perch::chow_patel_icc_precond(tril(h), {1, 1}), 12)));
  CHECK(is_positive_definite(
      matrix_of<double>(perch::chow_patel_icc_precond(twisted_ring(), {9, 3}), 4)));
}

TEST_CASE("sparse inverses take hubs, and any scale") {
  const auto rows = with_hub(stencil<double>({30, 30}), 400, 0.1);
  const test_system<double> system(rows);
  const compressed_matrix<double> tiny(0x1p-900 * system.a);
  const auto check = [&](const auto& make) {
    CHECK(iterations_with(system, general, make(system.a)) < 60);
    CHECK((0x1p-900 * applied(make(tiny), system.b))
              .isApprox(applied(make(system.a), system.b), 1e-12));
  };
  check([](const auto& a) { return perch::spai_precond(a); });
  check([](const auto& a) { return perch::fspai_precond(a); });
  check([](const auto& a) { return perch::chow_patel_ilu_precond(a); });
}

TEST_CASE("a matrix or a vector that they cannot take is refused") {
  const compressed_matrix<double> gap(3, 3, {{0, 0, 1.0}, {1, 1, -1.0}});
  using perch::numerical_error;
  CHECK(throws<numerical_error>([&] { return perch::chow_patel_ilu_precond(gap); }, {"row 2"}));
  CHECK(throws<numerical_error>([&] { return perch::chow_patel_icc_precond(gap); }, {"row 1"}));
  CHECK(throws<numerical_error>([&] { return perch::spai_precond(gap); }, {"row 2"}));
  CHECK(throws<numerical_error>([&] { return perch::fspai_precond(gap); }, {"row 1"}));
  CHECK(throws<perch::shape_error>(
      [] { return perch::spai_precond(compressed_matrix<double>(2, 3)); }, {"2x3"}));
  vector<double> x(3);
  CHECK(throws<perch::shape_error>([&] { perch::fspai_precond(twisted_ring()).apply(x); },
                                   {"4x4", "size 3"}));
}

TEST_CASE("with exact blocks, a saddle point takes two or three iterations") {
  const auto top = stencil<double>({6, 5});
  const auto constraints = random_rows<double>(std::vector<size_t>(8, 10), 30);
  const host<double> schur =
      dense_of(constraints) * dense_of(top).inverse() * dense_of(constraints).transpose();
  const compressed_matrix<double> a(top);
  const compressed_matrix<double> b(constraints);
  const compressed_matrix<double> s(to_matrix(schur));
  const test_system<double> system(rows_of(perch::bmat<double>({{a, trans(b)}, {b, {}}})));
  const perch::block_jacobi_precond first(a, 30);
  const perch::block_diagonal_precond both(30, first, perch::block_jacobi_precond(s, 8));
  CHECK(iterations_with(system, perch::minres_tag(), both) == 3);
  const perch::block_jacobi_precond negative(-s, 8);
  const perch::block_triangular_precond upper(first, trans(b), negative);
  CHECK(iterations_with(system, general, upper) == 2);
  CHECK(iterations_with(system, general,
                        perch::block_triangular_precond(first, b, negative, perch::lower_tag())) ==
        2);
  vector<double> x(20);
  CHECK(throws<perch::shape_error>([&] { both.apply(x); }, {"20", "30"}));
  CHECK(throws<perch::shape_error>([&] { upper.apply(x); }, {"38x38"}));
}

TEST_SUITE_END();
}  // namespace test
