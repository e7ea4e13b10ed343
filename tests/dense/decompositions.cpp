#include <perch/backend/operations/dense/whole.hpp>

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

/// The residuals of LAPACK's `dsgt01`, and how far the vectors are from orthonormal under `b`.
template <class T>
void check_definite_pair(const exact& left, const exact& right, device place) {
  const exact a = on_host(on_device<T>(left, place));
  const exact b = on_host(on_device<T>(right, place));
  const matrix<T> A = on_device<T>(lower_only(left), place);
  const matrix<T> B = on_device<T>(lower_only(right), place);
  const auto [values, vectors] = symmetric_eigen(A, B);
  const exact x = on_host(vectors);
  const exact bx = times(b, x);
  CHECK(is_rising(on_host(values)));
  CHECK(residual(times(a, x) - times_diagonal(bx, on_host(values)), norm_of(a) * norm_of(x),
                 a.rows(), facts_of<T>) < most_residual);
  CHECK(residual(times(adjoint_of(x), bx) - identity(a.rows()), 1, a.rows(), facts_of<T>) <
        most_residual);
  CHECK(values_of(symmetric_eigenvalues(A, B)) == values_of(values));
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

TEST_CASE("a CPU tridiagonalizes a large matrix on all its cores") {
  for_each_setting([]<class T>(T, device place) {
    const size_t n =
        perch::detail::dense::most_tridiagonalized_whole(context_of(place).link.can) + 5;
    const matrix<T> half = to_matrix(random_host<T>(n, n), place);
    const matrix<T> A = half + adjoint(half);
    const auto [values, V] = symmetric_eigen(A);
    // On the host, these products would take far longer than the decomposition.
    const double error = double{
        norm_frobenius(prod(A, V) - element_prod(V, as_rows(perch::element_cast<T>(values))))};
    const double unit =
        static_cast<double>(n) * std::numeric_limits<perch::detail::real_of<T>>::epsilon();
    CHECK(error < most_residual * unit * double{norm_frobenius(A)});
    CHECK(double{norm_frobenius(prod(adjoint(V), V) - perch::identity_matrix<T>(n))} <
          most_residual * unit);
  });
}

TEST_CASE("a CPU bidiagonalizes a large matrix on all its cores") {
  const auto check_type = []<class T>(T, device place) {
    const size_t n =
        perch::detail::dense::most_bidiagonalized_whole(context_of(place).link.can) + 5;
    const matrix<T> A = to_matrix(random_host<T>(n, n), place);
    const auto [U, values, V] = svd(A);
    const double unit =
        static_cast<double>(n) * std::numeric_limits<perch::detail::real_of<T>>::epsilon();
    CHECK(double{norm_frobenius(prod(A, V) -
                                element_prod(U, as_rows(perch::element_cast<T>(values))))} <
          most_residual * unit * double{norm_frobenius(A)});
    for (const matrix<T>* const Q : {&U, &V}) {
      CHECK(double{norm_frobenius(prod(adjoint(*Q), *Q) - perch::identity_matrix<T>(n))} <
            most_residual * unit);
    }
  };
  for_each_setting(check_type, "cpu");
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

TEST_CASE("the generalized eigenproblem is backward stable at every size and scale") {
  for_each_setting([]<class T>(T, device place) {
    const auto indefinite = [](kind wanted, Index n) {
      return hermitian_part(test_matrix(wanted, n, n, facts_of<T>));
    };
    const auto definite = [](kind wanted, Index n) {
      return hermitian_part(test_matrix(wanted, n, n, facts_of<T>, true));
    };
    for (const Index n : {0, 1, 2, 33, 70}) {
      CAPTURE(n);
      check_definite_pair<T>(indefinite(kind::random, n), definite(kind::random, n), place);
    }
    for (const kind wanted : {kind::tiny, kind::huge}) {
      CAPTURE(wanted);
      check_definite_pair<T>(indefinite(wanted, 33), definite(kind::random, 33), place);
      check_definite_pair<T>(indefinite(wanted, 33), definite(wanted, 33), place);
    }
    check_definite_pair<T>(definite(kind::rank_deficient, 33), definite(kind::random, 33), place);
  });
}

TEST_CASE("the generalized eigenproblem needs finite matrices of one shape, the second definite") {
  const auto made = [](const exact& values) {
    return on_device<double>(values, kernel_devices().front());
  };
  const matrix<double> A = made(exact{{8, 0}, {0, -3}});
  CHECK(values_of(symmetric_eigenvalues(A, made(exact{{4, 0}, {0, 1}}))) ==
        std::vector<double>{-3, 2});
  CHECK(throws<perch::numerical_error>([&] { return symmetric_eigen(A, A); },
                                       {"definite", "pivot 1"}));
  CHECK(throws<perch::shape_error>([&] { return symmetric_eigen(A, made(identity(3))); },
                                   {"one shape"}));
  CHECK(throws<perch::numerical_error>(
      [&] { return symmetric_eigen(made(exact{{INFINITY}}), made(identity(1))); }, {"not finite"}));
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
