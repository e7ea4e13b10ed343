// Solves the heat equation on a square plate, with multigrid-preconditioned conjugate gradients.

#include <perch/generators.hpp>
#include <perch/solvers.hpp>

#include <cstddef>
#include <cstdio>
#include <vector>

int main() {
  constexpr std::size_t side = 40;
  constexpr std::size_t n = side * side;

  // Each edge between two points adds its share, and repeated entries are summed.
  std::vector<perch::triplet<double>> entries;
  const auto connect = [&](std::size_t i, std::size_t j) {
    entries.insert(entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
  };
  for (std::size_t i = 0; i < n; ++i) {
    if (i % side > 0) {
      connect(i, i - 1);
    }
    if (i >= side) {
      connect(i, i - side);
    } else {
      entries.push_back({i, i, 1});  // One edge of the plate is cooled.
    }
  }
  const perch::compressed_matrix<double> A(n, n, entries);
  const perch::vector<double> b = perch::unit_vector<double>(n, n - 1);

  const perch::amg_precond amg(A);
  const perch::cg_tag tag(1e-8, 100);
  perch::vector<double> x = solve(A, b, tag, amg);
  std::printf("%zu iterations, residual %.1e\n", tag.iters(), tag.error());

  // Go on from that solution, and watch.
  const auto watch = [](std::size_t step, double residual) {
    std::printf("%zu: %.1e\n", step, residual);
  };
  const perch::solve_report report = iterative_solve(A, b, x, perch::cg_tag(1e-11), amg, watch);

  const perch::vector<double> r = b - prod(A, x);
  std::printf("%s, with a residual of %.1e\n", to_string(report.status), double{norm_2(r)});
  return report.converged() ? 0 : 1;
}
