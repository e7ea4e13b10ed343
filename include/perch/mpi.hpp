/// \file
/// Containers over the ranks of an MPI communicator. It needs MPI: link `perch::mpi`.
#pragma once

#include <perch/mpi/communicator.hpp>
#include <perch/mpi/distributed.hpp>
#include <perch/mpi/distributed_sparse.hpp>
