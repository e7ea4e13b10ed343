// QR with column pivoting, the randomized SVD and nmf.
#include <map>

#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("rank_revealing");

TEST_CASE("pivoted QR is backward stable, and takes the farthest column first") {
  for_each_setting([]<class T>(T, device place) {
    for (const auto& [m, n] : {std::pair{0, 0},
                               {0, 3},
                               {3, 0},
                               {1, 1},
                               {1, 9},
                               {9, 1},
                               {33, 33},
                               {100, 40},
                               {40, 100}}) {
      INFO(m, " x ", n);
      check_pivoted_qr<T>(test_matrix(kind::random, m, n, facts_of<T>), place);
    }
    for (const kind wanted :
         {kind::ill_conditioned, kind::graded, kind::tiny, kind::huge, kind::rank_deficient}) {
      CAPTURE(wanted);
      check_pivoted_qr<T>(test_matrix(wanted, 70, 70, facts_of<T>), place);
    }
    check_pivoted_qr<T>(exact::Zero(5, 4), place);
    check_pivoted_qr<T>(exact::Ones(5, 4), place);
  });
}

TEST_CASE("pivoted QR shows the rank, and solves with that many columns") {
  for_each_setting([]<class T>(T, device place) {
    for (const auto& [m, n] : {std::pair{100, 40}, {40, 100}}) {
      const matrix<T> A = on_device<T>(test_matrix(kind::rank_deficient, m, n, facts_of<T>), place);
      const perch::pivoted_qr_factorization qr(A);
      CHECK(qr.rank() == 20);
      CHECK(qr.rank(1) == 0);

      const matrix<T> B = sides_for<T>(on_host(A), place);
      const exact x = on_host(matrix<T>(qr.solve(B)));
      CHECK(solution_residual(on_host(A), x, on_host(B), facts_of<T>) < most_residual);
      CHECK((x.col(0).array() != 0.0).count() == 20);
    }
  });
}

TEST_CASE("pivoted QR orders columns of any sizes, and refuses bad input") {
  const device cpu = kernel_devices().front();
  const matrix<double> A =
      on_device<double>(exact{{0x1p-1060, 0, 0, 0}, {0, 0, 0x1p1023, 0}, {0, 0, 0, 4}}, cpu);
  const perch::pivoted_qr_factorization qr(A);
  CHECK(values_of(qr.permutation()) == std::vector<std::uint32_t>{2, 3, 0, 1});
  CHECK(qr.rank() == 1);
  CHECK(qr.rank(0) == 3);
  CHECK(values_of(qr.solve(vector_of<double>({0, 0x1p1023, 8}, cpu))) ==
        std::vector<double>{0, 0, 1, 0});

  const perch::pivoted_qr_factorization nothing(matrix<double>(2, 2, cpu));
  CHECK(nothing.rank() == 0);
  CHECK(values_of(nothing.solve(vector_of<double>({1, 2}, cpu))) == std::vector<double>{0, 0});

  CHECK(throws<perch::error>([&] { return qr.rank(-1); }, {"cutoff"}));
  CHECK(throws<perch::shape_error>([&] { return qr.solve(vector<double>(4, cpu)); }));
  const matrix<double> spoilt = on_device<double>(exact{{1, not_a_number<double>}}, cpu);
  CHECK(throws<perch::numerical_error>([&] { perch::pivoted_qr_factorization{spoilt}; },
                                       {"column 1"}));
}

TEST_CASE("the randomized SVD is exact at a low rank, and nearly the best where values fall") {
  for_each_setting([]<class T>(T, device place) {
    const precision_facts type = facts_of<T>;
    const auto falling = [](double at) { return std::pow(0.5, 60 * at); };
    const exact low =
        with_spectrum(90, 60, type, false, [&](double at) { return at < 0.09 ? falling(at) : 0; });
    const exact full = with_spectrum(90, 60, type, false, falling);
    const auto approximate = [&](const exact& a) {
      const auto [U, values, V] = randomized_svd(on_device<T>(a, place), 6);
      REQUIRE(values.size() == 6);
      CHECK(orthogonality_residual(on_host(U), type) < most_residual);
      CHECK(orthogonality_residual(on_host(V), type) < most_residual);
      return times(times_diagonal(on_host(U), on_host(values)), adjoint_of(on_host(V)));
    };
    CHECK(factorization_residual(low, approximate(low), type) < most_residual);

    // No matrix of rank 6 leaves less than the other values.
    const double least_error = 0x1p-6 * std::sqrt(4.0 / 3);
    CHECK((full - approximate(full)).norm() < 1.001 * least_error);
  });
}

