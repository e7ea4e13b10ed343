#include "general_residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("matrix_exponential");

namespace {

template <class T>
exact exponential_of(const exact& a, device place) {
  return on_host(matrix<T>(expm(on_device<T>(a, place))));
}

exact two_rows(double a, double b, double c, double d) {
  exact made(2, 2);
  made(0, 0) = a;
  made(0, 1) = b;
  made(1, 0) = c;
  made(1, 1) = d;
  return made;
}

}  // namespace

TEST_CASE("the exponential of a normal matrix is accurate at any norm") {
  for_each_setting([]<class T>(T, device place) {
    const precision_facts type = facts_of<T>;
    constexpr Index size = 20;
    const exact q = turned(identity(size).rowwise().reverse(), type);
    for (const double norm : {1e-20, 0.01, 0.2, 1.0, 4.0, 60.0}) {
      CAPTURE(norm);
      const exact values = norm * random_exact(size, 1, type);
      const auto with_values = [&](const exact& each) {
        return times(times_diagonal(q, each), adjoint_of(q));
      };
      CHECK(factorization_residual(with_values(values.array().exp()),
                                   exponential_of<T>(with_values(values), place),
                                   type) < most_residual * std::max(norm, 1.0));
    }
  });
}

TEST_CASE("the exponential of a matrix that is far from normal keeps its digits") {
  for_each_setting([]<class T>(T, device place) {
    const auto error = [&](const exact& a, const exact& expected) {
      return factorization_residual(expected, exponential_of<T>(a, place), facts_of<T>);
    };
    // Halving until the norm is small would round the diagonal away.
    CHECK(error(two_rows(1, 1e6, 0, -1),
                two_rows(std::exp(1), 1e6 * std::sinh(1), 0, std::exp(-1))) < most_residual);
    CHECK(error(two_rows(0, 1e30, 0, 0), two_rows(1, 1e30, 0, 1)) < most_residual);
    CHECK(error(two_rows(-3, 1, 0, -3), std::exp(-3) * two_rows(1, 1, 0, 1)) < most_residual);
    CHECK(error(two_rows(0, 3, -3, 0),
                two_rows(std::cos(3), std::sin(3), -std::sin(3), std::cos(3))) < most_residual);
    // Moler and Van Loan's, on which the series cancels. Its condition number is 440.
    const double slow = std::exp(-1);
    const double fast = std::exp(-17);
    CHECK(error(two_rows(-49, 24, -64, 31),
                slow * two_rows(-2, 1.5, -4, 3) + fast * two_rows(3, -1.5, 4, -2)) < 10 * 440);
    CHECK(exponential_of<T>(exact::Zero(3, 3), place) == identity(3));
    CHECK(exponential_of<T>(-1e30 * identity(3), place) == exact::Zero(3, 3));
    CHECK(exponential_of<T>(exact(0, 0), place).size() == 0);
  });
}

TEST_CASE("expm is lazy, and runs on the device of its left side") {
  const device place = kernel_devices().front();
  matrix<double> A(2, 2, fresh_device());
  const auto lazy = expm(A);
  perch::copy(std::vector<double>{0, 2, 0, 0}, A);
  matrix<double> B(2, 2, place);
  const counter owner(A.device());
  B = lazy;
  CHECK(owner.launches() == 0);
  CHECK(on_host(B) == two_rows(1, 2, 0, 1));
  B = expm(B - perch::identity_matrix<double>(2)) + B;
  CHECK(on_host(B) == two_rows(2, 4, 0, 2));
}

TEST_CASE("expm refuses bad input, and leaves its left side unchanged") {
  for_each_setting([]<class T>(T, device place) {
    CHECK(throws<perch::shape_error>([&] { return expm(matrix<T>(3, 4, place)); },
                                     {"expm", "square"}));
    matrix<T> B = on_device<T>(identity(2), place);
    const auto assign = [&](double corner) {
      B = expm(on_device<T>(two_rows(corner, 1, 1, 0), place));
    };
    CHECK(throws<perch::numerical_error>([&] { assign(not_a_number<double>); }, {"NaN"}));
    CHECK(throws<perch::numerical_error>([&] { assign(1000); }, {"overflows"}));
    CHECK(on_host(B) == identity(2));
  });
}

TEST_SUITE_END();
}  // namespace test
