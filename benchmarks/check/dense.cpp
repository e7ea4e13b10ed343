// Cases for the dense solvers. A decomposition is multiplied by a random vector, which costs the
// host only as much as reading it.
#include <perch/dense.hpp>
#include <perch/porting.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "cases.hpp"

namespace checks {
namespace {

/// A random symmetric matrix, with a diagonal that puts its condition number near 2.
table definite(size_t n, unsigned seed = 1) {
  const table a = fractions(n, n, seed);
  const double diagonal = std::ceil(4 * std::sqrt(static_cast<double>(n)));
  return tabulate(n, n, [&](size_t i, size_t j) {
    return i == j ? diagonal : a(std::max(i, j), std::min(i, j));
  });
}

/// The same with its rows in the opposite order, so that elimination must exchange them.
table upside_down(size_t n) {
  const table a = definite(n);
  return tabulate(n, n, [&](size_t i, size_t j) { return a(n - 1 - i, j); });
}

template <class T, class Solver>
void expect_solution(device place, const table& a, Solver solver) {
  const table x = fractions(a.cols, 1, 2);
  expect("the solution",
         computed(place, solver(matrix_on<T>(place, a), vector_on<T>(place, times(a, x)))), x,
         roundings<T>(2 * std::min(a.rows, 2 * a.cols + 40)));
}

template <class T>
void by_lu(device place, size_t n) {
  expect_solution<T>(place, upside_down(n),
                     [](const auto& A, const auto& b) { return solve(A, b); });
}

void by_kept_lu(device place, size_t n) {
  expect_solution<float>(place, upside_down(n), [](const auto& A, const auto& b) {
    return perch::lu_factorization(A).solve(b);
  });
}

void by_cholesky(device place, size_t n) {
  expect_solution<float>(place, definite(n), [](const auto& A, const auto& b) {
    return perch::cholesky_factorization(A).solve(b);
  });
}

/// A CPU factorizes complex matrices by panels, which few real ones are large enough to need.
void by_complex_factors(device place, size_t n) {
  using number = std::complex<float>;
  const table real = definite(n);
  const table skew = fractions(n, n, 3);
  const table x = fractions(n, 2, 2);
  std::vector<number> elements;
  std::vector<number> sides;
  for (size_t i = 0; i < n; ++i) {
    std::complex<double> side = 0;
    for (size_t j = 0; j < n; ++j) {
      const std::complex<double> element(real(i, j), (skew(i, j) - skew(j, i)) / 2);
      elements.emplace_back(element);
      side += element * std::complex<double>(x(j, 0), x(j, 1));
    }
    sides.emplace_back(side);
  }
  matrix<number> A(n, n, place);
  vector<number> b(n, place);
  perch::copy(elements, A);
  perch::copy(sides, b);
  expect("the solution by LU", computed(place, solve(A, b)), x, roundings(2 * n));
  expect("the solution by Cholesky", computed(place, perch::cholesky_factorization(A).solve(b)), x,
         roundings(2 * n));
}

void by_qr(device place, size_t n) {
  expect_solution<float>(place, fractions(2 * n, n, 3),
                         [](const auto& A, const auto& b) { return least_squares(A, b); });
}

void tall_fit(device place, size_t rows) {
  expect_solution<float>(place, fractions(rows, 9, 3),
                         [](const auto& A, const auto& b) { return least_squares(A, b); });
}

/// A GPU has the rows of a system of up to 64 in registers.
template <size_t Side>
void batch_of_systems(device place, size_t count) {
  constexpr size_t side = Side;
  const table one = upside_down(side);
  const table noise = fractions(count * side, side, 4);
  const table x = fractions(count * side, 1, 5);
  table a(count * side, side);
  table b(count * side);
  for (size_t i = 0; i < a.rows; ++i) {
    for (size_t j = 0; j < side; ++j) {
      a(i, j) = one(i % side, j) + noise(i, j) / 2;
      b(i) += a(i, j) * x(i / side * side + j);
    }
  }
  expect("the solutions",
         computed(place, batched_solve(matrix_on(place, a), vector_on(place, b), count)), x,
         roundings(4 * side));
}

/// The columns differ so much in length that this alone decides their order.
void pivoted_columns(device place, size_t n) {
  const table a = definite(n);
  const auto rank_of = [&](size_t j) { return j * 7 % n; };
  const table scaled = tabulate(
      n, n, [&](size_t i, size_t j) { return std::ldexp(a(i, j), -static_cast<int>(rank_of(j))); });
  const table order =
      fetched(perch::pivoted_qr_factorization(matrix_on(place, scaled)).permutation());
  table expected(n);
  for (size_t j = 0; j < n; ++j) {
    expected(rank_of(j)) = static_cast<double>(j);
  }
  expect("the order of the columns", order, expected);
}

/// That `u` and `v` are orthogonal, and `a` is `u diag(values) trans(v)`.
void expect_decomposition(const table& a, const table& u, const table& values, const table& v) {
  const table probe = fractions(a.cols, 1, 6);
  const table product = times(a, probe);
  const double tolerance = roundings(8 * a.rows);
  table turned = times(transposed(v), probe);
  expect("V trans(V) x", times(v, turned), probe, tolerance);
  expect("trans(U) U x", times(transposed(u), times(u, probe)), probe, tolerance);
  for (size_t i = 0; i < turned.rows; ++i) {
    turned(i) *= values(i);
  }
  expect("U diag(values) trans(V) x", times(u, turned), product, tolerance * largest_in(product));
}

void symmetric_eigenpairs(device place, size_t n) {
  const table a = definite(n);
  const auto found = symmetric_eigen(matrix_on(place, a));
  const table vectors = fetched(found.vectors);
  expect_decomposition(a, vectors, fetched(found.values), vectors);
}

void singular_triples(device place, size_t n) {
  const table a = fractions(n, n, 7);
  const auto found = svd(matrix_on(place, a));
  expect_decomposition(a, fetched(found.U), fetched(found.values), fetched(found.V));
}

void bisection(device place, size_t n) {
  const auto constant = [&](double value) {
    return vector_on(place, tabulate(n, 1, [&](size_t, size_t) { return value; }));
  };
  const std::vector<float> found = perch::bisect(constant(2), constant(-1));
  expect("the eigenvalues", tabulate(found.size(), 1, [&](size_t i, size_t) { return found[i]; }),
         tabulate(n, 1,
                  [&](size_t i, size_t) {
                    return 2 - 2 * std::cos(std::numbers::pi * static_cast<double>(i + 1) /
                                            static_cast<double>(n + 1));
                  }),
         roundings(32));
}

void general_eigenpairs(device place, size_t n) {
  const table a = fractions(n, n, 8);
  const auto found = general_eigen(matrix_on(place, a));
  const table values = fetched(found.values);
  const table vectors = fetched(found.vectors);
  const table probe = fractions(n, 1, 9);
  table mixed(n, 2);
  table stretched(n, 2);
  table lengths(n);
  std::complex<double> trace = 0;
  for (size_t j = 0; j < n; ++j) {
    const std::complex<double> value(values(j, 0), values(j, 1));
    trace += value - a(j, j);
    for (size_t i = 0; i < n; ++i) {
      const std::complex<double> element(vectors(i, 2 * j), vectors(i, 2 * j + 1));
      lengths(j) += std::norm(element);
      mixed(i, 0) += probe(j) * element.real();
      mixed(i, 1) += probe(j) * element.imag();
      stretched(i, 0) += probe(j) * (element * value).real();
      stretched(i, 1) += probe(j) * (element * value).imag();
    }
  }
  const double tolerance = roundings(8 * n);
  expect("the vectors' squared lengths", lengths, tabulate(n, 1, [](size_t, size_t) { return 1; }),
         tolerance);
  const table product = times(a, mixed);
  expect("V diag(values) x", stretched, product, tolerance * largest_in(product));
  expect("the eigenvalues' sum less the trace", std::abs(trace), 0, tolerance * largest_in(values));
}

}  // namespace

std::vector<check_case> dense_cases() {
  return {{"dense", "LU of float", by_kept_lu, 40, 1100},
          {"dense", "LU of double", by_lu<double>, 0, 600, true},
          {"dense", "LU in one launch", by_lu<float>, 7, 0},
          {"dense", "Cholesky", by_cholesky, 40, 1100},
          {"dense", "complex LU and Cholesky", by_complex_factors, 0, 300},
          {"dense", "QR", by_qr, 20, 500},
          {"dense", "QR with pivoting", pivoted_columns, 20, 0},
          {"dense", "tall least squares", tall_fit, 0, 40'001},
          {"dense", "batch", batch_of_systems<7>, 11, 5001},
          {"dense", "batch of larger systems", batch_of_systems<67>, 0, 21},
          {"dense", "symmetric eigenvalues", symmetric_eigenpairs, 20, 400},
          {"dense", "SVD", singular_triples, 0, 200},
          {"dense", "bisection", bisection, 40, 2001},
          {"schur", "general eigenvalues", general_eigenpairs, 80, 300}};
}

}  // namespace checks
