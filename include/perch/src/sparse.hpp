/// \file
/// The bodies of the sparse matrices.
#pragma once

#include <perch/backend/operations/sparse/call.ipp>
#include <perch/backend/operations/sparse/product.ipp>
#include <perch/sparse/formats.ipp>
#include <perch/sparse/multiply.ipp>
#include <perch/sparse/pattern.ipp>
#include <perch/sparse/triangular.ipp>
