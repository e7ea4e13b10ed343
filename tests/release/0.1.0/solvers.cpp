// Dense solvers, sparse matrices and iterative solvers.
#include <perch/dense.hpp>
#include <perch/perch.hpp>
#include <perch/solvers.hpp>
#include <perch/sparse.hpp>

#include <map>
#include <string>

#include "expect.hpp"

using perch::matrix;
using perch::vector;
using sparse = perch::compressed_matrix<double>;

matrix<double> matrix_of(const std::vector<doubles>& rows) {
  matrix<double> A;
  perch::copy(rows, A);
  return A;
}

vector<double> vector_of(const doubles& host) {
  vector<double> x;
  perch::copy(host, x);
  return x;
}

bool is(const vector<double>& x, const doubles& expected) { return near(values(x), expected); }
bool has(const matrix<double>& A, const doubles& expected) { return near(values(A), expected); }

void dense_solutions() {
  const matrix<double> A = matrix_of({{4, 2}, {2, 5}});
  const vector<double> b = vector_of({8, 12});
  EXPECT(is(solve(A, b), {1, 2}));
  EXPECT(is(solve(A, b, perch::lower_tag()), {2, 1.6}));
  EXPECT(is(solve(A, b, perch::upper_tag()), {0.8, 2.4}));
  EXPECT(is(solve(A, b, perch::unit_lower_tag()), {8, -4}));
  EXPECT(is(solve(A, b, perch::linalg::unit_upper_tag()), {-16, 12}));
  EXPECT(has(inverse(A), {5. / 16, -2. / 16, -2. / 16, 4. / 16}));
  EXPECT(is(least_squares(A, b), {1, 2}) && is(least_squares(A, b, 1e-12), {1, 2}));
  EXPECT(is(batched_solve(A, b, 1), {1, 2}) && is(batched_cholesky_solve(A, b, 1), {1, 2}));
  EXPECT(near(determinant(A), 16) && near(log_determinant(A).log_abs, std::log(16.0)));
  EXPECT(condition_estimate(A) >= 1 && condition_estimate(A) < 3.1);
  EXPECT(throws<perch::numerical_error>([&] { is(solve(matrix<double>(2, 2), b), {}); }));

  vector<double> x = b;
  inplace_solve(A, x);
  inplace_solve(A, x, perch::unit_lower_tag());
  EXPECT(is(x, {1, 0}));
  matrix<double> factors = A;
  x = b;
  lu_factorize(factors);
  lu_substitute(factors, x);
  EXPECT(is(x, {1, 2}));

  const perch::lu_factorization lu(A);
  EXPECT(is(lu.solve(b), {1, 2}) && lu.device() == A.device() && lu.permutation()(1) == 1);
  EXPECT(has(lu.L(), {1, 0, 0.5, 1}) && has(lu.U(), {4, 2, 0, 4}));
  EXPECT(near(lu.determinant(), 16) && lu.log_determinant().sign == 1);
  EXPECT(lu.condition_estimate() >= 1 && has(lu.inverse(), values(matrix<double>(inverse(A)))));

  const perch::cholesky_factorization<double> cholesky(A, A.device());
  EXPECT(is(cholesky.solve(b), {1, 2}) && has(cholesky.L(), {2, 0, 1, 2}));
  EXPECT(near(cholesky.determinant(), 16) && cholesky.log_determinant().sign == 1);
  EXPECT(near(matrix<double>(cholesky.inverse())(1, 1), 0.25));

  const perch::qr_factorization qr(matrix_of({{3}, {4}}));
  EXPECT(has(qr.Q(), {0.6, 0.8}) && has(qr.R(), {5}) && qr.full_Q().size2() == 2);
  EXPECT(is(qr.solve(vector_of({6, 8})), {2}));
}

