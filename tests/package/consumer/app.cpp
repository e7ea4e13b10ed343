#include <perch/perch.hpp>

#include <iostream>
#include <vector>

int main() {
  perch::matrix<float> A(2, 2);
  perch::copy(std::vector<float>{1, 2, 3, 4}, A);
  std::cout << prod(A, A) << '\n';  // [2,2]((7,10),(15,22))
}
