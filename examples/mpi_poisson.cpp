// Solves Poisson's equation on a cube over all ranks: mpirun -n 4 mpi_poisson
#include <perch/mpi.hpp>
#include <perch/perch.hpp>

#include <cstddef>
#include <exception>
#include <iostream>
#include <vector>

#include "poisson_rows.hpp"

namespace {

bool solve_poisson(std::size_t side) {
  const perch::mpi::communicator world(MPI_COMM_WORLD);
  const perch::mpi::distribution rows(side * side * side, world);
  const perch::distributed_compressed_matrix<double> A(poisson_rows(side, rows.local_rows()), rows);
  const perch::distributed_vector<double> b(perch::scalar_vector<double>(rows.size(), 1), rows);

  const perch::cg_tag tag(1e-8, 1000);
  const perch::distributed_vector<double> x = solve(A, b, tag, perch::jacobi_precond(A));
  const double residual = norm_2(b - prod(A, x)) / norm_2(b);

  std::vector<double> solution(world.rank() == 0 ? x.size() : 0);
  perch::mpi::gather(x, solution);
  if (world.rank() == 0) {
    std::cout << world.size() << " ranks took " << tag.iters() << " iterations to a residual of "
              << residual << "; the centre is at " << solution[solution.size() / 2] << '\n';
  }
  return residual <= 1e-8;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  bool solved = false;
  try {
    solved = solve_poisson(31);
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
  }
  MPI_Finalize();
  return solved ? 0 : 1;
}
