#include <numbers>

#include "general_residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("general_eigen");

namespace {

exact jordan_block(Index size, double value) {
  exact a = value * identity(size);
  a.diagonal(1).setConstant(1);
  return a;
}

/// Its characteristic polynomial is `x^n` less those with the given coefficients, from `x^(n-1)`
/// on.
exact companion_of(const exact& coefficients) {
  exact a = adjoint_of(jordan_block(coefficients.size(), 0));
  for (Index j = 0; j < a.cols(); ++j) {
    a(0, j) = coefficients(j);
  }
  return a;
}

/// The usual shifts make no progress on it at all.
exact cyclic_shift(Index size) { return companion_of(identity(size).rightCols(1)); }

exact roots_of_unity(Index count) {
  exact roots(count, 1);
  for (Index k = 0; k < count; ++k) {
    roots(k) =
        std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(count));
  }
  return roots;
}

/// `inverse(D) a D`, where D has powers of two from one up to that with the exponent `spread`.
exact unbalanced(exact a, Index spread) {
  const auto exponent = [&](Index line) { return static_cast<int>(line * 7 % 11 * spread / 10); };
  for (Index n = 0; n < a.size(); ++n) {
    a(n) *= std::ldexp(1.0, exponent(n / a.rows()) - exponent(n % a.rows()));
  }
  return a;
}

/// A defective matrix that has the eigenvalues `i` and `-i` alone, in the real Schur form.
exact repeated_rotations(Index size) {
  exact a = exact::Zero(size, size);
  a.diagonal(2).setConstant(1);
  for (Index i = 0; i + 1 < size; i += 2) {
    a(i, i + 1) = 1;
    a(i + 1, i) = -1;
  }
  return a;
}

std::vector<std::pair<std::string, exact>> hard_general_matrices(Index size,
                                                                 const precision_facts& type) {
  exact grcar = identity(size);
  grcar.diagonal(-1).setConstant(-1);
  for (Index above = 1; above <= 3; ++above) {
    grcar.diagonal(above).setConstant(1);
  }
  exact reducible = random_exact(size, size, type);
  reducible.bottomLeftCorner(size - 3, 3).setZero();
  reducible.row(size / 2).setZero();
  return {{"zero", exact::Zero(size, size)},
          {"ones", exact::Ones(size, size)},
          {"Jordan block", adjoint_of(jordan_block(size, 0))},
          {"turned Jordan block", turned(jordan_block(size, 1), type)},
          {"repeated rotations", repeated_rotations(size)},
          {"companion", companion_of(random_exact(size, 1, type))},
          {"Grcar", grcar},
          {"reducible", reducible},
          {"graded", test_matrix(kind::graded, size, size, type)},
          {"badly scaled", unbalanced(random_exact(size, size, type), 40)},
          {"rank-deficient", test_matrix(kind::rank_deficient, size, size, type)}};
}

}  // namespace

TEST_CASE("the manual's example finds the spectrum of a rotation") {
  const device place = kernel_devices().front();
  perch::matrix<double> A(2, 2, place);
  perch::copy(std::vector<double>{0, -1, 1, 0}, A);

  const perch::vector<std::complex<double>> spectrum = eigenvalues(A);
  const auto [values, vectors] = general_eigen(A);
  const perch::matrix<double> half_turn = expm(std::numbers::pi * A);
  CHECK(values_of(spectrum) == std::vector<std::complex<double>>{{0, 1}, {0, -1}});
  CHECK(values_of(values) == values_of(spectrum));
  CHECK(are_normalized(on_host(vectors), facts_of<double>));
  CHECK(factorization_residual(-identity(2), on_host(half_turn), facts_of<double>) < most_residual);
}

