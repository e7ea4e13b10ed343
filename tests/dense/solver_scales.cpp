// The solvers on matrices and right sides at either end of their type's range. The elements are
// small whole numbers times a power of two, so they are exact even when they are subnormal.
#include <functional>

#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("solver_scales");

namespace {

using perch::numerical_error;
using perch::detail::real_of;

/// The real and imaginary parts of some elements, in a type with room for every power that is
/// tried.
using parts = std::vector<long double>;

template <class T>
using limits_of = std::numeric_limits<real_of<T>>;

template <class T>
constexpr int least_power = limits_of<T>::min_exponent - limits_of<T>::digits;

template <class T>
parts parts_of(const std::vector<T>& values) {
  parts made;
  for (const T value : values) {
    made.insert(made.end(), {std::real(value), std::imag(value)});
  }
  return made;
}

template <perch::array_operand X>
parts parts_of(const X& x) {
  return parts_of(values_of(x));
}

long double largest_of(const parts& values) {
  long double largest = 0;
  for (const long double value : values) {
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

/// The greatest power of two by which `values` can be multiplied and still be finite.
template <class T>
int greatest_power(const parts& values) {
  return limits_of<T>::max_exponent - 1 - std::ilogb(largest_of(values));
}

/// Powers that take whole numbers to the top of the range, leave them, and take them to the least
/// normal numbers and the least subnormal ones.
template <class T>
std::vector<int> powers_for(const matrix<T>& whole) {
  return {greatest_power<T>(parts_of(whole)), 0, limits_of<T>::min_exponent - 1, least_power<T>};
}

template <class T>
matrix<T> scaled(const matrix<T>& given, int power) {
  std::vector<T> values = values_of(given);
  const auto scale = [&](long double part) {
    return static_cast<real_of<T>>(std::ldexp(part, power));
  };
  for (T& value : values) {
    if constexpr (perch::complex_element<T>) {
      value = {scale(value.real()), scale(value.imag())};
    } else {
      value = scale(value);
    }
  }
  matrix<T> made = given;
  perch::copy(values, made);
  return made;
}

/// Whether `actual` is `unit` times 2^`power`, as nearly as a `T` can be, which may be infinite.
template <class T>
bool is_scaled(const parts& actual, const parts& unit, int power) {
  const long double rounding = most_residual * facts_of<T>.epsilon * largest_of(unit);
  const long double bound = std::ldexp(rounding, power) + std::ldexp(1.0L, least_power<T>);
  return std::ranges::equal(actual, unit, [&](long double got, long double each) {
    const long double wanted = std::ldexp(each, power);
    const auto narrow = static_cast<double>(got);
    return perch::detail::is_finite(narrow)
               ? std::abs(got - wanted) <= bound
               : perch::detail::is_infinite(narrow) && std::signbit(got) == std::signbit(wanted) &&
                     std::abs(wanted) + bound > limits_of<T>::max();
  });
}

template <class T>
exact whole_matrix(Index rows, Index cols) {
  const exact values =
      whole_numbers<std::complex<double>>(static_cast<size_t>(rows), static_cast<size_t>(cols));
  return facts_of<T>.is_complex ? values : exact(values.real());
}

constexpr Index order = 36;  // More than a panel.

/// Hermitian and positive definite.
template <class T>
exact dominant_matrix() {
  const exact lower = whole_matrix<T>(order, order).template triangularView<Eigen::StrictlyLower>();
  return lower + adjoint_of(lower) + 255 * identity(order);
}

/// Elimination doubles its last column at every step.
exact growing_matrix(Index size) {
  exact a = (-exact::Ones(size, size)).triangularView<Eigen::StrictlyLower>();
  a.diagonal().setOnes();
  a.col(size - 1).setOnes();
  return a;
}

template <class T>
using solver = std::function<matrix<T>(const matrix<T>&, const matrix<T>&)>;

/// Scales the matrix and the right sides together and apart.
template <class T>
void check_scales(const char* name, const exact& a, device place, const solver<T>& solve_with) {
  INFO(std::string(name));
  const matrix<T> A = on_device<T>(a, place);
  const matrix<T> B = on_device<T>(whole_matrix<T>(a.rows(), 2), place);
  const parts unit = parts_of(solve_with(A, B));
  const int fits = greatest_power<T>(unit);
  for (const int of_a : powers_for(A)) {
    std::vector<int> powers = powers_for(B);
    powers.push_back(std::clamp(of_a + fits - 1, powers.back(), powers.front()));
    for (const int of_b : powers) {
      INFO("matrix times 2^", of_a, ", right sides times 2^", of_b);
      const auto solved = [&] { return parts_of(solve_with(scaled(A, of_a), scaled(B, of_b))); };
      if (of_b - of_a > fits) {
        CHECK(throws<numerical_error>(solved, {"overflows"}));
      } else {
        CHECK(is_scaled<T>(solved(), unit, of_b - of_a));
      }
    }
  }
}

}  // namespace

TEST_CASE("a solution follows the scales of the matrix and the right sides, or is an error") {
  for_each_setting([]<class T>(T, device place) {
    const exact general = whole_matrix<T>(order, order);
    const exact dominant = dominant_matrix<T>();
    const solver<T> by_lu = [](auto& A, auto& B) { return matrix<T>(solve(A, B)); };
    const solver<T> by_qr = [](auto& A, auto& B) { return matrix<T>(least_squares(A, B)); };
    const solver<T> by_svd = [](auto& A, auto& B) { return matrix<T>(least_squares(A, B, 1e-3)); };
    const solver<T> in_batch = [](auto& A, auto& B) {
      return matrix<T>(batched_solve(A, B, A.size1() / A.size2()));
    };
    check_scales("LU", general, place, by_lu);
    check_scales("LU with growth", growing_matrix(70), place, by_lu);
    check_scales("tall QR", whole_matrix<T>(order + 9, order), place, by_qr);
    check_scales("wide QR", whole_matrix<T>(order, order + 9), place, by_qr);
    check_scales("SVD", whole_matrix<T>(6, 4).replicate(1, 2), place, by_svd);
    check_scales("batch", general.replicate(2, 1), place, in_batch);
    check_scales("batch with growth", growing_matrix(70), place, in_batch);
    check_scales<T>("definite batch", dominant, place,
                    [](auto& A, auto& B) { return matrix<T>(batched_cholesky_solve(A, B, 1)); });
    check_scales<T>("Cholesky", dominant, place, [](auto& A, auto& B) {
      return matrix<T>(perch::cholesky_factorization(A).solve(B));
    });
    check_scales<T>("triangle", general + 7 * identity(order), place, [](auto& A, matrix<T> B) {
      inplace_solve(A, B, perch::upper_tag());
      return B;
    });
  });
}

TEST_CASE("right sides, and the systems of a batch, each have a scale of their own") {
  for_each_setting([]<class T>(T, device place) {
    const matrix<T> A = on_device<T>(exact{{5, 7}, {5, -7}}, place);
    const matrix<T> b = on_device<T>(exact{{7}, {-6}}, place);
    const parts unit = parts_of(solve(A, b));
    const std::vector<int> powers = powers_for(b);

    for (const size_t count : {powers.size(), size_t{1100}}) {
      matrix<T> B(2, count, place);
      for (size_t j = 0; j < powers.size(); ++j) {
        project(B, range(0, 2), range(j, j + 1)) = scaled(b, powers[j]);
      }
      const matrix<T> X = solve(A, B);
      for (size_t j = 0; j < powers.size(); ++j) {
        CHECK(is_scaled<T>(parts_of(column(X, j)), unit, powers[j]));
      }
    }

    matrix<T> stack(2 * powers.size(), 2, place);
    matrix<T> sides(2 * powers.size(), 1, place);
    for (size_t n = 0; n < powers.size(); ++n) {
      project(stack, range(2 * n, 2 * n + 2), range(0, 2)) = scaled(A, powers[n]);
      project(sides, range(2 * n, 2 * n + 2), range(0, 1)) = scaled(b, powers[n]);
    }
    const matrix<T> X = batched_solve(stack, sides, powers.size());
    for (size_t n = 0; n < powers.size(); ++n) {
      CHECK(is_scaled<T>(parts_of(project(X, range(2 * n, 2 * n + 2), range(0, 1))), unit, 0));
    }
  });
}

TEST_CASE("factors, determinants and condition estimates follow the scale of the matrix") {
  for_each_setting([]<class T>(T, device place) {
    const auto check_logarithm = [](auto actual, auto unit, int power) {
      const long double shift = order * power * std::log(2.0L);
      CHECK(is_scaled<T>(parts_of<T>({actual.sign}), parts_of<T>({unit.sign}), 0));
      CHECK(is_scaled<T>({actual.log_abs}, {unit.log_abs + shift}, 0));
    };
    const matrix<T> A = on_device<T>(whole_matrix<T>(order, order), place);
    const perch::lu_factorization unit_lu(A);
    const perch::qr_factorization unit_qr(A);
    for (const int power : powers_for(A)) {
      CAPTURE(power);
      const perch::lu_factorization lu(scaled(A, power));
      CHECK(values_of(lu.permutation()) == values_of(unit_lu.permutation()));
      CHECK(is_scaled<T>(parts_of(lu.L()), parts_of(unit_lu.L()), 0));
      CHECK(is_scaled<T>(parts_of(lu.U()), parts_of(unit_lu.U()), power));
      CHECK(is_scaled<T>({lu.condition_estimate()}, {unit_lu.condition_estimate()}, 0));
      check_logarithm(lu.log_determinant(), unit_lu.log_determinant(), power);

      const perch::qr_factorization qr(scaled(A, power));
      CHECK(is_scaled<T>(parts_of(qr.Q()), parts_of(unit_qr.Q()), 0));
      CHECK(is_scaled<T>(parts_of(qr.R()), parts_of(unit_qr.R()), power));
    }

    const matrix<T> D = on_device<T>(dominant_matrix<T>(), place);
    const perch::cholesky_factorization unit_cholesky(D);
    for (const int power : powers_for(D)) {
      const int half = power / 2;
      CAPTURE(half);
      const perch::cholesky_factorization cholesky(scaled(D, 2 * half));
      CHECK(is_scaled<T>(parts_of(cholesky.L()), parts_of(unit_cholesky.L()), half));
      check_logarithm(cholesky.log_determinant(), unit_cholesky.log_determinant(), 2 * half);
    }

    const matrix<T> small = on_device<T>(exact{{3, 2}, {-2, 3}}, place);
    for (const int power : powers_for(small)) {
      CAPTURE(power);
      for (const int part : {power, power / 2}) {
        CHECK(is_scaled<T>(parts_of<T>({determinant(scaled(small, part))}), {13, 0}, 2 * part));
      }
    }
    const int top = powers_for(small).front();
    CHECK(is_scaled<T>(parts_of(inverse(scaled(small, top))), parts_of(inverse(small)), -top));
  });
}

TEST_CASE("eigenvalues and singular values follow the scale of the matrix, and vectors stay") {
  for_each_setting([]<class T>(T, device place) {
    const matrix<T> A = on_device<T>(whole_matrix<T>(7, 7), place);
    const auto unit_eigen = symmetric_eigen(A);
    const auto unit_svd = svd(A);
    for (const int power : powers_for(A)) {
      CAPTURE(power);
      const auto [values, vectors] = symmetric_eigen(scaled(A, power));
      CHECK(is_scaled<T>(parts_of(values), parts_of(unit_eigen.values), power));
      CHECK(is_scaled<T>(parts_of(vectors), parts_of(unit_eigen.vectors), 0));
      const auto [U, sizes, V] = svd(scaled(A, power));
      CHECK(is_scaled<T>(parts_of(sizes), parts_of(unit_svd.values), power));
      CHECK(is_scaled<T>(parts_of(U), parts_of(unit_svd.U), 0));
      CHECK(is_scaled<T>(parts_of(V), parts_of(unit_svd.V), 0));
    }
  });
}

TEST_CASE("vectors are orthogonal when only a part of the matrix is subnormal") {
  for_each_setting([]<class T>(T, device place) {
    const exact band = exact{{1, 0, 0, 0}, {0, 3, 5, 0}, {0, 5, 7, 2}, {0, 0, 2, 3}};
    matrix<T> A = on_device<T>(band * std::complex(1.0, 2.0), place);
    A = scaled(A, least_power<T> + 1);
    A(0, 0) = 1;
    const auto [U, values, V] = svd(A);
    for (const matrix<T>& Q : {U, V, symmetric_eigen(A).vectors, perch::qr_factorization(A).Q()}) {
      CHECK(orthogonality_residual(on_host(Q), facts_of<T>) < most_residual);
    }
  });
}

TEST_CASE("a singular matrix is refused at every scale") {
  for_each_setting([]<class T>(T, device place) {
    const matrix<T> A = on_device<T>(exact{{2, 4, 3}, {4, -4, 0}, {2, 4, 3}}, place);
    const matrix<T> indefinite = on_device<T>(exact{{1, 2}, {2, 1}}, place);
    for (const int power : powers_for(A)) {
      CAPTURE(power);
      const matrix<T> S = scaled(A, power);
      const matrix<T> I = scaled(indefinite, power);
      const auto refuses = [](auto action) { return throws<numerical_error>(action, {"pivot 2"}); };
      CHECK(refuses([&] { return values_of(solve(S, S)); }));
      CHECK(refuses([&] { return values_of(least_squares(S, S)); }));
      CHECK(refuses([&] { return values_of(batched_solve(S, S, 1)); }));
      CHECK(parts_of<T>({determinant(S)}) == parts{0, 0});
      CHECK(perch::detail::is_infinite(condition_estimate(S)));
      CHECK(perch::detail::is_infinite(log_determinant(S).log_abs));
      CHECK(throws<numerical_error>([&] { perch::cholesky_factorization{I}; },
                                    {"definite", "pivot 1"}));
    }
  });
}

TEST_CASE("lu_factorize and lu_substitute take any scale that leaves room for U") {
  for_each_setting([]<class T>(T, device place) {
    const matrix<T> A = on_device<T>(exact{{2, 1, 1}, {3, 3, 2}, {-3, 3, 1}}, place);
    const matrix<T> b = on_device<T>(exact{{2}, {-3}, {2}}, place);
    const int top = powers_for(A).front();
    for (const int power : {top, least_power<T> + 1}) {
      CAPTURE(power);
      matrix<T> packed = scaled(A, power);
      lu_factorize(packed);
      const exact upper{{2, 1, 1}, {0, 1.5, 0.5}, {0, 0, 1}};
      matrix<T> expected = scaled(on_device<T>(upper, place), power);
      expected += on_device<T>(exact{{0, 0, 0}, {1.5, 0, 0}, {-1.5, 3, 0}}, place);
      CHECK(parts_of(packed) == parts_of(expected));

      matrix<T> x = scaled(b, power);
      lu_substitute(packed, x);
      CHECK(is_scaled<T>(parts_of(x), parts_of(solve(A, b)), 0));
    }

    const matrix<T> growing = scaled(on_device<T>(exact{{3, 3}, {-3, 3}}, place), top);
    matrix<T> unchanged = growing;
    CHECK(throws<numerical_error>([&] { lu_factorize(unchanged); }, {"overflows"}));
    CHECK(parts_of(unchanged) == parts_of(growing));
  });
}

TEST_CASE("elements at both ends of the range in one system keep their digits") {
  const device place = kernel_devices().front();
  const auto real = [&](const exact& values) { return on_device<double>(values, place); };
  using numbers = std::vector<double>;
  const matrix<double> top = real(exact{{0x1p1023, 0}, {0, 0x1p1023}});
  CHECK(values_of(least_squares(top, real(exact{{0x1p1023}, {1}}))) == numbers{1, 0x1p-1023});

  const double estimate = condition_estimate(real(exact{{1e308, 0}, {1e308, 1e308}}));
  CHECK((estimate > 4.0 / 3 && estimate <= 4));
  CHECK(condition_estimate(real(exact{{0x1p1023, 0x1p1023}, {0, 0x1p23}})) > 0x1p1000);
  CHECK(condition_estimate(real(exact{{0x1p1023, 0x1p1023}, {0, 0x1p23}})) <= 0x1p1001);
  CHECK(perch::detail::is_infinite(condition_estimate(real(exact{{0x1p600, 0}, {0, 0x1p-600}}))));

  const matrix<double> apart = real(exact{{0x1p1000, 0x1p1000}, {0, 0x3p-1000}});
  const matrix<double> sides = real(exact{{0x1p1001}, {0x3p-1000}});
  CHECK(values_of(solve(apart, sides)) == numbers{1, 1});
  CHECK(values_of(batched_solve(apart, sides, 1)) == numbers{1, 1});
  CHECK(determinant(apart) == 3);

  const double least = std::numeric_limits<double>::denorm_min();
  const matrix<double> blocks =
      real(exact{{1, 0, 0}, {0, 5 * least, 2 * least}, {0, 2 * least, 3 * least}});
  const matrix<double> b = real(exact{{1}, {least}, {0}});
  for (const parts& x : {parts_of(solve(blocks, b)), parts_of(batched_solve(blocks, b, 1)),
                         parts_of(perch::cholesky_factorization(blocks).solve(b))}) {
    CHECK(is_scaled<double>(x, {1, 0, 3.0L / 11, 0, -2.0L / 11, 0}, 0));
  }
  const matrix<double> faint = real(exact{{1, 0}, {0, 0x1p-1060}});
  CHECK(values_of(least_squares(faint, faint, 0)) == numbers{1, 0, 0, 1});
}

TEST_CASE("a complex pivot may have both parts at the top of the range") {
  for_each_setting([]<class Given>(Given, device place) {
    using T = std::complex<perch::detail::real_of<Given>>;
    const double large = 0.9 * limits_of<T>::max();
    const matrix<T> A = on_device<T>(exact::Constant(1, 1, {large, large}), place);
    const matrix<T> b = on_device<T>(exact::Constant(1, 1, large), place);
    for (const parts& x : {parts_of(solve(A, b)), parts_of(solve(A, b, perch::lower_tag())),
                           parts_of(least_squares(A, b)), parts_of(batched_solve(A, b, 1))}) {
      CHECK(is_scaled<T>(x, {0.5, -0.5}, 0));
    }
  });
}

TEST_SUITE_END();
}  // namespace test