void decompositions() {
  const matrix<double> A = matrix_of({{2, 1}, {1, 2}});
  const auto [eigenvalues, eigenvectors] = symmetric_eigen(A);
  EXPECT(is(eigenvalues, {1, 3}) && near(eigenvectors(0, 1) * eigenvectors(1, 1), 0.5));
  const auto [U, sizes, V] = svd(A);
  EXPECT(is(sizes, {3, 1}) && near(U(0, 0) * V(0, 0), 0.5));
  EXPECT(is(symmetric_eigen(A).values, values(symmetric_eigenvalues(A))));
  EXPECT(is(svd(A).values, values(singular_values(A))));
}

void sparse_matrices() {
  const std::vector<perch::triplet<double>> entries{{1, 1, 3}, {0, 0, 1}, {1, 0, 2}, {1, 1, 1}};
  sparse A(2, 2, entries);
  const vector<double> x = vector_of({1, 2});
  EXPECT(A.nnz() == 3 && A.size1() == 2 && A(1, 1) == 4 && A.triplets().at(1).column == 0);
  EXPECT(A.row_starts()(2) == 3 && A.column_indices()(2) == 1 && A.values()(1) == 2);
  EXPECT(is(prod(A, x), {1, 10}) && is(prod(trans(A), x), {5, 8}) && is(prod(x, A), {5, 8}));
  EXPECT(is(prod(-A / 2.0, x), {-0.5, -5}) && is(diag(A), {1, 4}));
  EXPECT(has(prod(A, matrix_of({{1, 0}, {0, 1}})), {1, 0, 2, 4}));
  EXPECT(sparse(prod(A, A))(1, 0) == 10);
  EXPECT(is(solve(A, x, perch::lower_tag()), {1, 0}));
  vector<double> y = x;
  perch::triangular_solver(A, perch::lower_tag()).apply(y);
  EXPECT(is(y, {1, 0}));

  const perch::sliced_ell_matrix<double> sliced = A;
  const perch::coordinate_matrix<double> coordinates = A;
  EXPECT(is(prod(sliced, x), {1, 10}) && coordinates.row_indices()(2) == 1);

  perch::csr_arrays<double> arrays;
  copy(A, arrays);
  EXPECT(arrays.rows == 2 && arrays.cols == 2 && arrays.values == doubles{1, 2, 4});
  EXPECT(arrays.columns == perch::to_csr(2, 2, entries).columns && sparse(arrays).nnz() == 3);
  A.set(arrays.row_starts.data(), arrays.columns.data(), arrays.values.data(), 2, 2, 3);
  A.set_values(doubles{5, 6, 7});
  A.resize(3, 3, true);
  A(2, 0) = 8;
  std::vector<std::map<unsigned, double>> maps(3);
  copy(A, maps);
  EXPECT(maps[1][0] == 6 && maps[2][0] == 8);
  A.clear();
  EXPECT(A.nnz() == 0);
}

/// The matrix with 2 on its diagonal and -1 beside it.
sparse second_difference(std::size_t n) {
  std::vector<perch::triplet<double>> entries{{.row = 0, .column = 0, .value = 2}};
  for (std::size_t i = 1; i < n; ++i) {
    entries.insert(entries.end(), {{i, i, 2}, {i, i - 1, -1}, {i - 1, i, -1}});
  }
  return sparse(n, n, entries);
}

struct own_preconditioner {
  void apply(vector<double>& x) const { x *= 0.5; }
};

