#include <perch/eigensolvers.hpp>
#include <perch/multi_device.hpp>

#include <Eigen/Eigenvalues>

#include <numbers>

#include "problems.hpp"

namespace test {
TEST_SUITE_BEGIN("eigenpairs");

namespace {

using perch::spectrum_end;

/// Those of `stencil(sides, drift)`, in no order.
std::vector<complex> stencil_spectrum(const std::vector<size_t>& sides, complex drift = 0) {
  std::vector<complex> values{0};
  for (const size_t side : sides) {
    for (const complex earlier : std::exchange(values, {})) {
      for (size_t k = 1; k <= side; ++k) {
        const double angle =
            std::numbers::pi * static_cast<double>(k) / static_cast<double>(side + 1);
        values.push_back(earlier + 2.0 + 2.0 * std::sqrt(1.0 - drift * drift) * std::cos(angle));
      }
    }
  }
  return values;
}

/// Checks that the pairs are true ones, and that they come in the order of a distance.
template <class Value, class T, class Distance>
void check_pairs(const perch::eigenpairs<Value, T>& found, const host<T>& k, const host<T>& m,
                 std::vector<complex> spectrum, const Distance& distance, double tolerance = 1e-7) {
  INFO(std::string(to_string(found.report.status)), " after ", found.report.iterations, " at ",
       found.report.residual);
  CHECK(found.report.converged());
  std::ranges::sort(spectrum, {}, distance);
  const host<T> vectors = fetch(found.vectors);
  REQUIRE(std::cmp_equal(vectors.cols(), found.values.size()));
  for (Eigen::Index n = 0; const Value value : found.values) {
    CHECK(std::abs(distance(value) - distance(spectrum[static_cast<size_t>(n)])) <
          tolerance * k.norm());
    CHECK((k * vectors.col(n) - value * m * vectors.col(n)).norm() <
          tolerance * k.norm() * vectors.col(n).norm());
    ++n;
  }
  const host<T> gram = vectors.adjoint() * m * vectors;
  CHECK(gram.diagonal().isOnes(tolerance));
  CHECK((perch::complex_element<Value> || gram.isIdentity(tolerance)));
}

template <class Value, class T, class Entry, class Distance>
void check_pairs(const perch::eigenpairs<Value, T>& found, const csr_arrays<Entry>& k,
                 const std::vector<complex>& spectrum, const Distance& distance,
                 double tolerance = 1e-7) {
  const host<T> dense = dense_of(k).template cast<T>();
  check_pairs<Value, T>(found, dense, host<T>::Identity(dense.rows(), dense.rows()), spectrum,
                        distance, tolerance);
}

constexpr auto lowest = [](complex value) { return value.real(); };
constexpr auto highest = [](complex value) { return -value.real(); };
constexpr auto outermost = [](complex value) { return -std::abs(value); };

/// An operator of the user's own.
struct hidden_matrix {
  using value_type = double;

  const compressed_matrix<double>& a;

