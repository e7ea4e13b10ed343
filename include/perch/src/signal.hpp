/// \file
/// The bodies of transforms and convolutions.
#pragma once

#include <perch/backend/operations/fft/convolution.ipp>
#include <perch/backend/operations/fft/operation.ipp>
#include <perch/backend/operations/fft/pick.ipp>
#include <perch/backend/operations/fft/polynomial.ipp>
