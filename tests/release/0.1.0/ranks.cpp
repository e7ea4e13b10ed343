// Containers and solvers over MPI's ranks.
#include <perch/mpi.hpp>
#include <perch/perch.hpp>

#include "expect.hpp"

namespace mpi = perch::mpi;

void distributed() {
  const mpi::communicator world(MPI_COMM_WORLD, perch::default_device());
  EXPECT(world.device() == perch::default_device() && world.rank() < world.size());
  EXPECT(mpi::distribution::from_local(1, world).size() == static_cast<std::size_t>(world.size()));
  EXPECT(throws<perch::numerical_error>([&] {
    world.agree([&] {
      if (world.rank() == 0) {
        throw perch::numerical_error("on one rank");
      }
    });
  }));

  const mpi::distribution rows(4, world);
  perch::distributed_vector<double> b(rows);
  mpi::scatter(doubles{2, 4, 6, 8}, b, 0);
  const perch::distributed_matrix<double> ones(perch::scalar_matrix<double>(4, 4, 1), rows);
  const perch::distributed_vector<double> sums(prod(ones, b));
  EXPECT(sum(b) == 20 && values(sums) == doubles(4, 20));

  const perch::range own = rows.local_rows();
  std::vector<perch::triplet<double>> entries;
  for (std::size_t i = 0; i < own.size(); ++i) {
    entries.push_back({i, own.start() + i, 2});
  }
  const perch::distributed_compressed_matrix<double> A(perch::to_csr(own.size(), 4, entries), rows);
  EXPECT(A.ghost_count() == 0 && A.local_block().size1() == b.local().size());

  using local_ilu = perch::ilu0_precond<perch::compressed_matrix<double>>;
  const perch::distributed_vector<double> x =
      solve(A, b, perch::cg_tag(), mpi::block_jacobi<local_ilu>(A, perch::ilu0_tag()));
  doubles all(world.rank() == 0 ? 4 : 0);
  mpi::gather(x, all, 0);
  EXPECT(world.rank() != 0 || near(all, {1, 2, 3, 4}));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  distributed();
  MPI_Finalize();
  return failures != 0;
}
