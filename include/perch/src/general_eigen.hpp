/// \file
/// The bodies of the general eigenproblem and the matrix exponential.
#pragma once

#include <perch/dense/general/eigen.ipp>
#include <perch/dense/general/exponential.ipp>
