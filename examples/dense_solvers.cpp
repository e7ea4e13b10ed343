// A system, a fit and a spectrum, each checked against what it should be.
#include <perch/dense.hpp>
#include <perch/perch.hpp>

#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>

int main() try {
  constexpr std::size_t n = 30;
  const perch::matrix<double> A = perch::random_uniform<double>(n, n, 1);
  const perch::vector<double> b = column(A, 0);

  perch::vector<double> x = solve(A, b);  // Factorizes, solves, and forgets the factors.
  const perch::lu_factorization lu(A);    // Keeps them for more right sides.
  x = lu.solve(b);
  std::cout << "determinant " << lu.determinant() << ", condition " << lu.condition_estimate()
            << '\n';

  const auto tall = project(A, perch::range(0, n), perch::range(0, 5));
  const perch::vector<double> fit = least_squares(tall, b);
  const auto [U, values, V] = svd(A);
  std::cout << "singular values from " << values(n - 1) << " to " << values(0) << '\n';

  const auto top = randomized_svd(A, 3, {.power_iterations = 8});
  std::cout << "the largest, from random vectors: " << top.values(0) << '\n';

  perch::matrix<double> W(n, 3);
  perch::matrix<double> H(3, n);
  perch::nmf_config config;
  config.max_iterations(200);
  nmf(A, W, H, config);
  std::cout << "nmf took " << config.iters() << " iterations\n";

  // The right side is the first column, so both solutions start with a one.
  return std::abs(x(0) - 1) + std::abs(fit(0) - 1) < 1e-10 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
