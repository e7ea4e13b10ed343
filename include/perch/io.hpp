/// \file
/// Matrix Market and NumPy files.
#pragma once

#include <perch/io/matrix_market.hpp>
#include <perch/io/npy.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/io.hpp>
#endif
