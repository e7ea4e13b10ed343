/// \file
/// The bodies of LOBPCG and of Arnoldi's method.
#pragma once

#include <perch/solvers/eigen/arnoldi.ipp>
#include <perch/solvers/eigen/lobpcg.ipp>
