/// \file
/// All of Perch that needs no further dependency. Eigen, uBLAS and MPI need
/// `<perch/eigen.hpp>`, `<perch/ublas.hpp>` and `<perch/mpi.hpp>`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/algorithms.hpp>
#include <perch/copy.hpp>
#include <perch/custom.hpp>
#include <perch/dense.hpp>
#include <perch/device.hpp>
#include <perch/eigensolvers.hpp>
#include <perch/error.hpp>
#include <perch/explain.hpp>
#include <perch/expression.hpp>
#include <perch/fuse.hpp>
#include <perch/generators.hpp>
#include <perch/half.hpp>
#include <perch/host_memory.hpp>
#include <perch/io.hpp>
#include <perch/lend.hpp>
#include <perch/matrix.hpp>
#include <perch/multi_device.hpp>
#include <perch/order.hpp>
#include <perch/porting.hpp>
#include <perch/print.hpp>
#include <perch/reductions.hpp>
#include <perch/scalar.hpp>
#include <perch/signal.hpp>
#include <perch/solvers.hpp>
#include <perch/sparse.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <perch/backend/restore_macros.hpp>