TEST_CASE("Hessenberg and Schur forms and eigenvectors have small residuals at any size") {
  for_each_setting([]<class T>(T, device place) {
    std::vector<Index> sizes{0, 1, 2, 3, 4, 34, 35, swept_size(facts_of<T>) + 45};
    if (is_wide_sweep()) {
      sizes.insert(sizes.end(), {48, 49, 65, 66, 75, 76, 128, 129, 256, 515});
    }
    for (const Index size : sizes) {
      CAPTURE(size);
      const exact a = random_exact(size, size, facts_of<T>);
      check_hessenberg<T>(a, place);
      check_schur<T>(a, place);
      check_general_eigen<T>(a, place);
    }
  });
}

TEST_CASE("defective, companion and badly scaled matrices have small residuals") {
  for_each_setting([]<class T>(T, device place) {
    for (const Index size : {Index{6}, is_wide_sweep() ? 200 : swept_size(facts_of<T>)}) {
      for (const auto& each : hard_general_matrices(size, facts_of<T>)) {
        INFO(each.first, " of ", size, " rows");
        check_general_eigen<T>(each.second, place);
        if (size == 6 || is_wide_sweep()) {
          check_schur<T>(each.second, place);
        }
      }
    }
  });
}

TEST_CASE("a cyclic shift has the roots of unity as its eigenvalues") {
  for_each_setting([]<class T>(T, device place) {
    for (const Index size : {Index{2}, Index{3}, Index{4}, swept_size(facts_of<T>) + 30}) {
      CAPTURE(size);
      const exact values = on_host(eigenvalues(on_device<T>(cyclic_shift(size), place)));
      CHECK(spectral_distance(values, roots_of_unity(size)) <
            most_residual * static_cast<double>(size) * facts_of<T>.epsilon);
    }
  });
}

TEST_CASE("balancing recovers the eigenvalues of a badly scaled matrix") {
  for_each_setting([]<class T>(T, device place) {
    constexpr Index size = 22;
    const matrix<T> A =
        on_device<T>(unbalanced(turned(cyclic_shift(size), facts_of<T>), 60), place);
    const double bound = most_residual * size * facts_of<T>.epsilon;
    CHECK(spectral_distance(on_host(eigenvalues(A)), roots_of_unity(size)) < bound);
    CHECK(spectral_distance(check_general_eigen<T>(on_host(A), place), roots_of_unity(size)) <
          bound);
    const exact plain = check_general_eigen<T>(on_host(A), place, {.balance = false});
    CHECK(spectral_distance(plain, roots_of_unity(size)) > bound);
  });
}

TEST_CASE("the eigenvalues of a permuted triangle are exact") {
  for_each_setting([]<class T>(T, device place) {
    const Index size = swept_size(facts_of<T>);
    const exact values = on_host(on_device<T>(random_exact(size, size, facts_of<T>), place));
    exact a = exact::Zero(size, size);
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i <= j; ++i) {
        a(i * 5 % size, j * 5 % size) = values(i, j);
      }
    }
    CHECK(spectral_distance(check_general_eigen<T>(a, place), values.diagonal()) == 0);
  });
}

TEST_CASE("a power of two scales the eigenvalues and nothing else") {
  for_each_setting([]<class T>(T, device place) {
    using limits = std::numeric_limits<perch::detail::real_of<T>>;
    const exact a = (8 * random_exact(9, 9, facts_of<T>)).array().unaryExpr([](auto each) {
      return std::complex(std::round(each.real()), std::round(each.imag()));
    });
    const auto plain = general_eigen(on_device<T>(a, place));
    for (const int power : {limits::max_exponent - 8, limits::min_exponent - 12}) {
      CAPTURE(power);
      const double factor = std::ldexp(1.0, power);
      const auto scaled = general_eigen(on_device<T>(a * factor, place));
      CHECK(on_host(scaled.vectors) == on_host(plain.vectors));
      CHECK(spectral_distance(on_host(scaled.values), on_host(plain.values) * factor) <=
            limits::denorm_min());
    }
    const exact huge =
        on_host(eigenvalues(on_device<T>(exact::Constant(3, 3, limits::max()), place)));
    CHECK(std::count_if(huge.data(), huge.data() + 3,
                        [](auto each) { return std::isinf(each.real()); }) == 1);
  });
}