  [[nodiscard]] size_t size1() const { return a.size1(); }
  void apply(const vector<double>& x, vector<double>& y) const { y = prod(a, x); }
};

}  // namespace

TEST_CASE("LOBPCG finds either end, with each eigenvalue as often as it is repeated") {
  const auto rows = stencil<double>({14, 14});
  const compressed_matrix<double> a(rows);
  const auto plain = lobpcg(a, {.count = 8});
  check_pairs(plain, rows, stencil_spectrum({14, 14}), lowest);
  const auto helped = lobpcg(a, {.count = 8}, perch::amg_precond(a));
  check_pairs(helped, rows, stencil_spectrum({14, 14}), lowest);
  CHECK(2 * helped.report.iterations < plain.report.iterations);
  check_pairs(perch::lobpcg(hidden_matrix{a}, {.count = 3, .end = spectrum_end::highest}), rows,
              stencil_spectrum({14, 14}), highest);
}

TEST_CASE("LOBPCG finds the modes of a body, held or free, and those near a shift") {
  for (const element_grid& body : {element_grid{{9, 3, 3}, 1}, {{9, 3, 3}, 0}, {{21, 2, 2}, 0}}) {
    const auto stiffness = changed(bench::stiffness_matrix(body),
                                   [](size_t, size_t, double value) { return 2e11 * value; });
    const auto mass = changed(bench::mass_matrix(body),
                              [](size_t, size_t, double value) { return 1e-3 * value; });
    const host<double> k = dense_of(stiffness);
    const host<double> m = dense_of(mass);
    const Eigen::VectorXd values =
        Eigen::GeneralizedSelfAdjointEigenSolver<host<double>>(k, m).eigenvalues();
    const std::vector<complex> spectrum(values.begin(), values.end());
    const compressed_matrix<double> K(stiffness);
    const compressed_matrix<double> M(mass);
    const auto modes = lobpcg(K, M, {.count = 8}, perch::amg_precond(K, with_rigid_motions(body)));
    check_pairs(modes, k, m, spectrum, lowest);
    CHECK(modes.report.iterations < 40);

    const double shift = 0.3 * values(20) + 0.7 * values(23) + 1e9;
    const perch::lu_factorization lu(to_matrix(host<double>(k - shift * m)));
    check_pairs(lobpcg(K, M, {.count = 4}, perch::shift_invert{shift, lu}), k, m, spectrum,
                [&](complex value) { return std::abs(value - shift); });
  }
}

TEST_CASE("the searches take a matrix that is hardly larger than the count") {
  for (const size_t size : {1, 3, 7, 11}) {
    const auto rows = stencil<double>({size});
    const compressed_matrix<double> a(rows);
    const size_t count = std::min<size_t>(size, 3);
    check_pairs(lobpcg(a, {.count = count}), rows, stencil_spectrum({size}), lowest);
    check_pairs(arnoldi(a, {.count = count}), rows, stencil_spectrum({size}), outermost);
    CHECK(lobpcg(a, {.count = 0}).values.empty());
    CHECK(arnoldi(a, {.count = 0}).values.empty());
    CHECK(throws<perch::shape_error>([&] { return lobpcg(a, {.count = 12}); }, {"12 eigenvalues"}));
    CHECK(
        throws<perch::shape_error>([&] { return arnoldi(a, {.count = 12}); }, {"12 eigenvalues"}));
  }
  for (const double value : {0.0, 3.0}) {
    const compressed_matrix<double> multiple(diagonal_rows(std::vector(50, value)));
    CHECK(std::abs(lobpcg(multiple).values.back() - value) < 1e-14);
    CHECK(std::abs(arnoldi(multiple).values.back() - value) < 1e-14);
  }
}

TEST_CASE("Arnoldi restarts until it has real eigenvalues or conjugate pairs") {
  for (const double drift : {0.05, 9.0}) {
    const auto rows = stencil<double>({17, 12}, drift);
    const compressed_matrix<double> a(rows);
    const auto found = arnoldi(a, {.count = 5, .krylov_size = 16});
    check_pairs(found, rows, stencil_spectrum({17, 12}, drift), outermost);
    CHECK(found.report.iterations > 16);
  }
  const auto rows = stencil<double>({17, 12}, 0.05);
  const compressed_matrix<double> a(rows);
  const auto spectrum = stencil_spectrum({17, 12}, 0.05);
  check_pairs(perch::arnoldi(hidden_matrix{a}, {.count = 3, .end = spectrum_end::lowest}), rows,
              spectrum, lowest);
  const perch::lu_factorization lu(to_matrix(dense_of(shifted(rows, -3.1))));
  const auto solver = [&](const vector<double>& b) { return lu.solve(b); };
  check_pairs(arnoldi(a, {.count = 4}, perch::shift_invert{3.1, solver}), rows, spectrum,
              [](complex value) { return std::abs(value - 3.1); });
}

TEST_CASE("the searches tell of failure") {
  const compressed_matrix<double> a(stencil<double>({14, 13}));
  using enum perch::solve_status;
  const auto cut_short = lobpcg(a, {.max_iterations = 2});
  CHECK((cut_short.report.status == out_of_iterations && cut_short.report.residual > 1e-3));
  CHECK(arnoldi(a, {.max_iterations = 2}).report.status == out_of_iterations);
  CHECK(lobpcg(a, {.count = 2, .tolerance = 0}, perch::amg_precond(a)).report.status == stagnated);
  CHECK(arnoldi(a, {.count = 2, .tolerance = 0}).report.status == stagnated);
  CHECK(!lobpcg(compressed_matrix<double>(stencil<double>({30}, 0.5)),
                {.count = 2, .max_iterations = 30})
             .report.converged());

  const compressed_matrix<double> negative(-a);
  const compressed_matrix<double> spoilt(NAN * a);
  CHECK(throws<perch::numerical_error>([&] { return lobpcg(a, negative, {}); },
                                       {"positive definite"}));
  CHECK(throws<perch::numerical_error>([&] { return lobpcg(spoilt); }, {"finite"}));
  CHECK(throws<perch::numerical_error>([&] { return arnoldi(spoilt); }, {"finite"}));
  CHECK(throws<perch::shape_error>([&] { return lobpcg(a, compressed_matrix<double>(3, 3), {}); }));
}

TEST_CASE("the searches take a partitioned matrix") {
  const auto rows = stencil<double>({9, 8});
  const perch::partitioned_compressed_matrix<double> a(
      rows, {perch::default_device(), perch::default_device()});
  check_pairs(lobpcg(a, {.count = 2}, perch::amg_precond(a)), rows, stencil_spectrum({9, 8}),
              lowest);
  check_pairs(arnoldi(a, {.count = 2}), rows, stencil_spectrum({9, 8}), outermost);
}

TEST_CASE("the searches take complex numbers in single precision" * needs_thorough()) {
  using single = std::complex<float>;
  const auto narrow = [](size_t, size_t, complex value) { return single(value); };
  const auto hermitian = changed(with_phases(stencil<double>({9, 8})), narrow);
  check_pairs(lobpcg(compressed_matrix<single>(hermitian), {.count = 3}), hermitian,
              stencil_spectrum({9, 8}), lowest, 1e-4);
  const auto rows = changed(stencil<complex>({9, 8}, {0.1, 0.2}), narrow);
  check_pairs(
      arnoldi(compressed_matrix<single>(rows), {.count = 3, .tolerance = 1e-5, .krylov_size = 12}),
      rows, stencil_spectrum({9, 8}, {0.1, 0.2}), outermost, 1e-4);
}

TEST_SUITE_END();
}  // namespace test
