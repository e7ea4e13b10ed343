// Step 5 of docs/tutorial.md: the shape of a string that hangs under its own weight.
#include <perch/perch.hpp>

#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

int main() {
  constexpr std::size_t n = 99;
  std::vector<perch::triplet<double>> entries;
  for (std::size_t i = 0; i < n; ++i) {
    entries.push_back({i, i, 2});
    if (i > 0) {
      entries.push_back({i, i - 1, -1});
      entries.push_back({i - 1, i, -1});
    }
  }
  const perch::compressed_matrix<double> A(n, n, entries);
  const perch::vector<double> b = perch::one_vector<double>(n);

  const perch::cg_tag tag(1e-10, 200);
  const perch::vector<double> x = solve(A, b, tag, perch::jacobi_precond(A));
  if (!tag.report().converged()) {
    std::cerr << to_string(tag.report().status) << '\n';
    return 1;
  }

  // The exact solution is the parabola (i + 1) (n - i) / 2.
  const double sag = x(n / 2);
  std::cout << "The middle sags by " << sag << ", after " << tag.iters() << " iterations\n";
  return std::abs(sag - 1250) < 1e-5 ? 0 : 1;
}
