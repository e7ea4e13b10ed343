#include "../../benchmarks/model_problems.hpp"
#include "multi_device/grid.hpp"
#include "ranks.hpp"

namespace test {
namespace {

using local_ilu = mpi::block_jacobi<perch::ilu0_precond<perch::compressed_matrix<double>>>;

constexpr size_t side = 12;
constexpr size_t unknowns = side * side;

perch::distributed_compressed_matrix<double> assembled(const mpi::distribution& rows,
                                                       double wind = 0) {
  const perch::range own = rows.local_rows();
  return {grid_rows(side, own.start(), own.start() + own.size(), wind), rows};
}

perch::distributed_compressed_matrix<double> spread(const perch::csr_arrays<double>& whole,
                                                    const mpi::distribution& rows) {
  perch::csr_arrays<double> own;
  perch::copy(
      project(perch::compressed_matrix<double>(whole), rows.local_rows(), range(0, whole.cols)),
      own);
  return {own, rows};
}

/// Solves with AMG on the ranks and on one device, and compares the iterations.
template <class Tag>
void check_multigrid(const perch::csr_arrays<double>& whole, const Tag& tag,
                     const perch::amg_tag& settings = {}) {
  const perch::compressed_matrix<double> alone(whole);
  const vector<double> b = to_vector(random_host<double>(whole.rows));
  vector<double> x = solve(alone, b, tag, perch::amg_precond(alone, settings));
  const size_t fewest = tag.iters();
  const auto A = spread(whole, lopsided(whole.rows));
  x = solve(A, perch::distributed_vector<double>(b, A.distribution()), tag,
            perch::amg_precond(A, settings));
  CHECK(fetch(prod(alone, x)).isApprox(fetch(b), 1e-8));
  CHECK(10 * tag.iters() <= 13 * fewest);
}

}  // namespace

TEST_CASE("AMG takes hardly more iterations on several ranks than on one") {
  const auto flow = [](double speed) {
    return bench::convection_matrix({70, 60, 1},
                                    [=](const bench::grid_point&, size_t) { return speed; });
  };
  check_multigrid(flow(0), perch::cg_tag());
  if (is_thorough()) {
    check_multigrid(flow(-9), perch::gmres_tag(1e-8, 100, 30));
    const bench::element_grid body{{31, 6, 6}};
    matrix<double> points(body.nodes(), 3);
    perch::copy(body.coordinates(), points);
    perch::amg_tag rigid;
    rigid.set_block_size(3);
    rigid.set_near_nullspace(rigid_motions(points));
    check_multigrid(bench::stiffness_matrix(body), perch::cg_tag(), rigid);
  }
  perch::csr_arrays<double> broken = flow(0);
  broken.values.back() = 0;
  CHECK(throws<perch::numerical_error>([&] { perch::amg_precond(spread(broken, lopsided(4200))); },
                                       {"row 4199"}));
}

TEST_CASE("LSQR finds the adjoint of a distributed matrix") {
  const perch::distributed_vector<double> B(to_vector(random_host<double>(unknowns)),
                                            lopsided(unknowns));
  const perch::distributed_vector<double> X =
      solve(assembled(B.distribution(), 0.5), B, perch::lsqr_tag(1e-10));
  CHECK(grid_residual(side, 0.5, fetch(X), fetch(B)) <= 1e-10);
}

TEST_CASE("each rank assembles its own rows, and receives only its ghosts") {
  const vector<double> x = to_vector(whole_numbers<double>(unknowns));
  const host<double> expected =
      fetch(prod(perch::compressed_matrix<double>(grid_rows(side, 0, unknowns)), x));
  for (const mpi::distribution& rows : {lopsided(unknowns), mpi::distribution(unknowns, world())}) {
    const auto A = assembled(rows);
    const perch::range own = rows.local_rows();
    const size_t borders =
        (own.start() != 0 ? 1 : 0) + (own.start() + own.size() != unknowns ? 1 : 0);
    CHECK(A.ghost_count() == (own.size() == 0 ? 0 : borders * side));
    perch::distributed_vector<double> X(x, rows);
    X = prod(A, X);
    CHECK(equals(X, expected));
    CHECK(equals(prod(A, x), expected));
  }
}

TEST_CASE("the Krylov solvers run unchanged, and agree with one device") {
  const vector<double> b = to_vector(random_host<double>(unknowns));
  const perch::distributed_vector<double> B(b, lopsided(unknowns));
  const auto check = [&](double wind, const auto& tag, const auto& precondition) {
    const auto A = assembled(B.distribution(), wind);
    const perch::distributed_vector<double> X = solve(A, B, tag, precondition(A));
    CHECK(tag.error() <= 1e-10);
    CHECK(grid_residual(side, wind, fetch(X), fetch(b)) <= 1e-10);
    return tag.iters();
  };
  const auto none = [](const auto&) { return perch::no_precond(); };
  const perch::cg_tag cg(1e-10, 200);
  const vector<double> alone =
      solve(perch::compressed_matrix<double>(grid_rows(side, 0, unknowns)), b, cg);
  const size_t plain = cg.iters();
  CHECK(check(0, cg, none) == plain);
  CHECK(check(0, cg, [](const auto& a) { return perch::jacobi_precond(a); }) <= plain);
  CHECK(check(0, cg, [](const auto& a) { return local_ilu(a, perch::ilu0_tag()); }) < plain);
  if (is_thorough()) {
    check(0, perch::minres_tag(1e-10, 200), none);
    check(0.5, perch::bicgstab_tag(1e-10, 200), none);
  }
  check(0.5, perch::gmres_tag(1e-10, 200, 10), none);
}

TEST_CASE("a preconditioner that fails on one rank fails on all") {
  const mpi::distribution rows = lopsided(3);
  perch::csr_arrays<double> own =
      perch::to_csr(rows.local_rows().size(), 3, std::vector<perch::triplet<double>>());
  if (!is_last_rank() && own.rows == 1) {
    own = {1, 3, {0, 1}, {0}, {1}};
  }
  const perch::distributed_compressed_matrix<double> A(own, rows);
  CHECK(throws<perch::numerical_error>([&] { local_ilu(A, perch::ilu0_tag()); }, {"row 0"}));
}

TEST_CASE("one rank's bad rows are an error on every rank") {
  const mpi::distribution rows = lopsided(unknowns);
  const perch::range own = rows.local_rows();
  perch::csr_arrays<double> bad = grid_rows(side, own.start(), own.start() + own.size());
  if (is_last_rank()) {
    bad.columns.back() = unknowns;
  }
  CHECK(
      throws<perch::shape_error>([&] { perch::distributed_compressed_matrix<double>(bad, rows); }));
  const auto A = assembled(rows);
  perch::distributed_vector<double> Y(rows);
  CHECK(throws<perch::shape_error>(
      [&] { Y = prod(A, vector<double>(is_last_rank() ? 5 : unknowns)); }, {"size 5"}));
  CHECK(throws<perch::shape_error>(
      [&] {
        iterative_solve(A, vector<double>(is_last_rank() ? 5 : unknowns), Y, perch::cg_tag());
      },
      {"size 5"}));
}

}  // namespace test
