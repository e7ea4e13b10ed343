#include <perch/suitesparse.hpp>

#include "sparse_support.hpp"

#include <complex>
#include <string>

namespace test {
namespace {

using perch::sparse_cholesky_factorization;
using perch::sparse_lu_factorization;

template <class T>
bool solves(const csr_arrays<T>& a, const host<T>& x, const host<T>& b) {
  return (times(a, x) - b).norm() <= 200 * Eigen::NumTraits<T>::epsilon() * b.norm();
}

}  // namespace

TEST_SUITE("sparse_direct") {
  TEST_CASE_TEMPLATE("LU and Cholesky solve for one right side or many", T, double,
                     std::complex<float>) {
    T drift = T(0.5);
    T hermitian_drift = T(0);
    if constexpr (perch::complex_element<T>) {
      drift = {0.5, 0.25};
      hermitian_drift = {0, 0.125};
    }
    const host<T> b = random_host<T>(63, 3);
    const auto general = stencil<T>({9, 7}, drift);
    const sparse_lu_factorization lu{compressed_matrix<T>(general)};
    CHECK(solves<T>(general, fetch(lu.solve(to_vector<T>(b.col(0)))), b.col(0)));
    CHECK(solves<T>(general, fetch(lu.solve(to_matrix(b))), b));
    CHECK(lu.nnz() > general.nnz());

    const auto definite = stencil<T>({9, 7}, hermitian_drift);
    auto lower = definite;
    lower.values[1] = not_a_number<float>;
    const sparse_cholesky_factorization cholesky{compressed_matrix<T>(lower)};
    CHECK(solves<T>(definite, fetch(cholesky.solve(to_matrix(b))), b));
    CHECK(throws<perch::shape_error>([&] { (void)cholesky.solve(vector<T>(5)); }, {"63x63"}));
  }

  TEST_CASE_TEMPLATE("new values are factorized on the old pattern, and precondition", F,
                     sparse_lu_factorization<double>, sparse_cholesky_factorization<double>) {
    const test_system<double> before(stencil<double>({20, 20}));
    const test_system<double> after(shifted(before.rows, 0.01));
    F factors(before.a);
    const F old = factors;
    const perch::cg_tag tag(1e-10, 15);
    CHECK(after.is_solved(solve(after.a, after.b, tag, factors), tag));

    factors.refactorize(after.a);
    CHECK(throws<perch::shape_error>(
        [&] { factors.refactorize(compressed_matrix<double>(stencil<double>({400}))); },
        {"pattern"}));
    CHECK(throws<perch::numerical_error>([&] { factors.refactorize(0 * after.a); }));
    CHECK(solves(after.rows, fetch(factors.solve(after.b)), after.right));
    CHECK(solves(before.rows, fetch(old.solve(before.b)), before.right));
    CHECK(fetch(F(compressed_matrix<double>(0, 0)).solve(vector<double>(0))).size() == 0);
  }

  TEST_CASE("a solution is part of an expression") {
    compressed_matrix<double> A(stencil<double>({6}));
    const vector<double> b = to_vector(random_host<double>(6));
    perch::sparse_lu_factorization lu(A);
    perch::vector<double> x = lu.solve(b);
    A *= 2;
    lu.refactorize(A);
    x -= 2 * lu.solve(b);
    CHECK(fetch(x).norm() < 1e-14);
  }

  TEST_CASE("singular and indefinite matrices are refused, and badly scaled ones are not") {
    const auto refused = [](const csr_arrays<double>& rows, const char* by_lu,
                            const char* by_cholesky) {
      const compressed_matrix<double> a(rows);
      return throws<perch::numerical_error>([&] { (void)sparse_lu_factorization(a); }, {by_lu}) &&
             throws<perch::numerical_error>([&] { (void)sparse_cholesky_factorization(a); },
                                            {by_cholesky});
    };
    CHECK(refused({2, 2, {0, 0, 0}}, "singular", "definite"));
    CHECK(refused(diagonal_rows<double>({1, 0, 2}), "singular", "row 1"));
    CHECK(refused(diagonal_rows<double>({1, not_a_number<double>}), "(1, 1)", "(1, 1)"));
    for (const size_t side : {5U, 30U, 61U}) {
      CHECK(refused(neumann_stencil({side, side}), "singular", "the matrix is"));
    }
    const compressed_matrix<double> indefinite(shifted(stencil<double>({8, 8}), -3.0));
    CHECK(throws<perch::numerical_error>([&] { (void)sparse_cholesky_factorization(indefinite); },
                                         {"definite"}));
    CHECK(throws<perch::shape_error>(
        [] { (void)sparse_lu_factorization(compressed_matrix<double>(2, 3)); }));

    std::vector<triplet<double>> entries;
    const auto scale = [](size_t i) {
      return std::ldexp(1.0, static_cast<int>(i * 37 % 200) - 100);
    };
    perch::detail::for_each_entry(stencil<double>({10, 10}), [&](size_t i, size_t j, double value) {
      entries.push_back({i, j, scale(i) * value * scale(j)});
    });
    const compressed_matrix<double> scaled(100, 100, entries);
    CHECK_NOTHROW((void)sparse_lu_factorization(scaled));
    CHECK_NOTHROW((void)sparse_cholesky_factorization(scaled));
  }

  TEST_CASE("LU solves the public matrices" * needs_matrices()) {
    for (const char* name :
         {"494_bus", "bcsstk01", "bcsstk13", "bp_1200", "gr_30_30", "hangGlider_2", "jpwh_991",
          "olm1000", "orsirr_1", "plskz362", "west0067"}) {
      CAPTURE(std::string(name));
      csr_arrays<double> rows;
      perch::io::read_matrix_market_file(rows,
                                         std::string(matrices_folder()) + "/" + name + ".mtx");
      const host<double> b = times(rows, random_host<double>(rows.rows));
      const sparse_lu_factorization lu{compressed_matrix<double>(rows)};
      CHECK(solves(rows, fetch(lu.solve(to_vector(b))), b));
    }
  }
}

}  // namespace test