void iterative_solvers() {
  const sparse A = second_difference(8);
  const vector<double> b = vector_of({1, 0, 0, 0, 0, 0, 0, 1});
  const auto is_solved = [](const vector<double>& x, const auto& tag) {
    return near(values(x), doubles(8, 1), 1e-6) && tag.report().converged() && tag.iters() > 0 &&
           tag.error() <= tag.tolerance();
  };

  perch::linalg::cg_tag cg(1e-9, 100);
  cg.abs_tolerance(0);
  const perch::mixed_precision_cg_tag mixed(1e-9, 100, 1e-2);
  const perch::minres_tag minres(1e-9, 100);
  const perch::bicgstab_tag bicgstab(1e-9, 100, 50);
  const perch::gmres_tag gmres(1e-9, 100, 10);
  EXPECT(cg.max_iterations() == 100 && mixed.inner_tolerance() == 1e-2 && gmres.krylov_dim() == 10);
  EXPECT(bicgstab.max_iterations_before_restart() == 50 && gmres.max_restarts() == 9);
  EXPECT(is_solved(solve(A, b, cg), cg));
  EXPECT(is_solved(solve(A, b, mixed), mixed));
  EXPECT(is_solved(solve(A, b, minres), minres));
  EXPECT(is_solved(solve(A, b, bicgstab), bicgstab));
  EXPECT(is_solved(solve(A, b, gmres), gmres));

  perch::amg_tag amg;
  amg.set_strong_connection_threshold(0.1);
  amg.set_presmooth_steps(1);
  amg.set_postsmooth_steps(1);
  amg.set_coarsening_cutoff(100);
  amg.set_coarse_levels(0);
  perch::amg_precond<sparse> multigrid(A, amg);
  multigrid.setup();
  EXPECT(multigrid.size(0) == 8 && multigrid.levels() <= 1);
  const auto helps = [&](const auto& preconditioner) {
    return is_solved(solve(A, b, cg, preconditioner), cg);
  };
  EXPECT(helps(multigrid));
  EXPECT(helps(perch::jacobi_precond<sparse>(A, perch::jacobi_tag())));
  EXPECT(helps(perch::row_scaling(A, perch::row_scaling_tag(2))));
  EXPECT(helps(perch::ilu0_precond<sparse>(A, perch::ilu0_tag())));
  EXPECT(helps(perch::ichol0_precond(A, perch::ichol0_tag())));
  EXPECT(helps(perch::ilut_precond(A, perch::ilut_tag(20, 1e-4))));
  EXPECT(helps(own_preconditioner()));

  const auto own_operator = [&](const vector<double>& in, vector<double>& out) {
    out = prod(A, in);
  };
  vector<double> x(8);
  const perch::solve_report report = iterative_solve(own_operator, b, x, cg, perch::no_precond(),
                                                     [](std::size_t, double) { return true; });
  EXPECT(report.status == perch::solve_status::stopped && report.iterations <= 1);
  EXPECT(report.residual > 0 &&
         to_string(perch::solve_status::stagnated) == std::string("stagnated"));

  perch::cg_solver<vector<double>> solver(cg);
  solver.set_initial_guess(x);
  solver.set_monitor([](const vector<double>&, double, void*) { return false; }, nullptr);
  EXPECT(is_solved(solver(A, b), solver.tag()));
  EXPECT(is_solved(perch::bicgstab_solver<vector<double>>(bicgstab)(A, b), bicgstab));
  EXPECT(is_solved(perch::gmres_solver<vector<double>>(gmres)(A, b), gmres));
}

void eigenvalue_iterations() {
  const sparse A = second_difference(5);
  const double greatest = 2 + std::sqrt(3.0);
  const perch::power_iter_tag power(1e-8, 1000);
  vector<double> v(5);
  EXPECT(near(eig(A, power), greatest, 1e-6) && near(eig(A, power, v), greatest, 1e-6));
  EXPECT(power.report().converged() && power.error() <= 1e-8);

  const perch::lanczos_tag lanczos(0.75, 2, perch::lanczos_tag::full_reorthogonalization, 5);
  matrix<double> V(5, 2);
  EXPECT(near(eig(A, lanczos), {greatest, 3}) && near(eig(A, V, lanczos), {greatest, 3}));
}

int main() {
  dense_solutions();
  decompositions();
  sparse_matrices();
  iterative_solvers();
  eigenvalue_iterations();
  return failures != 0;
}
