// Step 4 of docs/tutorial.md: a thread for each device, and one matrix that all of them read.
#include <perch/perch.hpp>

#include <cmath>
#include <future>
#include <iostream>
#include <vector>

int main() {
  const perch::matrix<float> A{{2, 1}, {1, 2}};

  const auto greatest_eigenvalue = [&](perch::device device) -> float {
    perch::vector<float> x({1, 0}, device);
    for (int step = 0; step < 20; ++step) {
      x = prod(A, x) / norm_2(x);
    }
    return norm_2(x);
  };

  std::vector<std::future<float>> answers;
  for (const perch::device device : perch::devices()) {
    answers.push_back(std::async(std::launch::async, greatest_eigenvalue, device));
  }

  bool is_right = true;
  for (std::future<float>& answer : answers) {
    const float value = answer.get();
    std::cout << value << '\n';
    is_right = is_right && std::abs(value - 3) < 1e-5F;
  }
  return is_right ? 0 : 1;
}
