/// \file
/// Sparse matrices: their kinds, assembly, algebra, products and triangular solves.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/order.hpp>
#include <perch/sparse/algebra.hpp>
#include <perch/sparse/assembly.hpp>
#include <perch/sparse/copy.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/dense.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/joined.hpp>
#include <perch/sparse/matrices.hpp>
#include <perch/sparse/mistakes.hpp>
#include <perch/sparse/multiply.hpp>
#include <perch/sparse/parts.hpp>
#include <perch/sparse/reductions.hpp>
#include <perch/sparse/reordering.hpp>
#include <perch/sparse/triangular.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/sparse.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
