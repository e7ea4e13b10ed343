/// \file
/// The bodies of the preconditioners other than multigrid.
#pragma once

#include <perch/solvers/preconditioners/by_products.ipp>
#include <perch/solvers/preconditioners/ilu.ipp>
#include <perch/solvers/preconditioners/scaling.ipp>
