// Every rank runs every test. Random data is the same in all, since its seed is.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "ranks.hpp"
#include "run_cases.hpp"
#include "three_devices.hpp"

int main(int argc, char** argv) {
  test::ask_for_three_devices();
  const bool refused_before = test::throws<perch::error>([] { test::world(); }, {"MPI_Init"});
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  const int status = test::run_cases(argc, argv);
  MPI_Finalize();
  const bool refused_after = test::throws<perch::error>(
      [] { test::mpi::distribution(1, test::world()); }, {"MPI_Finalize"});
  return refused_before && refused_after ? status : 1;
}
