/// \file
/// Containers over the ranks of an MPI communicator. It needs MPI: link `perch::mpi`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/distributed/common/divided_amg.hpp>
#include <perch/distributed/mpi/communicator.hpp>
#include <perch/distributed/mpi/distributed.hpp>
#include <perch/distributed/mpi/distributed_sparse.hpp>
#include <perch/solvers.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/divided_sparse.hpp>
#include <perch/src/multi_device.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
