#pragma once

#include <perch/mpi.hpp>

#include "support.hpp"

namespace test {

namespace mpi = perch::mpi;

/// It outlives MPI_Finalize, as an application's global would. All ranks take the same device, so
/// that they share the driver's compiled kernels.
inline const mpi::communicator& world() {
  static const mpi::communicator ranks(MPI_COMM_WORLD, perch::default_device());
  return ranks;
}

inline bool is_last_rank() { return world().rank() == world().size() - 1; }

/// Uneven shares. Of three ranks, the middle one has no rows.
inline mpi::distribution lopsided(size_t rows) {
  const size_t first = world().size() == 1 ? 0 : rows / 3;
  return mpi::distribution::from_local(is_last_rank()        ? rows - first
                                       : world().rank() == 0 ? first
                                                             : 0,
                                       world());
}

}  // namespace test
