/// \file
/// The bodies of algebraic multigrid.
#pragma once

#include <perch/solvers/multigrid/cycle.ipp>
#include <perch/solvers/multigrid/set_up.ipp>
#include <perch/solvers/multigrid/trial.ipp>
