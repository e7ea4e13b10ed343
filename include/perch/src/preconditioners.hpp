/// \file
/// The bodies of the preconditioners.
#pragma once

#include <perch/solvers/preconditioners/cycle.ipp>
#include <perch/solvers/preconditioners/ilu.ipp>
#include <perch/solvers/preconditioners/scaling.ipp>
#include <perch/solvers/preconditioners/set_up.ipp>
