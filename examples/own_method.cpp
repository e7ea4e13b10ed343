// Adds a solver to Perch: flexible conjugate gradients, which take a preconditioner that varies.

#include <perch/generators.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers.hpp>

#include <cstddef>
#include <cstdio>
#include <vector>

namespace {

struct flexible_cg_tag : perch::solver_tag {
  using solver_tag::solver_tag;

  template <class Vector>
  void run(perch::iteration<Vector>& system) const {
    Vector& r = system.residual();
    Vector p = r;
    Vector q = r;
    Vector z = r;
    while (system.start_cycle()) {
      system.precondition(r, p);
      system.repeat([&] {
        system.multiply(p, q);
        const auto curvature = inner_prod(p, q);
        const auto alpha = inner_prod(p, r) / curvature;
        r -= alpha * q;
        system.take_step(alpha * p, inner_prod(r, r));
        system.precondition(r, z);
        p = z - inner_prod(q, z) / curvature * p;
      });
    }
  }
};

/// A few steps of another solver, whose result is not linear in `x`.
struct inner_solver {
  const perch::compressed_matrix<double>& a;

  void apply(perch::vector<double>& x) const { x = solve(a, x, perch::minres_tag(0.1, 5)); }
};

}  // namespace

int main() {
  constexpr std::size_t n = 200;
  std::vector<perch::triplet<double>> entries{{0, 0, 2.1}};
  for (std::size_t i = 1; i < n; ++i) {
    entries.insert(entries.end(), {{i, i, 2.1}, {i, i - 1, -1}, {i - 1, i, -1}});
  }
  const perch::compressed_matrix<double> A(n, n, entries);
  const perch::vector<double> b = perch::one_vector<double>(n);

  const flexible_cg_tag tag(1e-8, 100);
  const perch::vector<double> x = solve(A, b, tag, inner_solver{A});
  std::printf("%zu iterations, residual %.1e\n", tag.iters(), tag.error());
  return tag.report().converged() ? 0 : 1;
}
