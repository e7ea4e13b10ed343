/// \file
/// A few eigenpairs of a large operator: LOBPCG, Arnoldi's method, and shift-and-invert for both.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/dense.hpp>
#include <perch/solvers.hpp>
#include <perch/solvers/eigen/arnoldi.hpp>
#include <perch/solvers/eigen/lobpcg.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/eigensolvers.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
