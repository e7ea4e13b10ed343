/// \file
/// The bodies of the dense solvers.
#pragma once

#include <perch/dense/batched.ipp>
#include <perch/dense/cholesky.ipp>
#include <perch/dense/compact_forms.ipp>
#include <perch/dense/determinant.ipp>
#include <perch/dense/lu.ipp>
#include <perch/dense/pivoted_qr.ipp>
#include <perch/dense/qr.ipp>
#include <perch/dense/svd.ipp>
#include <perch/dense/symmetric_eigen.ipp>
#include <perch/dense/triangular.ipp>