TEST_CASE("the randomized SVD takes sparse matrices and expressions, and refuses bad input") {
  const device cpu = kernel_devices().front();
  const std::vector<std::map<unsigned, double>> rows{{{1, 3}}, {{2, -5}}, {{0, 1}}};
  perch::compressed_matrix<double> sparse(3, 3, cpu);
  perch::copy(rows, sparse);
  matrix<double> A = on_device<double>(exact{{0, 3, 0}, {0, 0, -5}, {1, 0, 0}}, cpu);
  const exact expected{{5}, {3}};
  CHECK(factorization_residual(expected, on_host(randomized_svd(sparse, 2).values),
                               facts_of<double>) < most_residual);
  CHECK(factorization_residual(expected, on_host(randomized_svd(-A, 2).values), facts_of<double>) <
        most_residual);
  CHECK(randomized_svd(A, 0).U.size2() == 0);
  CHECK(throws<perch::shape_error>([&] { return randomized_svd(A, 4); }, {"4 singular values"}));
  A(0, 0) = not_a_number<double>;
  CHECK(throws<perch::numerical_error>([&] { return randomized_svd(A, 2); }));
}

TEST_CASE("nmf finds factors that are not negative, at any scale") {
  const device cpu = kernel_devices().front();
  const exact v = times(random_exact(12, 2, facts_of<double>).cwiseAbs(),
                        random_exact(2, 9, facts_of<double>).cwiseAbs());
  const auto product_at = [&](double scale) {
    matrix<double> W(12, 2, cpu);
    matrix<double> H(2, 9, cpu);
    const perch::nmf_config config(1e-2, 1e-5, 1000, 10);
    nmf(on_device<double>(scale * v, cpu), W, H, config);
    CHECK(config.iters() % 10 == 1);
    CHECK(fetch(W).minCoeff() >= 0);
    CHECK(fetch(H).minCoeff() >= 0);
    return exact(times(on_host(W), on_host(H)) / scale);
  };
  const exact found = product_at(1);
  CHECK((found - v).norm() < 1e-2 * v.norm());
  CHECK(product_at(0x1p900) == found);
  CHECK(product_at(0x1p-900) == found);
}

TEST_CASE("nmf takes Lee and Seung's steps, and changes nothing when it refuses") {
  const device cpu = kernel_devices().front();
  matrix<double> V = on_device<double>(exact{{1, 2}, {3, 6}}, cpu);
  matrix<double> W = on_device<double>(exact{{4}, {4}}, cpu);
  matrix<double> H = on_device<double>(exact{{1, 1}}, cpu);
  perch::nmf_config config;
  config.max_iterations(0);
  nmf(V, W, H, config);
  CHECK(values_of(W) == std::vector<double>{4, 4});

  nmf(V, W, H);
  const exact w = on_host(W);
  const exact h = on_host(H);
  CHECK(factorization_residual(exact{{2}, {6}}, w, facts_of<double>) < most_residual);
  CHECK(factorization_residual(exact{{0.5, 1}}, h, facts_of<double>) < most_residual);

  for (const double bad : {-1.0, not_a_number<double>, double(INFINITY)}) {
    V(0, 1) = bad;
    CHECK(throws<perch::numerical_error>([&] { nmf(V, W, H); }, {"V has"}));
  }
  CHECK(throws<perch::shape_error>([&] { nmf(V, H, W); }, {"nmf"}));
  CHECK((on_host(W) == w && on_host(H) == h));
}

TEST_SUITE_END();
}  // namespace test
