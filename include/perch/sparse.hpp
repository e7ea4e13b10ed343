/// \file
/// Sparse matrices: their kinds, copies, products and triangular solves.
#pragma once

#include <perch/sparse/copy.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/matrices.hpp>
#include <perch/sparse/mistakes.hpp>
#include <perch/sparse/multiply.hpp>
#include <perch/sparse/triangular.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/sparse.hpp>
#endif
