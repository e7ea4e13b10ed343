// A product whose operands live on two devices. It runs on the device that owns its left side.
#include <perch/perch.hpp>

#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>
#include <numbers>
#include <vector>

namespace {

/// The matrix of the discrete sine transform, whose columns are orthonormal.
std::vector<float> sine_transform(std::size_t n) {
  const auto period = static_cast<double>(n + 1);
  std::vector<float> elements;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t j = 1; j <= n; ++j) {
      const double angle = std::numbers::pi * static_cast<double>(i * j) / period;
      elements.push_back(static_cast<float>(std::sqrt(2 / period) * std::sin(angle)));
    }
  }
  return elements;
}

}  // namespace

int main() try {
  constexpr std::size_t n = 1000;
  const perch::device first = perch::devices().front();
  const perch::device last = perch::devices().back();
  perch::matrix<float> A(n, n, first);
  perch::matrix<float> B(n, n, first);
  perch::matrix<float> C(n, n, last);
  const std::vector<float> sines = sine_transform(n);
  perch::copy(sines, B);
  perch::copy(sines, C);

  std::cout << "A = prod(trans(B), C) runs " << explain(A, prod(trans(B), C));
  A = prod(trans(B), C);

  const float error = norm_inf(A - perch::identity_matrix<float>(n));
  std::cout << "A should be the identity, and differs from it by " << error << '\n';
  return error < 1e-3F ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