TEST_CASE("eigenvalues takes views and expressions, and stays on their device") {
  const device place = kernel_devices().front();
  const matrix<double> A = on_device<double>(random_exact(12, 12, facts_of<double>), place);
  const auto part = project(A, slice(1, 2, 5), range(3, 8));
  const exact expected = on_host(eigenvalues(matrix<double>(part)));
  CHECK(eigenvalues(part).device() == place);
  CHECK(on_host(eigenvalues(part)) == expected);
  CHECK(on_host(eigenvalues(matrix<double, column_major>(part))) == expected);
  CHECK(on_host(eigenvalues(part + part)) == 2 * expected);
}

TEST_CASE("qr_method_nsm leaves real vectors, and real blocks on the diagonal") {
  constexpr size_t size = 7;
  matrix<double> A = on_device<double>(cyclic_shift(size), kernel_devices().front());
  matrix<double> Q(size, size, A.device());
  std::vector<double> d;
  std::vector<double> e;
  matrix<double> too_small(2, 2, A.device());
  CHECK(throws<perch::shape_error>([&] { qr_method_nsm(A, too_small, d, e); }));
  CHECK(on_host(A) == cyclic_shift(size));

  perch::linalg::qr_method_nsm(A, Q, d, e);
  REQUIRE((d.size() == size && e.size() == size));
  exact values(size, 1);
  exact blocks = exact::Zero(size, size);
  for (Index i = 0; i < values.size(); ++i) {
    values(i) = {d[static_cast<size_t>(i)], e[static_cast<size_t>(i)]};
    blocks(i, i) = values(i).real();
    if (const double imaginary = values(i).imag(); imaginary != 0) {
      blocks(i, imaginary > 0 ? i + 1 : i - 1) = imaginary;
    }
  }
  const exact q = on_host(Q);
  CHECK(spectral_distance(values, roots_of_unity(size)) < most_residual * facts_of<double>.epsilon);
  CHECK(on_host(A) == blocks);
  CHECK(factorization_residual(times(cyclic_shift(size), q), times(q, blocks), facts_of<double>) <
        most_residual);
  CHECK(q.colwise().norm().minCoeff() > 0.7);
}

TEST_CASE("an iteration that does not converge is a numerical_error") {
  for_each_setting([]<class T>(T, device place) {
    for (const Index size : {Index{5}, swept_size(facts_of<T>)}) {
      const matrix<T> A = on_device<T>(cyclic_shift(size), place);
      CHECK(throws<perch::numerical_error>([&] { return eigenvalues(A, {.max_iterations = 2}); },
                                           {"did not converge", std::to_string(size)}));
    }
  });
}

TEST_CASE("general eigenproblems refuse bad input") {
  for_each_setting([]<class T>(T, device place) {
    const matrix<T> wide(3, 4, place);
    CHECK(throws<perch::shape_error>([&] { return eigenvalues(wide); }, {"square"}));
    CHECK(throws<perch::shape_error>([&] { return schur(wide); }, {"Schur"}));
    CHECK(throws<perch::shape_error>([&] { return hessenberg(wide); }, {"Hessenberg"}));
    exact a = identity(3);
    CHECK(throws<perch::error>(
        [&] { return schur(on_device<T>(a, place), {.max_iterations = -1}); }, {"max_iterations"}));
    for (const double bad : {not_a_number<double>, -std::numeric_limits<double>::infinity()}) {
      a(0, 2) = bad;
      const matrix<T> A = on_device<T>(a, place);
      CHECK(throws<perch::numerical_error>([&] { return general_eigen(A); }, {"not finite"}));
      CHECK(throws<perch::numerical_error>([&] { return hessenberg(A); }, {"not finite"}));
    }
  });
}

TEST_SUITE_END();
}  // namespace test
