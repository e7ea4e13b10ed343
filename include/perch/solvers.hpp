/// \file
/// Iterative solvers, their preconditioners, and iterations for eigenvalues.
#pragma once

#include <perch/solvers/amg.hpp>
#include <perch/solvers/ilu.hpp>
#include <perch/solvers/lanczos.hpp>
#include <perch/solvers/power_iteration.hpp>
#include <perch/solvers/scaling.hpp>
#include <perch/solvers/solve.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/sparse.hpp>
