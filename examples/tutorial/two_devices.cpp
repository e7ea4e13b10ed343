// Step 3 of docs/tutorial.md: a statement runs on the device of its left side.
#include <perch/perch.hpp>

#include <iostream>

int main() {
  const perch::device gpu = perch::devices().front();
  const perch::device cpu = perch::devices().back();
  const perch::matrix<float> A({{1, 2}, {3, 4}}, gpu);
  perch::vector<float> x({1, 1}, cpu);
  perch::vector<float> y(2, gpu);

  y = prod(A, x);
  y += prod(A, x);
  x *= 10;
  y += prod(A, x);

  const auto migrations = gpu.stats().migrations;
  std::cout << y << " after " << migrations << " migrations\n";
  const bool is_right = y(0) == 36 && y(1) == 84 && x.device() == cpu;
  return is_right && migrations == (gpu == cpu ? 0 : 2) ? 0 : 1;
}
