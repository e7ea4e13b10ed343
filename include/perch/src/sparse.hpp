/// \file
/// The bodies of the sparse matrices.
#pragma once

#include <perch/backend/operations/sparse/call.ipp>
#include <perch/backend/operations/sparse/entries.ipp>
#include <perch/backend/operations/sparse/multiply.ipp>
#include <perch/backend/operations/sparse/operation.ipp>
#include <perch/backend/operations/sparse/product.ipp>
#include <perch/backend/operations/sparse/segments.ipp>
#include <perch/sparse/assembly.ipp>
#include <perch/sparse/blocks.ipp>
#include <perch/sparse/formats.ipp>
#include <perch/sparse/joined.ipp>
#include <perch/sparse/multiply.ipp>
#include <perch/sparse/pattern.ipp>
#include <perch/sparse/plan_cache.ipp>
#include <perch/sparse/plans.ipp>
#include <perch/sparse/reordering.ipp>
#include <perch/sparse/scopes.ipp>
#include <perch/sparse/triangular.ipp>
