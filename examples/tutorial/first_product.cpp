// Step 1 of docs/tutorial.md: numbers go to a device, are multiplied there, and come back.
#include <perch/perch.hpp>

#include <iostream>
#include <vector>

int main() {
  const perch::matrix<float> A{{1, 2}, {3, 4}};
  perch::matrix<float> B(2, 2);
  perch::copy(std::vector<float>{0, 1, 1, 0}, B);

  const perch::matrix<float> C = prod(A, B);
  std::cout << C << " on " << C.device().name() << '\n';

  std::vector<float> result(4);
  perch::copy(C, result);
  return result == std::vector<float>{2, 1, 4, 3} ? 0 : 1;
}
