/// \file
/// Iterative solvers, their preconditioners, and iterations for eigenvalues.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/solvers/eigen/lanczos.hpp>
#include <perch/solvers/eigen/power_iteration.hpp>
#include <perch/solvers/krylov/lsqr.hpp>
#include <perch/solvers/krylov/several_sides.hpp>
#include <perch/solvers/krylov/solve.hpp>
#include <perch/solvers/multigrid/amg.hpp>
#include <perch/solvers/preconditioners/blocks.hpp>
#include <perch/solvers/preconditioners/by_products.hpp>
#include <perch/solvers/preconditioners/ilu.hpp>
#include <perch/solvers/preconditioners/scaling.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/sparse.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/multigrid.hpp>
#include <perch/src/preconditioners.hpp>
#include <perch/src/solvers.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
