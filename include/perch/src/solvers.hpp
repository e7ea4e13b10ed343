/// \file
/// The bodies of the iterative solvers and of the iterations for eigenvalues.
#pragma once

#include <perch/solvers/eigen/lanczos.ipp>
#include <perch/solvers/eigen/power_iteration.ipp>
#include <perch/solvers/krylov/bicgstab.ipp>
#include <perch/solvers/krylov/cg.ipp>
#include <perch/solvers/krylov/gmres.ipp>
#include <perch/solvers/krylov/iteration.ipp>
#include <perch/solvers/krylov/lsqr.ipp>
#include <perch/solvers/krylov/minres.ipp>
#include <perch/solvers/scaled_operator.ipp>
#include <perch/solvers/untyped/arithmetic.ipp>
