// Creeping flow in a square cavity whose lid slides, on a staggered grid. The system is a saddle
// point, with a preconditioner for the velocities and another for the pressures.

#include <perch/solvers.hpp>

#include <cstddef>
#include <cstdio>
#include <vector>

namespace {

using sparse = perch::compressed_matrix<double>;

constexpr std::size_t cells = 32;

/// The differences across each cell of a line, from the faces between the cells.
sparse differences() {
  std::vector<perch::triplet<double>> entries;
  for (std::size_t face = 0; face + 1 < cells; ++face) {
    entries.insert(entries.end(), {{face, face, 1}, {face + 1, face, -1}});
  }
  return {cells, cells - 1, entries};
}

}  // namespace

int main() {
  const sparse D = differences();
  const sparse on_cells = perch::sparse_identity<double>(cells);
  const sparse on_faces = perch::sparse_identity<double>(cells - 1);
  const sparse walls(cells, cells, {{0, 0, 2.0}, {cells - 1, cells - 1, 2.0}});
  const sparse along = prod(trans(D), D);
  const sparse across = sparse(prod(D, trans(D))) + walls;

  // The horizontal velocities come first, row by row from the lid down, and then the vertical ones.
  const sparse horizontal = kron(on_cells, along) + kron(across, on_faces);
  const sparse vertical = kron(along, on_cells) + kron(on_faces, across);
  const sparse A = perch::bmat<double>({{horizontal, {}}, {{}, vertical}});
  const sparse B = perch::bmat<double>({{sparse(kron(on_cells, D)), sparse(kron(D, on_cells))}});
  const sparse S = perch::bmat<double>({{A, trans(B)}, {B, {}}});
  perch::vector<double> b(S.size1());
  project(b, perch::range(0, cells - 1)) = perch::scalar_vector<double>(cells - 1, 2);

  // The pressures' Schur complement is about their mass matrix, which here is the identity.
  const sparse pressure_mass = perch::sparse_identity<double>(B.size1());
  const perch::amg_precond velocities(A);

  const perch::block_diagonal_precond diagonal(A.size1(), velocities,
                                               perch::jacobi_precond(pressure_mass));
  const perch::minres_tag minres(1e-8, 200);
  perch::vector<double> x = solve(S, b, minres, diagonal);

  const perch::block_triangular_precond triangle(velocities, trans(B),
                                                 perch::jacobi_precond(sparse(-pressure_mass)));
  const perch::gmres_tag gmres(1e-8, 200, 50);
  x = solve(S, b, gmres, triangle);

  const double divergence = norm_inf(prod(B, project(x, perch::range(0, A.size1()))));
  std::printf("MINRES took %zu iterations, and GMRES %zu.\n", minres.iters(), gmres.iters());
  std::printf(
      "At the centre the fluid moves at %.3f of the lid's speed, with a divergence of at most "
      "%.1e.\n",
      double{x(cells / 2 * (cells - 1) + cells / 2 - 1)}, divergence);
  return minres.report().converged() && gmres.report().converged() ? 0 : 1;
}
