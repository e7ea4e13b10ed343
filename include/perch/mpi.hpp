/// \file
/// Containers over the ranks of an MPI communicator. It needs MPI: link `perch::mpi`.
#pragma once

#include <perch/distributed/mpi/communicator.hpp>
#include <perch/distributed/mpi/distributed.hpp>
#include <perch/distributed/mpi/distributed_sparse.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/multi_device.hpp>
#endif
