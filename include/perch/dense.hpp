/// \file
/// Solvers and decompositions of dense matrices.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/dense/batched.hpp>
#include <perch/dense/cholesky.hpp>
#include <perch/dense/general/eigen.hpp>
#include <perch/dense/general/exponential.hpp>
#include <perch/dense/lu.hpp>
#include <perch/dense/nmf.hpp>
#include <perch/dense/pivoted_qr.hpp>
#include <perch/dense/qr.hpp>
#include <perch/dense/randomized_svd.hpp>
#include <perch/dense/svd.hpp>
#include <perch/dense/symmetric_eigen.hpp>
#include <perch/dense/triangular.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/dense.hpp>
#include <perch/src/general_eigen.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
