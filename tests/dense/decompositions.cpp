#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("decompositions");

namespace {

exact hermitian_part(const exact& a) { return (a + adjoint_of(a)) / 2; }

/// Copies of Wilkinson's matrix of 21 rows, whose eigenvalues come in very close pairs, with `glue`
/// between them.
exact glued_wilkinson(Index copies, double glue) {
  exact a = exact::Zero(21 * copies, 21 * copies);
  for (Index i = 0; i < a.rows(); ++i) {
    a(i, i) = static_cast<double>(std::abs(i % 21 - 10));
    if (i > 0) {
      a(i, i - 1) = a(i - 1, i) = i % 21 == 0 ? glue : 1;
    }
  }
  return a;
}

/// Hermitian matrices on which divide and conquer deflates in every way, or hardly can.
std::vector<exact> hard_spectra(const precision_facts& type) {
  const auto of = [&](auto value_at) {
    return hermitian_part(with_spectrum(70, 70, type, true, value_at));
  };
  exact laplacian = 2 * identity(70);
  laplacian.diagonal(1).setConstant(-1);
  laplacian.diagonal(-1).setConstant(-1);
  return {exact::Zero(40, 40),
          identity(40),
          exact::Ones(70, 70),
          identity(41).rowwise().reverse(),
          laplacian,
          glued_wilkinson(4, std::sqrt(type.epsilon)),
          glued_wilkinson(3, 100 * type.epsilon),
          of([](double at) { return at < 0.5 ? -1 : 1; }),
          of([&](double at) { return 1 + 700 * at * type.epsilon; }),
          of([&](double at) { return std::pow(type.smallest, at); })};
}

}  // namespace

TEST_CASE("decompositions are backward stable at every size") {
  for_each_setting([]<class T>(T, device place) {
    for (const Index n : test_sizes()) {
      CAPTURE(n);
      check_eigen<T>(hermitian_part(test_matrix(kind::random, n, n, facts_of<T>)), place);
      check_svd<T>(test_matrix(kind::random, n, n, facts_of<T>), place);
    }
    for (const auto& [m, n] :
         {std::pair{100, 40}, {40, 100}, {34, 33}, {9, 1}, {1, 9}, {0, 4}, {4, 0}}) {
      INFO(m, " x ", n);
      check_svd<T>(test_matrix(kind::random, m, n, facts_of<T>), place);
    }
    if (is_cpu(place)) {  // Large enough for the last merge to use products.
      check_svd<T>(test_matrix(kind::random, 260, 260, facts_of<T>), place);
    }
  });
}

TEST_CASE("decompositions are backward stable on hard matrices") {
  for_each_setting([]<class T>(T, device place) {
    for (const kind wanted :
         {kind::ill_conditioned, kind::graded, kind::tiny, kind::huge, kind::rank_deficient}) {
      CAPTURE(wanted);
      check_eigen<T>(hermitian_part(test_matrix(wanted, 70, 70, facts_of<T>, true)), place);
      check_svd<T>(test_matrix(wanted, 70, 70, facts_of<T>), place);
      check_svd<T>(test_matrix(wanted, 35, 60, facts_of<T>), place);
    }
    for (int number = 0; const exact& a : hard_spectra(facts_of<T>)) {
      CAPTURE(number);
      check_eigen<T>(a, place);
      check_svd<T>(a, place);
      check_svd<T>(a.triangularView<Eigen::StrictlyUpper>(), place);
      ++number;
    }
  });
}

TEST_CASE("values alone are those of the whole decomposition, and exact for a diagonal matrix") {
  for_each_setting([]<class T>(T, device place) {
    const matrix<T> A = on_device<T>(test_matrix(kind::random, 40, 40, facts_of<T>), place);
    CHECK(values_of(symmetric_eigenvalues(A)) == values_of(symmetric_eigen(A).values));
    CHECK(values_of(singular_values(A)) == values_of(svd(A).values));

    using reals = std::vector<perch::detail::real_of<T>>;
    const matrix<T> D = on_device<T>(exact{{2, 0, 0}, {0, 0, 0}, {0, 0, -5}}, place);
    CHECK(values_of(symmetric_eigenvalues(D)) == reals{-5, 0, 2});
    CHECK(values_of(singular_values(D)) == reals{5, 2, 0});
  });
}

TEST_CASE("least squares with a cutoff gives the shortest solution at any rank") {
  for_each_setting([]<class T>(T, device place) {
    const precision_facts type = facts_of<T>;
    for (const auto& [m, n] : {std::pair{60, 40}, {40, 60}}) {
      const matrix<T> A = on_device<T>(test_matrix(kind::rank_deficient, m, n, type), place);
      const exact a = on_host(A);
      const exact shortest = times(adjoint_of(a), random_exact(m, 2, type));
      const matrix<T> X = least_squares(A, on_device<T>(times(a, shortest), place), 1e-3);
      CHECK(factorization_residual(shortest, on_host(X), type) < most_residual);
    }
  });
}

TEST_SUITE_END();
}  // namespace test
